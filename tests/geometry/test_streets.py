from itertools import pairwise

import numpy as np
import pytest
import shapely

from geockm.errors import InputError
from tests.geometry.support import accepted_pieces, ground, layer, links, pieces
from tests.support import points

HAIRPIN = [(0, 0), (1000, 0), (1000, 60), (0, 60)]
FACING = points([(0, -5), (900, -5), (900, 65), (0, 65)])


def test_neighbours_follow_the_street_and_not_the_straight_line():
    assert links(FACING, streets=layer(HAIRPIN)) == {(0, 1), (1, 2), (2, 3)}


def test_a_short_walk_links_areas_past_a_third():
    row = points([(x, 5) for x in (0, 50, 100, 160)])
    assert links(row, streets=layer([(0, 0), (200, 0)])) == {(0, 1), (1, 2), (2, 3), (0, 2)}


@pytest.mark.parametrize(
    ("crossing", "joined"),
    [
        ([(300, 0), (300, 60)], True),
        ([(300, 0.8), (300, 59.2)], True),
        ([(300, -20), (300, 80)], False),  # a bridge over both
    ],
)
def test_a_line_joins_another_where_it_ends_on_it(crossing, joined):
    assert ((0, 3) in links(FACING, streets=layer(HAIRPIN, crossing))) == joined


def test_lines_join_where_they_share_a_vertex():
    streets = layer(
        [(0, 0), (300, 0), (1000, 0), (1000, 60), (300, 60), (0, 60)],
        [(300, -20), (300, 0), (300, 60), (300, 80)],
    )
    assert (0, 3) in links(FACING, streets=streets)


@pytest.mark.parametrize(
    "columns", [{"highway": [None, "motorway"]}, {"HIGHWAY ": ["path", "Motorway_link"]}]
)
def test_motorways_are_not_walked(columns):
    assert (0, 3) not in links(FACING, streets=layer(HAIRPIN, [(300, 0), (300, 60)], **columns))


def test_repeated_missing_and_odd_shapes_among_the_streets_change_nothing():
    nested = shapely.GeometryCollection([shapely.MultiLineString([HAIRPIN]), shapely.Point(0, 30)])
    messy = ground(FACING, streets=layer(HAIRPIN[::-1], nested, None, [(5, 5), (5, 5)]))
    clean = ground(FACING, streets=layer(HAIRPIN))
    assert messy.links.tolist() == clean.links.tolist()
    assert messy.street_m == pytest.approx(clean.street_m)


def test_each_area_owns_half_the_way_to_the_next_and_no_street_that_leads_nowhere():
    houses = points([(100, 5), (300, 5), (300, -5), (700, 5)])
    spur, detour = [(500, 0), (500, 900)], [(200, 0), (200, -900), (600, -900), (600, 0)]
    found = ground(houses, streets=layer([(0, 0), (1000, 0)], spur, detour))
    assert found.street_m == pytest.approx([100, 150, 150, 200], rel=1e-3)


def test_street_that_several_walks_share_is_counted_once():
    houses = points([(-100, 5), (300, 5), (5, 300)])
    found = ground(houses, streets=layer([(-100, 0), (300, 0)], [(0, 0), (0, 300)]), contiguity=False)
    assert found.street_m == pytest.approx([300, 200, 200], rel=1e-3)


def test_a_loose_street_is_joined_reported_and_drawn():
    streets = layer([(0, 0), (900, 0)], [(0, 60), (900, 60)])
    found = ground(points([(0, -5), (900, -5), (900, 65), (0, 75)]), streets=streets)
    assert sorted(found.links.tolist()) == [[0, 1], [1, 2], [2, 3]]
    assert "2 unconnected networks" in found.notices[0]
    assert found.crossings([0] * 4)[2] == pytest.approx([70], rel=1e-3)


def test_areas_far_from_any_street_are_joined_and_reported():
    found = ground(points([(0, 5), (500, 400), (0, 3000), (50, 3000)]), streets=layer([(0, 0), (500, 0)]))
    assert pieces(found.links.tolist(), range(4)) == 1
    assert [notice[-2:] for notice in found.notices] == ["1.", "2."]
    assert found.street_m[2:].tolist() == [0, 0]


@pytest.mark.parametrize("streets", [layer([(1500, 0), (1500, 9)]), layer([(9e4, 0), (9e4, 9)]), layer()])
def test_streets_elsewhere_are_an_error(streets):
    with pytest.raises(InputError, match="do not cover the areas"):
        ground(points([(0, 0), (9, 9)]), streets=streets)


def test_a_barrier_is_crossed_on_a_street_only():
    river = layer([(-900, 30), (5000, 30)])
    assert links(FACING, streets=layer(HAIRPIN), barriers=river) == {(0, 1), (1, 2), (2, 3)}
    no_bridge = layer(HAIRPIN[:2], HAIRPIN[2:])
    assert links(FACING, streets=no_bridge, barriers=river) == {(0, 1), (2, 3)}


def test_an_area_attaches_to_a_street_on_its_own_bank():
    houses = points([(0, -5), (450, 40), (900, -5), (900, 65)])
    assert links(houses, streets=layer(HAIRPIN), barriers=layer([(-900, 50), (5000, 50)])) == set(
        pairwise(range(4))
    )


def test_a_dense_street_lists_few_links_but_the_judge_knows_all():
    houses, street = points([(x / 2, 5) for x in range(1000)]), layer([(0, 0), (500, 0)])
    labels = np.arange(1000) % 150  # every 75 m
    assert len(links(houses, streets=street)) < 20 * 1000
    assert accepted_pieces(houses, labels, streets=street) == [1] * 150
    assert accepted_pieces(houses, np.arange(1000) % 250, streets=street) == [4] * 250


@pytest.mark.parametrize(("end", "joined"), [(59.5, False), (60, True)])
def test_among_streets_that_share_their_vertices_a_near_miss_is_no_junction(end, joined):
    south = [(x, 0) for x in range(0, 1000, 50)]
    spurs = [[(x, 0), (x, -20)] for x, _ in south[1:]]
    streets = layer(south + HAIRPIN[1:], *spurs, [(300, 0), (300, end)])
    assert ((0, 3) in links(FACING, streets=streets)) == joined
