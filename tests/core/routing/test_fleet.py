"""The search for rounds, with every other limit beside the day."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from geockm import core
from geockm.core import NONE
from tests.core.routing.networks import road, served, town
from tests.support import ROOT

FAST = core.Settings(effort="fast")


@cache
def planted(seed):
    """A town with a day, and a valid plan for it that was made without regard to minutes."""
    rng = np.random.default_rng(seed)
    problem = town(rng, 7, 200, between=5)
    labels = core.solve(replace(problem.untimed(), territories=6), replace(FAST, objective="distance")).labels
    verdict = core.judge(problem, labels)
    return replace(problem, day=verdict.minutes.max()), labels, verdict


def solved(problem, settings=FAST):
    found = core.solve(problem, settings)
    verdict = core.judge(problem, found.labels, found.stop)
    assert verdict.faults == []
    assert found.lower_bound <= len(verdict.labels)
    return found, verdict


def limits_around(labels, verdict):
    """Limits, by name, that leave a plan with about as many territories."""
    some = np.where(np.arange(len(labels)) % 30 == 0, labels, NONE)
    return {
        "day alone": {},
        "pieces": {"links": None},
        "capacity": {"capacity": verdict.load.max(axis=0) + 3},
        "radius": {"max_radius": verdict.radius.max() * 1.05},
        "lock": {"lock": some},
        "together": {"together": some},
        "balance": {"balance": 0.04},
        "territories": {"territories": 6},
        "days": {
            "roster": np.full((8, 1), np.inf),
            "roster_day": np.r_[20, verdict.minutes * 1.06, 25],
            "day": None,
        },
        "roster": {
            "roster": verdict.load + 6,
            "roster_day": np.r_[np.nan, np.nan, verdict.minutes[2:] * 1.05],
        },
    }


@pytest.mark.parametrize("limit", range(10))
@pytest.mark.parametrize("seed", range(2))
def test_the_day_combines_with_each_limit(seed, limit):
    problem, labels, verdict = planted(seed)
    problem = replace(problem, **list(limits_around(labels, verdict).values())[limit])
    assert len(solved(problem)[1].labels) <= 6


@pytest.mark.parametrize("seed", range(2))
def test_a_given_number_of_postmen_share_the_minutes(seed):
    minutes = solved(replace(planted(seed)[0], day=None, territories=5))[1].minutes
    assert minutes.max() < 1.02 * minutes.mean()


@pytest.mark.parametrize("seed", range(2))
def test_under_a_capacity_alone_days_are_evened_out_at_the_same_count(seed):
    problem = replace(planted(seed)[0], day=None, capacity=np.array([95.0]))
    minutes = solved(problem)[1].minutes
    regardless = core.judge(problem, core.solve(problem.untimed(), FAST).labels).minutes
    assert len(minutes) == len(regardless)
    assert minutes.std() < min(0.06 * minutes.mean(), regardless.std())


@pytest.mark.parametrize("shorter", [0.985, 0.7])
@pytest.mark.parametrize("seed", range(2))
def test_a_replan_keeps_the_order_of_what_stays_and_moves_little(seed, shorter):
    problem, labels, verdict = planted(seed)
    home = np.where(np.arange(200) % 40 == 0, NONE, labels)
    problem = replace(problem, day=problem.day * shorter, home=home, home_stop=verdict.rounds.stop)
    found, after = solved(problem)
    stayed = np.where(found.labels == home, home, NONE)
    for label in range(6):
        assert (np.diff(problem.home_stop[served(stayed, found.stop, label)]) > 0).all()
    # The areas of new postmen must move, and about half as many again to bring the work to them.
    assert np.mean(stayed == NONE) < 0.12 + 1.5 * (1 - 6 / len(after.labels))
    assert after.minutes.mean() > 0.8 * problem.day


@pytest.mark.parametrize(
    ("given", "objective", "first"),
    [("border", "practical", 49), ("gap", "practical", 49), ("border", "distance", 50)],
)
def test_two_rounds_meet_at_a_gap_or_a_short_border(given, objective, first):
    streets, place = road(*range(0, 1000, 10)), np.arange(100)
    travel, links = core.Travel(streets, place, door=np.full(100, 60.0)), streets.edges.astype(np.int32)
    per_link = {"border": np.where(place[1:] == 49, 1.0, 50), "gap": np.where(place[1:] == 49, 10.0, 0)}
    problem = core.Problem(streets.xy, np.ones((100, 1)), np.array([np.inf]), links, travel=travel, day=80)
    found, _ = solved(replace(problem, **{given: per_link[given]}), replace(FAST, objective=objective))
    assert ((found.labels == found.labels[0]) == (place < first)).all()


def test_the_plan_does_not_depend_on_the_threads():
    problem = replace(planted(0)[0], day=planted(0)[0].day * 0.7)
    one, three = (core.solve(problem, replace(FAST, jobs=jobs)) for jobs in (1, 3))
    assert (one.labels == three.labels).all()
    assert (one.stop == three.stop).all()


def test_a_time_limit_that_has_passed_still_gives_a_valid_plan():
    found, _ = solved(planted(0)[0], replace(FAST, time_limit=1e-6))
    assert sum(stage.work for stage in found.statistics) < 0.1 * 200 * 5e3


def test_a_valid_start_is_never_beaten_by_more_postmen():
    problem = planted(1)[0]
    start, verdict = solved(problem, core.Settings())
    problem = replace(problem, day=verdict.minutes.max())
    found = core.solve(problem, replace(FAST, time_limit=1e-6), start.labels, start.stop)
    assert len(set(found.labels)) == len(verdict.labels)


def test_the_kernels_run_without_compilation():
    code = """
from dataclasses import replace
import numpy as np
from geockm import core
from geockm.core.routing import aims, cycles, ordering, proofs, rounds
from geockm.core.search.budget import Budget, Meter
from tests.core.routing.networks import town
problem, labels = town(np.random.default_rng(0), 3, 6, day=1000.0), np.arange(6) % 2
problem = replace(problem, links=np.argwhere(np.tri(6, k=-1)))
stop = ordering.order_rounds(problem.travel, labels, None, 0)
first = cycles.Judged.of(problem, rounds.Routed(labels, stop))
budget = Budget(1, np.random.default_rng(0), Meter(1, lambda *_: None))
found = cycles.refine(problem, first, aims.Aims.of(problem, core.Settings(), first.verdict), budget)
print(found.verdict.valid, proofs.fewest_rounds(problem, 1))
"""
    line, environment = [sys.executable, "-W", "error", "-c", code], os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(line, env=environment, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout.strip()) == ("", "True 1")
