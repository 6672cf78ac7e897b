"""Fitting unequal areas into territories that have little room to spare."""

import numpy as np

from geockm.core.kernels.beam import Beam, Promise, order_turns, take_turns
from geockm.core.kernels.state import SearchState
from geockm.core.search.annealing import run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.parameters import EFFORT, FITTING
from geockm.core.search.states import relabel, slack, violation, with_limits


def may_fit(state: SearchState) -> bool:
    """Whether a beam search can help. The auction fits equal areas by itself, and alone minds a radius."""
    return slack(state) >= 0 and not (state.rules["equal"][0] or state.territory["overreach"].any())


def fit(state: SearchState, work: float, budget: Budget) -> SearchState:
    """A copy of the plan in which, with luck, a beam search has made every load fit."""
    state = _within_an_area(state, work / 4, budget)
    count, room = len(state.territory), state.account["high"] - state.account["load"]
    demand = int(room.sum(axis=0).argmin())
    size, scale = state.demand[:, demand].mean() or 1.0, state.territory["scale"].mean()
    promise = Promise(
        demand,
        stiffness=FITTING.stiffness * state.territory["unit"].mean(),
        scarcity=FITTING.scarcity * scale,
        ample=FITTING.ample * size,
        jump=FITTING.violation * scale,
        rate=FITTING.violation * scale / size,
        toll=FITTING.toll,
    )
    width = int(np.clip(work / FITTING.per_plan / count, *FITTING.width))
    beam = Beam.empty(count, width, promise)
    # What room is left over ends in the last territory, so that should be one that has some anyway.
    order_turns(state, beam, np.argsort(-room[:, demand] - size / 2 * budget.rng.gumbel(size=count)))
    turn = 0
    while turn < count and not budget.is_late:
        state.rules["work"] = 0
        turn = take_turns(state, beam, turn, EFFORT.per_call, FITTING.hardest * FITTING.per_plan * width)
        budget.spend(int(state.rules["work"][0]) + EFFORT.overhead)
    return relabel(state, state.label)


def _within_an_area(state: SearchState, work: float, budget: Budget) -> SearchState:
    """A copy in which no load is more than an average area beyond its limits, as a turn trades only few."""
    loose, leeway = state.account.copy(), state.demand.mean(axis=0)
    loose["high"] += leeway
    loose["low"] -= leeway
    if not violation(rough := with_limits(state, loose)):
        return relabel(state, state.label)
    run_auction(rough, work, budget)
    return with_limits(rough, state.account)
