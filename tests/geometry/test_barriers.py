import pytest
import shapely

from tests.geometry.support import box, ground, layer, links, pieces
from tests.support import EAST, grid, points

ROW = points([(0, 0), (100, 0), (200, 0), (300, 0)])


@pytest.mark.parametrize("barrier", [[(150, -50), (150, 50)], box(140, -50, 20)])
def test_no_link_crosses_a_line_or_a_polygon(barrier):
    assert links(ROW, barriers=layer(barrier)) == {(0, 1), (2, 3)}
    assert "2 parts" in ground(ROW, barriers=layer(barrier)).notices[0]


@pytest.mark.parametrize("barrier", [[(100, -50), (100, 50)], box(90, -50, 50)])
def test_an_area_on_a_barrier_belongs_to_one_bank(barrier):
    assert pieces(links(ROW, barriers=layer(barrier)), range(4)) == 2


@pytest.mark.parametrize("x", [100, 80, 130])
def test_tiles_are_parted_along_or_near_their_edge(x):
    assert links(grid([1, 1], [1, 1]), barriers=layer([(x, -500), (x, 500)])) == {(0, 2), (1, 3)}


@pytest.mark.parametrize("barrier", [[(120, -900), (120, 900)], box(120, -900, 20, 1800)])
def test_outlines_stop_at_a_barrier(barrier):
    west = ground(ROW, barriers=layer(barrier)).outlines([0, 0, 1, 1]).iloc[0]
    assert west.bounds[2] == pytest.approx(EAST + 120, abs=0.1)
    assert ROW[:2].within(west).all()


def test_streets_that_meet_are_not_parted_by_what_lies_in_their_angle():
    corner = layer([(0, 0), (200, 0)], [(0, 0), (0, 200)])
    assert links(corner, barriers=layer(box(20, 20))) == {(0, 1)}


def test_an_island_is_joined_where_no_barrier_is_in_the_way():
    shapes = layer(box(0, 0), box(100, 0), box(0, 150, 60), box(140, 400))
    assert links(shapes, barriers=layer([(-900, 120), (100, 120), (100, 900)])) == {(0, 1), (1, 3)}


@pytest.mark.parametrize("options", [{"barriers": layer([(9e4, 0), (9e4, 9)])}, {"contiguity": False}])
def test_barriers_without_effect_are_reported(options):
    options = {"barriers": layer(shapely.box(140, -9, 160, 9))} | options
    assert "no effect" in ground(ROW, **options).notices[0]
