import geopandas as gpd
import pytest

import geockm
from tests.geometry.support import layer
from tests.geometry.walker import unwalkable
from tests.support import SAMPLE, points

STREET = layer([(0, 0), (1000, 0)], highway=["residential"])


@pytest.mark.parametrize(("spacing", "expected"), [(40, []), (60, ["a"])])
def test_the_walker_allows_only_a_short_hop_past_another_territory(spacing, expected):
    assert unwalkable(points([(spacing * i, 5) for i in range(4)]), "abaa", STREET) == expected


def test_the_sample_can_be_walked_only_when_planned_along_its_streets():
    streets = gpd.read_file(SAMPLE.with_name("streets.geojson"))
    options = {"areas": SAMPLE.with_name("addresses.csv"), "capacity": 40, "effort": "fast"}
    plain, along = geockm.assign(**options), geockm.assign(**options, streets=streets)
    assert unwalkable(plain.areas, plain.labels, streets)
    assert not unwalkable(along.areas, along.labels, streets)


def test_krems_can_be_walked_by_the_fewest_postmen(shared):
    folder = shared / "data" / "real"
    streets = gpd.read_file(folder / "krems_streets.gpkg")
    plan = geockm.assign(folder / "krems_buildings.gpkg", demand="buildings", capacity=30, streets=streets)
    assert plan.n_territories == 40
    assert not unwalkable(plan.areas, plan.labels, streets)
