"""Measuring, tracing and ordering the rounds of given territories."""

from dataclasses import replace

import numpy as np
import pytest

from geockm import core
from geockm.core import NONE
from tests.core.routing.networks import (
    all_metres,
    graph_of,
    least_minutes,
    plain_minutes,
    random_streets,
    road,
    served,
    town,
)


def test_a_round_is_its_doors_its_walk_and_its_ride():
    streets = road(0, 1000, 1150, 1300, gaps=[1])
    travel = core.Travel(streets, np.array([3, 1, 2]), 0, np.array([60.0, 120, 30]), 4.5, 15)
    rounds = core.measure_rounds(travel, np.zeros(3, int), np.array([30, 10, 20]))
    assert (rounds.walk_m, rounds.depot_m, rounds.gap_m) == pytest.approx((300, 2300, 300))
    assert rounds.minutes == pytest.approx(3.5 + 4 + 9.2)
    assert rounds.gap_minutes == pytest.approx(2 + 0.6)
    assert rounds.arrival == pytest.approx([10.5, 4, 8])
    assert rounds.stop.tolist() == [3, 1, 2]


@pytest.mark.parametrize("seed", range(20))
def test_any_order_is_measured_and_traced_along_the_shortest_ways(seed):
    rng = np.random.default_rng(seed)
    travel = town(rng, 5, 30).travel
    labels, stop, metres = rng.choice([NONE, 0, 2, 7], 30), rng.permutation(30), all_metres(travel.streets)
    rounds, edges = core.measure_rounds(travel, labels, stop), np.sort(travel.streets.edges).tolist()
    for row, path in enumerate(core.trace_rounds(travel, labels, stop)):
        areas, steps = served(labels, stop, rounds.labels[row]), np.c_[path[:-1], path[1:]]
        assert rounds.minutes[row] == pytest.approx(plain_minutes(travel, metres, areas))
        assert all(step in edges for step in np.sort(steps).tolist())
        assert metres[tuple(steps.T)].sum() == pytest.approx(rounds.walk_m[row] + rounds.depot_m[row])
        assert path[0] == path[-1] == (travel.depot if travel.has_depot else travel.node[areas[0]])
    assert ((rounds.stop == NONE) == (labels == NONE)).all()


@pytest.mark.parametrize(
    ("streets", "metres"),
    [
        (graph_of([(0, 0), (100, 0), (100, 100), (0, 100)], [(0, 1), (1, 2), (2, 3), (3, 0)]), 400),
        (graph_of([(0, 0)] * 4, [(0, 1), (1, 2), (2, 3)]), 0),
        (graph_of([(0, 0)], []), 0),
    ],
    ids=["ring", "no length", "one node"],
)
def test_streets_without_junctions_are_walked_too(streets, metres):
    travel, labels = core.Travel(streets, np.array([0, 2, 1, 3]) % len(streets.xy)), np.zeros(4, int)
    assert core.measure_rounds(travel, labels, core.order_rounds(travel, labels)).walk_m == pytest.approx(
        metres
    )


def test_a_plan_without_territories_has_no_rounds():
    travel, labels = core.Travel(road(0, 100), np.array([0, 1])), np.full(2, NONE)
    assert len(core.measure_rounds(travel, labels, core.order_rounds(travel, labels)).minutes) == 0
    assert core.trace_rounds(travel, labels, labels) == []


@pytest.mark.parametrize("seed", range(15))
def test_a_short_round_gets_the_best_order(seed):
    travel, labels = town(np.random.default_rng(seed), 4, 12).travel, np.arange(12) % 2
    minutes = core.measure_rounds(travel, labels, core.order_rounds(travel, labels)).minutes
    best = [least_minutes(travel, all_metres(travel.streets), range(first, 12, 2)) for first in (0, 1)]
    assert minutes == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_a_tree_of_streets_is_walked_just_twice(seed):
    rng = np.random.default_rng(seed)
    streets = random_streets(rng, 8, loops=0)[0]
    travel, labels = core.Travel(streets, np.arange(len(streets.xy))), np.zeros(len(streets.xy), int)
    walked = core.measure_rounds(travel, labels, core.order_rounds(travel, labels)).walk_m
    assert walked == pytest.approx(2 * streets.metres.sum())


@pytest.mark.parametrize("seed", range(15))
def test_a_stored_order_is_kept_and_the_rest_is_fitted_in(seed):
    rng = np.random.default_rng(seed)
    travel, labels = town(rng, 5, 90).travel, rng.integers(3, size=90)
    stored = np.where(rng.random(90) < rng.random(), NONE, rng.permutation(90) * 3)
    stop = core.order_rounds(travel, labels, stored)
    for label in range(3):
        areas = served(labels, stop, label)
        assert stop[areas].tolist() == list(range(1, len(areas) + 1))
        assert (np.diff(stored[areas][stored[areas] != NONE]) > 0).all()


def test_a_new_house_between_two_others_costs_no_walking():
    travel, labels = (
        core.Travel(road(*range(0, 600, 100)), np.arange(1, 6), 0, None, 4.5, 15),
        np.zeros(5, int),
    )
    assert core.order_rounds(travel, labels, np.array([9, 7, NONE, 3, 1])).tolist() == [5, 4, 3, 2, 1]


def test_the_judge_walks_the_stored_order_however_poor():
    travel = core.Travel(road(0, 75, 150, 225), np.arange(4), door=np.full(4, 60.0))
    labels, xy = np.zeros(4, int), travel.streets.xy
    problem = core.Problem(xy, np.ones((4, 1)), np.array([np.inf]), travel=travel, day=10, home=labels)
    assert core.judge(problem, labels).valid
    (fault,) = core.judge(replace(problem, home_stop=np.array([1, 3, 2, 4])), labels).faults
    assert (fault.kind, fault.value, fault.limit) == ("too_long", pytest.approx(12), 10)


@pytest.mark.parametrize("seed", range(10))
def test_no_door_is_walked_past_before_it_is_served(seed):
    travel, labels = replace(town(np.random.default_rng(seed), 6, 80).travel, depot=NONE), np.zeros(80, int)
    stop = core.order_rounds(travel, labels)
    (path,) = core.trace_rounds(travel, labels, stop)
    passed = [path.tolist().index(node) for node in travel.node[np.argsort(stop)]]
    assert passed == sorted(passed)
