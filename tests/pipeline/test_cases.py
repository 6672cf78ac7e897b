"""Small inputs with known answers, each of which breaks plain constrained k-means."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

import geockm
from tests.support import EAST, NORTH, ROOT, UTM, grid, points, square

HUNDRED = ROOT / "sample_data" / "hundred_points.csv"


def shapes(geometry, demand=10):
    return gpd.GeoDataFrame({"demand": [demand] * len(geometry)}, geometry=geometry, crs=UTM)


def test_a_hundred_points_beat_the_plain_method():
    plan = geockm.assign(HUNDRED, capacity=150, crs="planar", objective="distance")
    assert (plan.n_territories, plan.is_minimal) == (4, True)
    assert plan.distance <= 707.46
    assert plan.silhouette >= 0.3895


def test_a_hundred_points_fill_every_postman_exactly():
    plan = geockm.assign(HUNDRED, capacity=121, crs="planar", contiguity=False)
    assert plan.territories["load"].tolist() == [121] * 4


def test_a_hundred_points_fit_with_one_unit_to_spare():
    assert geockm.assign(HUNDRED, capacity=97, crs="planar", contiguity=False).n_territories == 5


@pytest.mark.parametrize(
    ("rows", "capacity", "fewest"),
    [
        pytest.param([[60, 60, 60]], 100, 3, id="no two fit together"),
        pytest.param([[0.1] * 6], 0.3, 2, id="rounding"),
        pytest.param([[150] * 5], 150, 5, id="all full"),
        pytest.param([[100, 150], [150, 50]], 150, 4, id="a corner does not connect"),
    ],
)
def test_the_fewest_territories_are_proven_and_pass_the_check(rows, capacity, fewest):
    plan = geockm.assign(grid(*rows), capacity=capacity)
    assert (plan.n_territories, plan.lower_bound, plan.is_minimal) == (fewest, fewest, True)
    assert geockm.check(plan).valid


@pytest.mark.parametrize(("contiguity", "fewest"), [(True, 3), (False, 2)])
def test_only_contiguity_keeps_far_points_apart(contiguity, fewest):
    areas = points([(0, 0), (1000, 0), (10_000, 0), (11_000, 0)], [4, 4, 6, 6])
    assert geockm.assign(areas, capacity=10, contiguity=contiguity).n_territories == fewest


@pytest.mark.parametrize("demand", [[70, 0, 0, 70], [0, 0, 0], [5]])
def test_one_territory_takes_every_area_and_has_no_silhouette(demand):
    plan = geockm.assign(grid(demand), capacity=150)
    assert plan.labels.tolist() == [1] * len(demand)
    assert plan.silhouette is None
    assert ("zero in every area" in plan.summary()) == (sum(demand) == 0)


def test_an_oversize_area_is_named_with_the_remedies():
    with pytest.raises(geockm.InputError, match=r"id b has 200.*Raise the capacity to 200.*--oversize alone"):
        geockm.assign(grid([40, 200, 40], id=list("abc")), capacity=150)


def test_an_oversize_area_alone_gets_several_postmen():
    plan = geockm.assign(grid([40, 200, 40]), capacity=150, oversize="alone")
    assert plan.territories[["postmen", "capacity"]].to_numpy().tolist() == [[1, 150], [2, 300], [1, 150]]
    assert (plan.n_territories, plan.postmen, plan.is_minimal) == (3, 4, True)


def test_too_few_territories_are_impossible():
    with pytest.raises(geockm.NoPlanError, match=r"impossible.*--territories 1.*at least 2") as caught:
        geockm.assign(grid([10] * 16), capacity=150, territories=1)
    assert caught.value.proven


def test_offset_squares_and_a_hairline_gap_need_no_crossing():
    plan = geockm.assign(shapes([square(0, 0), square(100, 50), square(200.01, 50)]), capacity=150)
    assert (plan.n_territories, len(plan.crossings)) == (1, 0)


def test_islands_share_a_postman_unless_the_gap_is_limited():
    blocks = [square(x + dx, dy) for x in (0, 5200) for dx in (0, 100) for dy in (0, 100)]
    areas = shapes([*blocks, square(10_400, 0)])
    joined = geockm.assign(areas, capacity=150)
    assert joined.n_territories == 1
    assert joined.crossings["length_m"].tolist() == pytest.approx([5000, 5000], rel=1e-3)
    assert "2 (gaps within a territory), the longest 5,00" in joined.summary()
    apart = geockm.assign(areas, capacity=150, max_gap=100)
    assert (apart.n_territories, apart.is_minimal) == (3, True)


@pytest.mark.parametrize(("n", "labels"), [(30, [1] * 15 + [2] * 15), (2, [1, 1]), (1, [1])])
def test_points_on_a_line_form_runs(n, labels):
    plan = geockm.assign(points([(100 * i, 0) for i in range(n)], 10), capacity=150)
    assert plan.labels.tolist() == labels


def test_a_polygon_collapsed_to_a_line_is_assigned():
    flat = shapely.Polygon(np.array([(200, 0), (200, 100), (200, 50), (200, 0)]) + np.array([EAST, NORTH]))
    plan = geockm.assign(shapes([square(0, 0), square(100, 0), flat]), capacity=150)
    assert plan.labels.tolist() == [1, 1, 1]


@pytest.mark.parametrize("crs", ["EPSG:4326", "+proj=utm +zone=33 +datum=WGS84 +units=us-ft", "EPSG:3857"])
def test_distances_are_metres_in_any_crs(crs):
    areas = grid([50] * 6).to_crs(crs)
    plan = geockm.assign(areas, capacity=150)
    assert plan.n_territories == 2
    assert plan.distance == pytest.approx(400, rel=0.005)
    assert plan.territories.crs == plan.areas.crs == areas.crs


def test_a_shapefile_without_prj_is_planar_and_its_map_has_no_background(tmp_path):
    grid([50] * 6).to_file(tmp_path / "areas.shp")
    (tmp_path / "areas.prj").unlink()
    plan = geockm.assign(tmp_path / "areas.shp", capacity=150)
    assert plan.areas.crs is None
    assert plan.distance == pytest.approx(400)
    assert any("planar" in notice for notice in plan.notices)
    assert "tiles.openfreemap.org" not in plan.explore().get_root().render()


def test_a_crowd_on_one_spot_among_houses_needs_no_extra_postman():
    houses = [(70 * x - 300, 90 * y - 400) for x in range(10) for y in range(10)]
    assert geockm.assign(points([(0, 0)] * 3000 + houses), capacity=150, effort="fast").n_territories == 21


def test_any_flats_of_one_building_can_share_a_territory():
    demand = [99, 98, 97, 96, 95, 94, 6, 5, 4, 3, 2, 1]
    plan = geockm.assign(points([(0, 0)] * 12, demand), capacity=100)
    assert (plan.n_territories, plan.lower_bound) == (6, 6)


def test_a_spot_that_postmen_share_is_named():
    flats = points([(0, 0)] * 3 + [(500, 0)], 50, id=list("abcd"))
    [notice] = geockm.assign(flats, capacity=100).notices
    assert "one spot" in notice
    assert notice.endswith(": id a, id b, id c.")
    assert geockm.assign(flats, capacity=150).notices == ()


@pytest.mark.parametrize(
    ("apart", "max_gap", "said"), [(5000, None, True), (5000, 6000, False), (50, None, False)]
)
def test_a_long_crossing_points_to_max_gap(apart, max_gap, said):
    plan = geockm.assign(shapes([square(0, 0), square(100 + apart, 0)]), capacity=150, max_gap=max_gap)
    assert any("--max-gap" in notice and "Territory 1" in notice for notice in plan.notices) == said


def test_a_repaired_shape_is_named():
    bow_tie = shapely.Polygon(shapely.get_coordinates(square(100, 0))[[0, 2, 1, 3]])
    plan = geockm.assign(shapes([square(0, 0), bow_tie]), capacity=150)
    assert [notice for notice in plan.notices if notice.endswith(": row 1.")]
