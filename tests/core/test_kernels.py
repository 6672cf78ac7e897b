"""The kernels' running sums, held against a plain recomputation."""

import os
import subprocess
import sys
from functools import partial

import numba
import numpy as np
import pytest

from geockm.core import graph
from geockm.core.kernels.borders import estimate_move, gather_border, pack_bundles
from geockm.core.kernels.costs import measure_all
from geockm.core.kernels.moves import exchange, undo
from geockm.core.kernels.state import AREA, BUNDLES, RULES, SMALL
from geockm.core.problem import NONE
from geockm.core.search.annealing import anneal_in_regions
from geockm.core.search.budget import Budget, Meter
from geockm.core.search.fitting import fit
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.parameters import DRAFT
from geockm.core.search.starts import bisected_state
from geockm.core.search.states import AreaGraph, Links, merge, relabel
from tests.core import towns
from tests.support import ROOT


@numba.njit
def exchanged(state, s, luck, undone):
    """Make a random exchange across the border of `s`, and take it back if it is to be `undone`."""
    segment = int(luck[0] * gather_border(state, s))
    t = state.segment[segment].other
    ours, theirs = pack_bundles(state, s, segment, 3, np.inf)
    out, back = int(luck[1] * ours), BUNDLES + int(luck[2] * theirs)
    estimate = estimate_move(state, s, segment, out, back)[0]
    before = state.territory[s].cost + state.territory[t].cost
    moved = exchange(state, s, segment, state.bundle[out].seats | state.bundle[back].seats)
    is_plain = moved == state.bundle[out].areas + state.bundle[back].areas
    error = state.territory[s].cost + state.territory[t].cost - before - estimate
    if undone:
        undo(state, s, t, moved)
    return moved, error * (is_plain and min(state.territory[s].count, state.territory[t].count) > 30)


def random_state(rng, areas, territories):
    problem = towns.addresses(rng.uniform(0, 1000, (areas, 2)), 1)
    area, rules = np.zeros(areas, AREA), np.zeros(1, RULES)
    area["mass"], area["home"] = 1, rng.integers(-2, 0, areas)
    rules["radius"], rules["move_penalty"], rules["connected"], rules["random"] = 250, 30, True, 1
    demand = rng.random((areas, 2)) * 2 * territories / areas
    links = Links(problem.links, rng.uniform(-20, 100, len(problem.links)))
    area_graph = merge(area, problem.xy, demand, links, rules, np.arange(areas))
    limits, block = LoadLimits(np.ones((1, 2)), False, np.ones(1), low=0.9), np.zeros(areas, np.int32)
    state = bisected_state(area_graph, limits, block, np.ones(1, np.int32), territories, rng)
    state.area["pinned"], state.territory["weight"] = rng.random(areas) < 0.05, 100
    measure_all(state)
    return state


def listed(state, t):
    areas = [state.territory["head"][t]]
    while (following := state.area["next"][areas[-1]]) != NONE:
        assert state.area["previous"][following] == areas[-1]
        areas.append(following)
    return sorted(areas)


def plain_sums(state, t, areas):
    """The cost and the violation of a territory, from its areas."""
    distance = np.linalg.norm(state.xy[areas] - state.xy[areas].mean(axis=0), axis=1)
    load, account = state.demand[areas].sum(axis=0), state.account[t]
    away = np.count_nonzero(state.area["home"][areas] != state.territory["name"][t])
    beyond = np.maximum(np.maximum(load - account["high"], account["low"] - load), 0).sum()
    ends, cut_cost = AreaGraph.of(state).priced_links()
    inside = np.isin(ends, areas).sum(axis=1)
    border = cut_cost[inside == 1].clip(min=0).sum() / 2 - cut_cost[inside == 2].clip(max=0).sum()
    return distance.sum() + 30 * away + border, beyond + np.maximum(distance / 250 - 1, 0).sum()


@pytest.mark.parametrize(("areas", "territories"), [(40, 8), (90, 8), (300, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_exchanges_keep_the_state_true_and_undo_restores_it(areas, territories, seed):
    rng = np.random.default_rng(seed)
    state, moves = random_state(rng, areas, territories), 0
    for _ in range(120):
        before, undone = state.label.copy(), rng.random() < 0.3
        moved, error = exchanged(state, rng.integers(territories), rng.random(3), undone)
        assert error == pytest.approx(0, abs=1e-6)
        moves += moved
        assert np.count_nonzero(state.label != before) == (0 if undone else moved)
        assert not state.area["pinned"][state.label != before].any()
        assert graph.pieces(AreaGraph.of(state).links(), state.label).max() + 1 == territories
        assert np.allclose(state.account["load"], graph.sums(state.label, state.demand))
        estimated = state.territory.copy()
        measure_all(state)
        for t, row in enumerate(state.territory):
            members = np.flatnonzero(state.label == t).tolist()
            assert listed(state, t) == members
            assert estimated["count"][t] == len(members)
            assert (row["cost"], row["violation"]) == pytest.approx(plain_sums(state, t, members))
            # Between measurements, a large territory's cost follows its centre only to first order.
            error = 1e-9 if len(members) <= SMALL else 0.02 * moved + 1e-9
            assert estimated["cost"][t] == pytest.approx(row["cost"], rel=error)
    assert moves > 50


@pytest.mark.parametrize(("areas", "territories"), [(40, 8), (90, 8), (300, 5)])
@pytest.mark.parametrize("seed", range(4))
def test_shifts_and_the_beam_search_keep_pins_and_pieces(areas, territories, seed):
    rng = np.random.default_rng(seed)
    state = random_state(rng, areas, territories)
    state.account["high"] = 1.001 * state.account["load"].mean(axis=0)
    state.rules["radius"] = 1e4
    budget = Budget(1e6, rng, Meter(1e6, lambda *_: None))
    for stage in (partial(anneal_in_regions, schedule=DRAFT), fit):
        before = state.label.copy()
        state = stage(relabel(state, before), work=3e5, budget=budget)
        assert (state.label != before).any()
        assert not state.area["pinned"][state.label != before].any()
        assert graph.pieces(AreaGraph.of(state).links(), state.label).max() + 1 == territories


def test_the_search_runs_without_the_compiler():
    code = """
from geockm import core
from geockm.core.search import budget
from tests.core import towns
budget.EFFORT = type(budget.EFFORT)(fast=600)
print(len(towns.solved(towns.squares(8, 8, 340), core.Settings("fast"))[1].labels))
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    line = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(line, env=environment, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout.strip()) == ("", "4")
