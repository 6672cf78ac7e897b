from itertools import pairwise

import numpy as np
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


def corridor(sway):
    """Ten houses between two barriers 40 m apart, with a dense row beyond each, swaying by so many metres."""

    def row(x, y):
        return np.c_[x, y + sway * np.sin(x / 100)]

    dense, long = np.arange(50) * 20.0 - 40, np.arange(-300, 1300, 10.0)
    houses = np.vstack([row(np.arange(10) * 100.0, 0), row(dense, 30), row(dense, -30)])
    return houses, [shapely.LineString(row(long, y)) for y in (-20, 20)]


@pytest.mark.parametrize("sway", [0, 30])
@pytest.mark.parametrize("size", [0, 3], ids=["points", "buildings"])
@pytest.mark.parametrize("drawn", ["whole", "in pieces", "as polygons"])
def test_houses_between_two_barriers_are_neighbours_along_them(sway, size, drawn):
    houses, lines = corridor(sway)
    if drawn == "in pieces":
        lines = [list(pair) for line in lines for pair in pairwise(line.coords)]
    if drawn == "as polygons":
        lines = shapely.buffer(lines, 2)
    areas = points(houses).buffer(size) if size else points(houses)
    pairs = links(areas, barriers=layer(*lines))
    assert pieces(pairs, range(110)) == 3
    assert [pieces(pairs, side) for side in (range(10), range(10, 60), range(60, 110))] == [1, 1, 1]


def test_houses_on_the_outside_of_a_bend_are_neighbours_though_they_cannot_see_each_other():
    angle = np.linspace(0, np.pi, 5)
    houses = points(np.vstack([radius * np.c_[np.cos(angle), np.sin(angle)] for radius in (310, 200)]))
    pairs = links(houses, barriers=layer(shapely.Point(0, 0).buffer(300).exterior))
    assert (pieces(pairs, range(5)), pieces(pairs, range(10))) == (1, 2)


def test_islands_between_two_barriers_are_joined():
    shapes = layer(box(0, 0, 10, 10), box(400, 0, 10, 10), box(-50, 30, 600), box(-50, -120, 600))
    assert links(shapes, barriers=layer(*([(-900, y), (900, y)] for y in (-10, 20)))) == {(0, 1)}
