"""Bounds and plans under a day, against brute force on tiny networks."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from geockm import core
from geockm.core import graph
from geockm.core.bounds import exact
from geockm.core.routing import proofs
from tests.core.routing.networks import all_metres, least_minutes, road, town

FAST = core.Settings(effort="fast")


def partitions(areas):
    if not areas:
        yield []
        return
    for rest in partitions(areas[1:]):
        yield [areas[:1], *rest]
        for i, part in enumerate(rest):
            yield [*rest[:i], areas[:1] + part, *rest[i + 1 :]]


@cache
def tiny(seed):
    """A problem, and the fewest postmen of any valid plan or None."""
    rng = np.random.default_rng(seed)
    problem = town(rng, 3, 6)
    travel, metres = problem.travel, all_metres(problem.travel.streets)
    problem = replace(
        problem, day=core.minutes_alone(travel).max() * rng.uniform(0.9, 1.3) + rng.uniform(0, 8)
    )
    if seed % 3 == 0:
        problem = replace(problem, capacity=np.array([6.0]))

    @cache
    def fits(part):
        piece = graph.pieces(problem.links, np.isin(np.arange(6), part).astype(int))[list(part)]
        light = problem.demand[list(part)].sum() <= problem.capacity[0]
        return light and len(set(piece)) == 1 and least_minutes(travel, metres, part) <= problem.day

    return problem, min(
        (len(plan) for plan in partitions(tuple(range(6))) if all(map(fits, plan))), default=None
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_tiny_plan_is_the_proven_minimum(seed):
    problem, fewest = tiny(seed)
    if fewest is None:
        with pytest.raises(core.UnsolvedError) as failure:
            core.solve(problem, FAST)
        assert failure.value.proven
        assert "day" in failure.value.limits
    else:
        found = core.solve(problem, FAST)
        assert core.judge(problem, found.labels, found.stop).valid
        assert found.lower_bound == len(set(found.labels)) == fewest


def test_without_the_exact_method_bounds_hold_and_mostly_are_reached(monkeypatch):
    monkeypatch.setattr(exact, "MOST_AREAS", 0)
    gaps = [fewest - core.lower_bound(problem) for problem, fewest in map(tiny, range(40)) if fewest]
    assert min(gaps) == 0
    assert np.mean(gaps) < 0.5


@pytest.mark.parametrize("seed", range(30))
def test_the_bound_is_never_above_a_planted_plan(seed):
    rng = np.random.default_rng(seed)
    problem = replace(town(rng, 5, 60), links=None)
    labels = np.argsort(np.argsort(problem.xy[:, 0])) * (count := 1 + seed % 4) // 60
    day = core.judge(problem, labels).minutes.max()
    assert count / 2 <= core.lower_bound(replace(problem, day=day)) <= count


@pytest.mark.parametrize(("depot", "day", "fewest"), [(0, 120, 1), (0, 119.9, 2), (core.NONE, 79.9, 2)])
def test_the_bound_counts_doors_street_and_trips(depot, day, fewest):
    # 41 doors, 40 minutes of street, and a depot at its end: 40 + 40 + 40 minutes.
    travel = core.Travel(road(*range(0, 3001, 75)), np.arange(41), depot, np.r_[0, np.full(40, 60.0)])
    problem = core.Problem(travel.streets.xy, np.ones((41, 1)), np.array([np.inf]), travel=travel, day=day)
    assert proofs.fewest_rounds(problem, 1) == fewest


def test_a_stop_that_takes_more_than_a_day_is_named_or_gets_several_postmen():
    travel = core.Travel(road(0, 750, 825, 900), np.array([1, 2, 3]), 0, np.array([60.0, 6000, 60]))
    problem = core.Problem(travel.streets.xy[1:], np.ones((3, 1)), np.array([np.inf]), travel=travel, day=60)
    with pytest.raises(core.UnsolvedError) as failure:
        core.solve(problem, FAST)
    assert (failure.value.proven, failure.value.limits, failure.value.areas) == (True, ("day",), [1])

    problem = replace(problem, oversize_alone=True)
    found = core.solve(problem, FAST)
    verdict = core.judge(problem, found.labels, found.stop)
    # Each makes the trip of 22 minutes, which leaves 38 for their share of the 100.
    assert (verdict.valid, sorted(verdict.postmen), found.lower_bound) == (True, [1, 3], 4)
    with pytest.raises(core.UnsolvedError) as failure:
        core.solve(replace(problem, day=23), FAST)
    assert failure.value.areas == [2]
