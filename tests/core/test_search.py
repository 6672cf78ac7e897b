from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from geockm import core
from geockm.core.search import first_plan
from tests.core import plain, towns
from tests.core.towns import FAST, solved


@pytest.mark.parametrize("seed", range(30))
def test_limits_that_some_plan_keeps_get_a_valid_plan(seed):
    problem = plain.planted(np.random.default_rng(seed))
    named = plain.as_named(core.solve(problem, core.Settings(jobs=2)).labels)
    assert plain.is_valid(problem, named)
    assert len(named) <= 13  # the planted plan has 12


def test_equal_squares_are_cut_into_squares():
    _, verdict = solved(plain.grid_problem(np.ones((12, 12)), 16), replace(FAST, effort="normal"))
    one_block = plain.distances(plain.grid_problem(np.ones((4, 4)), 16), list(range(16))).sum()
    assert len(verdict.labels) == 9
    assert verdict.distance <= 9 * one_block * 1.001


def test_every_territory_is_filled_when_there_is_no_room_to_spare():
    rng = np.random.default_rng(1)
    xy = np.r_[rng.normal(0, 100, (900, 2)), rng.normal(3000, 300, (270, 2)), rng.uniform(-5e3, 5e3, (30, 2))]
    assert solved(towns.addresses(xy, 30), core.Settings(jobs=2))[1].load.ravel().tolist() == [30] * 40


def test_a_crowd_within_a_millimetre_shares_its_load_with_far_houses():
    rng = np.random.default_rng(0)
    solution, verdict = solved(
        towns.addresses(np.r_[rng.random((1400, 2)) / 1e3, rng.uniform(-500, 500, (100, 2))], 150)
    )
    assert len(verdict.labels) == solution.lower_bound == 10


def test_a_long_street_gets_its_proven_minimum():
    solution, verdict = solved(towns.squares(1, 300, 150), core.Settings(jobs=2))
    assert len(verdict.labels) == solution.lower_bound > np.ceil(verdict.load.sum() / 150)


def test_a_large_town_is_drafted_region_by_region(monkeypatch):
    monkeypatch.setattr(first_plan, "DRAFTING", replace(first_plan.DRAFTING, region=100))
    solution, verdict = solved(towns.squares(60, 60, 2000))
    assert len(verdict.labels) == solution.lower_bound


@pytest.mark.parametrize("limits", [{}, {"links": None}, {"balance": 0.1}, {"territories": 30}])
def test_the_plan_depends_on_the_seed_and_not_on_the_threads(limits):
    problem = towns.squares(**limits)
    one, four, other = (
        core.solve(problem, replace(FAST, **x)).labels for x in ({"jobs": 1}, {"jobs": 4}, {"seed": 1})
    )
    assert np.array_equal(one, four)
    assert not np.array_equal(one, other)


def test_restarts_are_chosen_by_distance_or_by_silhouette():
    problem = towns.squares(capacity=700)
    near, clear = (solved(problem, replace(FAST, restarts=8, select=x)) for x in ("distance", "silhouette"))
    assert near[1].distance <= min(clear[1].distance, solved(problem)[1].distance)
    assert core.silhouette(problem.xy, clear[0].labels) >= core.silhouette(problem.xy, near[0].labels)


def test_a_time_limit_that_has_passed_gives_a_valid_plan_with_no_annealing():
    hurried, _ = solved(towns.squares(), replace(FAST, time_limit=1e-6))
    unhurried, _ = solved(towns.squares(), FAST)
    assert (
        sum(stage.work for stage in hurried.statistics)
        == 0
        < sum(stage.work for stage in unhurried.statistics)
    )


def test_a_valid_start_is_never_given_up_for_more_territories():
    problem = towns.squares(capacity=60)
    start, better = solved(problem)
    hurried = replace(FAST, time_limit=1e-6)
    assert len(solved(problem, hurried)[1].labels) > len(better.labels)
    assert len(solved(problem, hurried, start=start.labels)[1].labels) == len(better.labels)


def test_what_progress_raises_ends_the_search():
    def interrupt(_stage, share):
        if share > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        core.solve(towns.squares(), replace(FAST, progress=interrupt))


def test_sharing_work_evens_out_the_loads():
    _, verdict = solved(towns.squares(capacity=np.inf, territories=10), core.Settings(jobs=2))
    assert verdict.load.max() <= 1.005 * verdict.load.mean()


def test_a_replan_moves_few_areas_and_keeps_the_crew():
    problem = towns.squares(capacity=410)
    home = solved(problem)[0].labels
    drift = np.random.default_rng(1).normal(1, 0.1, problem.demand.shape)
    changed = replace(problem, demand=problem.demand * drift, home=home)
    labels = solved(changed, core.Settings(jobs=2))[0].labels
    assert set(labels) == set(home)
    assert 0 < np.mean(labels != home) < 0.08


def test_a_postman_who_is_asked_for_gets_a_real_round():
    problem = towns.squares()
    solution, before = solved(problem)
    _, after = solved(replace(problem, home=solution.labels, territories=len(before.labels) + 1))
    assert after.load[-1, 0] > 0.35 * 400


def test_the_silhouette_is_scikit_learns_and_its_sample_is_close():
    xy = np.random.default_rng(0).random((6000, 2))
    labels = (xy[:, 0] * 5).astype(int) * 5 + (xy[:, 1] * 5).astype(int)
    assert core.silhouette(xy[:500], labels[:500]) == (
        pytest.approx(silhouette_score(xy[:500], labels[:500])),
        False,
    )
    assert core.silhouette(xy, labels) == (pytest.approx(silhouette_score(xy, labels), abs=0.01), True)
    assert core.silhouette(xy[:3], np.arange(3)) == core.silhouette(xy[:3], np.zeros(3, int)) == (None, False)


def test_a_new_island_takes_a_postman_from_a_roster_that_is_all_at_work():
    problem = plain.grid_problem(np.ones(20), np.inf, roster=np.full((3, 1), 12.0))
    home = np.repeat([0, 1, 2, core.NONE], [8, 2, 7, 3])
    labels = solved(replace(problem, links=np.delete(problem.links, 16, axis=0), home=home))[0].labels
    assert labels[17:].tolist() == [1, 1, 1]
    assert np.count_nonzero(labels != home) == 5


def test_a_balance_without_any_demand_holds():
    assert len(solved(plain.grid_problem(np.zeros((4, 5)), 10, balance=0.1, territories=3))[1].labels) == 3


def test_an_oversize_area_has_its_locked_name_to_itself():
    lock = np.array([core.NONE, core.NONE, 1, core.NONE])
    solution, verdict = solved(plain.grid_problem([8, 8, 25, 8], 10, lock=lock, oversize_alone=True))
    assert np.flatnonzero(solution.labels == 1).tolist() == [2]
    assert verdict.postmen.sum() == solution.lower_bound == 6
