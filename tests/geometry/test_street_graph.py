import numpy as np
import pytest
import shapely

from geockm.errors import InputError
from geockm.geometry import select_walkable
from geockm.inputs import read_layer
from geockm.inputs.street_tags import with_street_tags
from tests.geometry.support import ground, layer, pieces
from tests.support import EAST, NORTH, points

ROAD = [(0, 0), (2000, 0)]


def served_at(found):
    metres = found.travel.streets.xy[found.travel.node]
    return found.plane.restore(shapely.points(metres)).get_coordinates().to_numpy() - [EAST, NORTH]


@pytest.mark.parametrize(
    ("tags", "walked"),
    [
        ({"highway": "service", "access": "private"}, True),
        ({"highway": "steps"}, True),
        ({"highway": "cycleway"}, True),
        ({"highway": "busway", "foot": "yes"}, True),
        ({"highway": "service", "access": "no", "foot": "designated"}, True),
        ({"highway": "primary", "foot": "no"}, False),
        ({"highway": "trunk", "motorroad": "yes"}, False),
        ({"highway": "proposed"}, False),
        ({"highway": "construction", "foot": "yes"}, False),
        ({"highway": "['primary', 'motorway_link']"}, False),
        ({"highway": None, "railway": "rail"}, False),
        ({"fclass": "motorway"}, False),
    ],
)
def test_only_what_a_pedestrian_may_use_is_walked(tags, walked):
    streets, notices = select_walkable(with_street_tags(layer(ROAD, **{k: [v] for k, v in tags.items()})))
    assert (len(streets), len(notices)) == (walked, not walked)
    assert len(select_walkable(with_street_tags(streets))[0]) == walked


@pytest.mark.parametrize(
    "name", ["stream.osm", "geofabrik_streets.zip", "osmnx_streets.gpkg", "overture_streets.parquet"]
)
def test_no_source_makes_a_way_of_a_stream_or_a_motorway(shared, name):
    homes = read_layer(shared / "data" / "cases" / "homes.csv", "EPSG:4326", "barriers")
    streets = read_layer(shared / "data" / "cases" / name, homes.crs, "streets")
    assert "2 unconnected networks" in ground(homes, streets=streets).notices[0]


def test_a_tunnel_is_walked_but_has_no_doors():
    streets = layer(ROAD, [(500, 0), (500, 300)], [(0, 300), (2000, 300)], tunnel=[None, "yes", "no"])
    found = ground(points([(505, 60), (900, 305)]), streets=streets)
    assert served_at(found) == pytest.approx(np.array([(505, 0), (900, 300)]), abs=0.1)
    assert not found.travel.streets.gap.any()


@pytest.mark.parametrize(("y", "served", "gaps"), [(40, 0, 0), (400, 400, 1)])
def test_a_door_passes_over_a_scrap_of_line_only_if_the_real_network_is_close(y, served, gaps):
    found = ground(points([(510, y + 5), (0, 5)]), streets=layer(ROAD, [(500, y), (530, y)]))
    assert served_at(found)[0] == pytest.approx([510, served], abs=0.1)
    assert found.travel.streets.gap.sum() == gaps


@pytest.mark.parametrize("options", [{}, {"max_gap": 10}, {"barriers": layer([(-900, 99), (9000, 99)])}])
def test_rounds_get_one_graph_with_every_area_and_the_depot(options):
    streets = layer(ROAD, [(0, 300), (2000, 300)], [(2050, 0), (3500, 0)], [(0, -900), (2000, -900)])
    houses = points([(0, 5), (900, 5), (900, 305), (900, 1800), (950, 1800)])
    found = ground(houses, streets=streets, depot=points([(3000, 9)]).geometry, **options)
    graph = found.travel.streets
    assert pieces(graph.edges.tolist(), range(len(graph.xy))) == 1
    assert sorted(graph.metres[graph.gap]) == pytest.approx([50, 50, 300, 1500], rel=1e-3)
    assert graph.metres[~graph.gap].sum() == pytest.approx(5450, rel=1e-3)
    line = found.route_lines([np.array([found.travel.depot, found.travel.node[0]])]).iloc[0]
    assert np.subtract(line.coords, [EAST, NORTH]) == pytest.approx(np.array([(3000, 0), (0, 0)]), abs=0.1)


def test_a_depot_away_from_the_streets_is_reported_and_one_far_away_refused():
    options = {"areas": points([(0, 5), (900, 5)]), "streets": layer(ROAD)}
    assert "depot is 400 m" in ground(**options, depot=points([(0, 400)]).geometry).notices[0]
    with pytest.raises(InputError, match="longitude first"):
        ground(**options, depot=points([(0, 1500)]).geometry)
