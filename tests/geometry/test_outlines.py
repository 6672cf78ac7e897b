import geopandas as gpd
import numpy as np
import pytest
import shapely

from tests.geometry.support import box, ground, layer
from tests.support import SAMPLE, grid, points


def assert_apart(outlines):
    assert outlines.is_valid.all()
    assert (outlines.area > 0).all()
    assert outlines.area.sum() == pytest.approx(outlines.union_all().area, rel=1e-5)


def test_tiles_dissolve_in_their_own_coordinates():
    town = gpd.read_file(SAMPLE)
    labels = 2 * town.district.factorize(sort=True)[0]
    assert ground(town).outlines(labels).geom_equals(town.dissolve("district"), align=False).all()


def test_areas_without_a_territory_are_left_out():
    found = ground(grid([1, 1, 1]))
    assert found.outlines([5, -1, 2]).geom_equals(found.given[[2, 0]], align=False).all()
    assert found.outlines([-1, -1, -1]).empty


@pytest.mark.parametrize("side", [99.2, 100.5, 130])
@pytest.mark.parametrize("crs", [32633, 4326])
def test_cracks_and_overlaps_leave_no_inner_lines(side, crs):
    squares = layer(*(box(x, y, side, side) for x in (0, 100) for y in (0, 100)))
    outline = ground(squares.to_crs(crs)).outlines([0] * 4).to_crs(squares.crs)
    assert outline.length.iloc[0] == pytest.approx(4 * (100 + side), rel=1e-3)


def test_a_collapsed_polygon_alone_still_has_an_outline():
    shapes = layer(box(0, 0), shapely.Polygon([(100, 0), (200, 0), (150, 0)]))
    outlines = ground(shapes).outlines([0, 1])
    assert outlines.iloc[1].contains(shapes.centroid[1])


def test_two_close_points_among_distant_ones_get_more_than_a_speck():
    spots = [(0, 0), (1, 0), (200, 0), (0, 200), (200, 200)]
    outlines = ground(layer(*shapely.points(spots))).outlines([0, 0, 1, 2, 3])
    assert outlines.area.min() > 100 * 100


def test_a_polygon_that_overlaps_itself_dissolves_to_all_its_ground():
    twice = shapely.MultiPolygon([box(0, 0), box(50, 0)])
    assert ground(layer(twice, box(150, 0))).outlines([0, 0]).area.tolist() == [250 * 100]


@pytest.mark.parametrize("seed", range(30))
def test_outlines_of_points_hold_their_own_and_never_overlap(seed):
    """Any labels at all, on a coarse grid that makes rows, ties and shared spots."""
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 80)
    areas = points(100 * rng.integers(0, [1 + seed % 7, 1 + seed], (count, 2)))
    labels = rng.integers(-1, 6, count)
    labels[0] = 0
    outlines = ground(areas).outlines(labels)
    assert_apart(outlines)
    for label, outline in zip(np.unique(labels[labels >= 0]), outlines, strict=True):
        assert areas[labels == label].distance(outline).max() < 0.01


def test_an_outline_hugs_its_points_and_does_not_fill_a_crossing():
    village = np.random.default_rng(0).uniform(0, 500, (200, 2))
    areas = points(np.vstack([village, village + np.array([5000, 0])]))
    outline = ground(areas).outlines(np.zeros(400, int))
    assert outline.count_geometries().iloc[0] == 2
    assert outline.area.iloc[0] < 2 * 600**2


def test_a_territory_around_another_has_a_hole():
    xy = np.mgrid[-4:5, -4:5].reshape(2, -1).T
    outer, inner = ground(points(50 * xy)).outlines(abs(xy).max(axis=1) < 2)
    assert inner.area == pytest.approx(150**2, rel=1e-3)
    assert shapely.get_num_interior_rings(shapely.get_parts(outer)).tolist() == [1]


def test_no_border_cuts_through_a_building():
    rng = np.random.default_rng(0)
    houses = layer(*(box(60 * x, 40 * y, *rng.uniform(5, [59, 38])) for x in range(8) for y in range(8)))
    labels = np.arange(64) // 11
    outlines = ground(houses).outlines(labels)
    assert_apart(outlines)
    assert outlines.buffer(0.01).iloc[labels].covers(houses, align=False).all()


def test_outlines_of_lines_follow_them():
    streets = gpd.read_file(SAMPLE.with_name("streets.geojson")).to_crs(27700)
    labels = (streets.centroid.x > streets.centroid.x.median()).to_numpy(int)
    outlines = ground(streets).outlines(labels)
    assert_apart(outlines)
    inside = streets.intersection(outlines.iloc[labels], align=False)
    assert inside.length.sum() > 0.99 * streets.length.sum()


def test_outlines_leave_room_for_the_areas_of_another_plan():
    areas = points(np.random.default_rng(0).uniform(0, 1000, (200, 2)))
    west = areas.geometry.x < areas.geometry.x.median()
    both = [ground(areas[side], others=areas[~side].geometry).outlines([0] * 100) for side in (west, ~west)]
    assert both[0].intersection(both[1]).area.iloc[0] < 1
