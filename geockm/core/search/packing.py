"""Making a nearly valid plan valid, with the territories that it has."""

from functools import partial

import numpy as np

from geockm.core.kernels.state import SearchState
from geockm.core.search.annealing import anneal_in_regions, run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.fitting import fit, may_fit
from geockm.core.search.parameters import AUCTION, EFFORT, KEEP, MEND, PACKING
from geockm.core.search.regions import across_regions
from geockm.core.search.states import cost, relabel, slack, violation, with_limits


def pack(state: SearchState, work: float, budget: Budget) -> tuple[SearchState, bool]:
    """Fit the loads and auction what is left. If that fails or spoils the shapes, anneal firmly and repeat.

    Also returns whether the bidding ended: what violation is left then is cornered, not just slow to go.
    """
    annealing = PACKING.annealing * work
    may_mend = slack(state) >= 0 and annealing >= PACKING.sweeps * EFFORT.sweep * len(state.label)
    trial, cornered = _packed(state, work, budget, PACKING.harmless if may_mend else np.inf)
    is_hopeless = violation(trial) > np.dot(PACKING.hopeless, (1, len(state.territory)))
    if violation(trial) and may_mend and not (is_hopeless or budget.is_late):
        state = budget.record("firm", partial(_mended, work=annealing, budget=budget), state)
        trial, cornered = _packed(state, work, budget, np.inf)
    return trial, cornered


def _packed(state: SearchState, work: float, budget: Budget, harm: float) -> tuple[SearchState, bool]:
    if violation(state) and slack(state) >= 0 and not (state.rules["equal"][0] or budget.is_late):
        near = budget.record("fit", partial(_fitted, work=PACKING.fitting * work, budget=budget), state)
        state = min(near, state, key=violation)
    trial = relabel(state, state.label)
    cornered = run_auction(trial, PACKING.auction * work, budget, AUCTION.overtime, harm)
    # An auction that fails has churned the shapes, so it is kept only if it got far at a bearable cost.
    got_far = violation(trial) < violation(state) - PACKING.progress and cost(trial) < AUCTION.ruin * cost(
        state
    )
    return trial if got_far or not violation(trial) else state, cornered


def _fitted(state: SearchState, work: float, budget: Budget) -> SearchState:
    """Fit the loads of the whole plan, and then of ever larger regions around those that are left over."""
    size, growth, largest = PACKING.regions
    state = fit(state, work, budget) if may_fit(state) else state
    while violation(state) and size < min(largest, 2 * len(state.territory)) and not budget.is_late:
        state, size = across_regions(state, size, _refitted, work, budget), size * growth
    return state


def _refitted(state: SearchState, budget: Budget) -> SearchState:
    """The region with less violation, if a beam search and a short auction find a way."""
    if not (violation(state) and may_fit(state)):
        return state
    near = fit(state, budget.work, budget)
    trial = relabel(near, near.label)
    run_auction(trial, PACKING.short * EFFORT.sweep * len(state.label), budget)
    return min(state, near, key=violation) if violation(trial) else trial


def _mended(state: SearchState, work: float, budget: Budget) -> SearchState:
    """Anneal under firm limits. Keeping much room is a violation too, which draws it out of dead ends."""
    if state.rules["keeps"][0]:
        return anneal_in_regions(state, KEEP, work, budget)
    brim = state.account.copy()
    room = (brim["high"] - brim["load"]).mean(axis=0)
    brim["low"] = np.maximum(brim["low"], (brim["high"] - PACKING.brim * room) * (room == room.min()))
    return with_limits(anneal_in_regions(with_limits(state, brim), MEND, work, budget), state.account)
