import numpy as np
import pytest

from geockm import core
from tests.geometry.support import box, ground, layer
from tests.support import grid, points


def problem(areas, **options):
    return ground(areas, **options).problem(np.ones((len(areas), 1)), np.array([np.inf]))


def verdict(areas, labels, **options):
    return core.judge(problem(areas, **options), np.array(labels))


@pytest.mark.parametrize(
    "options", [{}, {"contiguity": False}, {"barriers": layer([(100, -900), (100, 900)])}]
)
def test_the_border_is_that_of_the_ground_whoever_is_a_neighbour(options):
    assert verdict(grid([1, 1], [1, 1]), [0, 1, 0, 2], **options).border == pytest.approx(300, rel=1e-3)


@pytest.mark.parametrize("x", [100, 100.4, 99.6])
def test_borders_without_common_vertices_are_measured(x):
    assert verdict(layer(box(0, 0), box(x, 30)), [0, 1]).border == pytest.approx(70, rel=1e-2)


def test_an_unassigned_area_has_no_border():
    assert verdict(grid([1, 1, 1]), [core.NONE, 0, 1]).border == pytest.approx(100, rel=1e-3)


def test_points_have_the_border_of_the_ground_nearest_to_them_as_far_as_it_is_settled():
    centres = grid(*[[1] * 6] * 6).centroid
    island = np.isin(np.arange(36), [14, 15, 20, 21]).astype(int)
    assert verdict(centres, island).border == pytest.approx(800, rel=1e-3)
    villages = points([(x + dx, y) for x in (0, 5000) for dx in (0, 30, 60) for y in (0, 30, 60)])
    assert verdict(villages, [0] * 9 + [1] * 9).border == 0


def test_sharing_a_building_makes_more_border_than_leaving_it_whole():
    flats = points([(0, 0), (50, 0), (50, 0), (100, 0)])
    assert verdict(flats, [0, 0, 1, 1]).border > verdict(flats, [0, 1, 1, 1]).border


def test_only_a_link_across_water_has_a_gap():
    found = problem(layer(box(0, 0), box(100, 0), box(256, 0)))
    assert found.gap == pytest.approx([0, 56], rel=1e-3)
    assert found.only(np.array([False, True, True])).gap == pytest.approx([56], rel=1e-3)


def test_a_stretch_runs_from_junction_to_junction_however_it_is_drawn():
    streets = layer([(0, 0), (100, 0)], [(100, 0), (400, 0)], [(400, 0), (100, 0)], [(300, 0.5), (300, 200)])
    houses = points([(50, 5), (250, 5), (350, 5), (305, 100)])
    splits = [
        verdict(houses, labels, streets=streets).split_stretches for labels in ([0, 0, 1, 2], [0, 1, 1, 1])
    ]
    assert splits == [0, 1]
