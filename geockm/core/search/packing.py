"""Making a nearly valid plan valid, with the territories that it has."""

from collections.abc import Callable
from functools import partial

import numpy as np

from geockm.core.kernels.state import SearchState
from geockm.core.search.annealing import anneal_in_regions, ease, run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.fitting import fit, may_fit
from geockm.core.search.parameters import AUCTION, EFFORT, KEEP, MEND, PACKING
from geockm.core.search.regions import across_regions
from geockm.core.search.states import cost, relabel, slack, violation, with_limits


def pack(state: SearchState, work: float, budget: Budget) -> tuple[SearchState, bool]:
    """Hold auctions until one succeeds without spoiling the shapes, each after more preparation.

    Also returns whether the bidding ended: what violation is left then is cornered, not just slow to go.
    """
    preparations: list[Callable[[SearchState, float, Budget], SearchState]] = []
    # Fitting and annealing fill territories up, which only harms where the radius binds.
    is_too_wide = state.territory["overreach"].sum() > PACKING.overreach * violation(state)
    may_fill = slack(state) >= 0 and not is_too_wide
    needs_fit = may_fill and not state.rules["equal"][0]
    if not needs_fit or ease(state) == 1:
        preparations.append(lambda state, *_: state)
    if needs_fit:
        preparations.append(_fitted)
    if may_fill and PACKING.annealing * work >= PACKING.sweeps * EFFORT.sweep * len(state.label):
        preparations.append(_mended)
    cornered, hopeless = True, np.dot(PACKING.hopeless, (1, len(state.territory)))
    for prepare in preparations:
        harm = np.inf if prepare is preparations[-1] or budget.is_late else PACKING.harmless
        state, cornered = _auctioned(prepare(state, work, budget), work, budget, harm)
        if not 0 < violation(state) <= hopeless or budget.is_late:
            break
    return state, cornered


def _auctioned(state: SearchState, work: float, budget: Budget, harm: float) -> tuple[SearchState, bool]:
    trial = relabel(state, state.label)
    cornered = run_auction(trial, PACKING.auction * work, budget, AUCTION.overtime, harm)
    # An auction that fails has churned the shapes, so it is kept only if it got far at a bearable cost.
    got_far = violation(trial) < violation(state) - PACKING.progress
    got_far &= cost(trial) < AUCTION.ruin * cost(state)
    return trial if got_far or not violation(trial) else state, cornered


def _fitted(state: SearchState, work: float, budget: Budget) -> SearchState:
    """Fit the loads of the whole plan, and then of ever larger regions around those that are left over."""
    (size, growth, largest), work, near = PACKING.regions, PACKING.fitting * work, state
    if may_fit(state) and (state.territory["violation"] > 0).mean() > PACKING.widespread:
        near = budget.record("fit", partial(fit, work=work, budget=budget), state)
    while violation(near) and size < min(largest, 2 * len(state.territory)) and not budget.is_late:
        refit = partial(across_regions, size=size, step=_refitted, work=work, budget=budget)
        near, size = budget.record("fit", refit, near), size * growth
    return min(near, state, key=violation)


def _refitted(state: SearchState, budget: Budget) -> SearchState:
    """The region with less violation, if a beam search and a short auction find a way."""
    if not (violation(state) and may_fit(state)):
        return state
    near = fit(state, budget.work, budget)
    trial = relabel(near, near.label)
    run_auction(trial, PACKING.short * EFFORT.sweep * len(state.label), budget)
    return min(state, near, key=violation) if violation(trial) else trial


def _mended(state: SearchState, work: float, budget: Budget) -> SearchState:
    """Anneal under firm limits, and fit the loads again.

    Keeping much room counts as a violation too, which draws it out of dead ends.
    """
    brim, keeps = state.account.copy(), state.rules["keeps"][0]
    room = (brim["high"] - brim["load"]).mean(axis=0)
    is_scarce = (room == room.min()) & (not keeps)
    brim["low"] = np.maximum(brim["low"], (brim["high"] - PACKING.brim * room) * is_scarce)
    schedule = KEEP if keeps else MEND
    anneal = partial(anneal_in_regions, schedule=schedule, work=PACKING.annealing * work, budget=budget)
    state = with_limits(budget.record("firm", anneal, with_limits(state, brim)), state.account)
    return state if state.rules["equal"][0] else _fitted(state, work, budget)
