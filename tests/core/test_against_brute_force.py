from dataclasses import replace

import numpy as np
import pytest

from geockm import core
from geockm.core import contiguity
from geockm.core.bounds import exact, lower_bounds
from geockm.core.must_link import find_ties
from tests.core import plain

FAST = core.Settings(effort="fast", objective="distance")


@pytest.mark.parametrize("seed", range(150))
def test_any_limits_give_the_best_plan_or_are_impossible(seed):
    problem = plain.random_limits(np.random.default_rng(seed))
    plans = list(plain.valid_plans(problem))
    if not plans:
        with pytest.raises(core.UnsolvedError) as failure:
            core.solve(problem, FAST)
        assert failure.value.proven
        assert failure.value.limits
        return
    labels, bound, *_ = core.solve(problem, FAST)
    named = plain.as_named(labels)
    fewest, shortest = min((len(plan), plain.total_distance(problem, plan)) for plan in plans)
    assert plain.is_valid(problem, named)
    assert (len(named), plain.total_distance(problem, named)) == (fewest, pytest.approx(shortest))
    assert (
        bound
        == core.lower_bound(problem)
        == min(map(len, plain.valid_plans(replace(problem, territories=None))))
    )


@pytest.mark.parametrize("seed", range(60))
def test_without_the_exact_method_bounds_hold_and_plans_are_valid(seed, monkeypatch):
    monkeypatch.setattr(exact, "MOST_AREAS", 0)
    problem = plain.random_limits(np.random.default_rng(seed))
    counts = [len(plan) for plan in plain.valid_plans(problem)]
    assert core.lower_bound(problem) <= min(counts, default=np.inf)
    try:
        outcome = core.solve(problem, FAST)
    except core.UnsolvedError as error:
        outcome = error
    if isinstance(outcome, core.UnsolvedError):
        assert not (outcome.proven and counts)
    else:
        assert plain.is_valid(problem, plain.as_named(outcome.labels))


@pytest.mark.parametrize("seed", range(40))
def test_the_verdict_agrees_on_random_plans(seed):
    rng = np.random.default_rng(seed)
    problem = plain.random_limits(rng)
    plans = list(rng.integers(0, 5, (40, 6)).astype(np.int32))
    valid = list(plain.valid_plans(problem))[:10]
    plans += [np.array([next(t for t in named if a in named[t]) for a in range(6)]) for named in valid]
    for labels in plans:
        assert core.judge(problem, labels).valid == plain.is_valid(problem, plain.as_named(labels))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("shape", [(3, 4), (4, 4)], ids=["exact", "searched"])
def test_small_grids_get_the_fewest_territories(seed, shape):
    demand = np.random.default_rng(seed).integers(10, 90, shape)
    problem = plain.grid_problem(demand, 150)
    fewest = plain.fewest_on_a_graph(demand.ravel().tolist(), problem.links.tolist(), 150)
    solution = core.solve(problem, core.Settings())
    assert solution.lower_bound <= fewest == len(np.unique(solution.labels))


@pytest.mark.parametrize("seed", range(40))
def test_the_bound_holds_for_heavy_areas_on_sparse_graphs(seed, monkeypatch):
    monkeypatch.setattr(exact, "MOST_AREAS", 0)
    rng = np.random.default_rng(seed)
    demand = rng.choice([0, 5, 20, 35, 51, 70, 95], (3, 5))
    problem = plain.grid_problem(demand, 100)
    problem = replace(problem, links=problem.links[rng.random(len(problem.links)) < 0.7])
    usable = contiguity.for_proofs(problem)
    fewest = plain.fewest_on_a_graph(demand.ravel().tolist(), problem.links.tolist(), 100)
    assert demand.sum() / 100 <= lower_bounds.bound(usable, find_ties(usable)).total <= fewest


@pytest.mark.parametrize("seed", range(30))
def test_a_replan_moves_as_few_areas_as_any_plan_of_its_size(seed):
    rng = np.random.default_rng(seed)
    home = np.array([0, 0, 1, 2, 2, 1], np.int32)
    problem = plain.grid_problem(rng.integers(1, 9, (2, 3)), 11, home=home)
    labels = core.solve(problem, FAST).labels
    count = len(np.unique(labels))
    assert count == max(3, min(map(len, plain.valid_plans(problem))))
    named = replace(problem, roster=np.full((max(count, 4), 1), 11.0), territories=count)
    moves = [sum(home[a] != t for t in plan for a in plan[t]) for plan in plain.valid_plans(named)]
    assert np.count_nonzero(labels != home) == min(moves)


@pytest.mark.parametrize("seed", range(20))
def test_sharing_work_makes_the_heaviest_load_lightest(seed):
    problem = plain.grid_problem(np.random.default_rng(seed).integers(0, 30, (2, 3)), np.inf, territories=3)
    lightest = min(
        max(problem.demand[part].sum() for part in plan.values()) for plan in plain.valid_plans(problem)
    )
    assert core.judge(problem, core.solve(problem, FAST).labels).load.max() == lightest


@pytest.mark.parametrize("seed", range(30))
def test_the_bound_is_exact_on_a_tree(seed):
    rng = np.random.default_rng(seed)
    demand = rng.integers(0, 70, 16)
    links = np.array([(a, rng.integers(max(0, a - 4), a)) for a in range(1, 16)], np.int32)
    problem = plain.grid_problem(demand, 100, links=links)
    assert core.lower_bound(problem) == plain.fewest_on_a_graph(demand.tolist(), links.tolist(), 100)
