"""Even loads, as a band around the mean that gives way wherever the ground demands it."""

import numpy as np

from geockm.core.kernels.state import Records, SearchState
from geockm.core.problem import Ints
from geockm.core.search.annealing import anneal_multilevel, run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.parameters import KEEP, MEND, OBJECTIVE
from geockm.core.search.states import cost, violation, with_limits


def banded(state: SearchState, block: Ints) -> SearchState:
    """The state with the fullest demand held close to the mean share of capacity, or to that of its block."""
    account = state.account.copy()
    fullest = (account["load"].sum(axis=0) / account["high"].sum(axis=0)).argmax()
    band, demand = account[:, fullest], state.demand[:, fullest]
    load, high = band["load"], band["high"].copy()
    own = np.empty(len(account), np.int32)
    own[state.label] = block
    mean = high * load.sum() / high.sum()
    local = high * (np.bincount(own, load)[own] / np.bincount(own, high)[own])
    # Loads come in steps no finer than the lightest area.
    leeway = np.maximum(OBJECTIVE.spread / 3 * local, 0.999 * demand.min(where=demand > 0, initial=np.inf))
    band["low"] = np.maximum(band["low"], np.minimum((1 - OBJECTIVE.spread) * mean, local - leeway))
    band["high"] = np.minimum(high, np.maximum((1 + OBJECTIVE.spread) * mean, local + leeway))
    if state.rules["replan"][0]:
        # A territory that was light before is no reason to move areas.
        is_old = np.isin(state.territory["name"], state.area["home"]) & (state.territory["name"] >= 0)
        at_home = np.bincount(state.area["home"] + 1, demand)[
            np.where(is_old, state.territory["name"] + 1, 0)
        ]
        band["low"] = np.maximum(
            state.account["low"][:, fullest], np.minimum(band["low"], np.where(is_old, at_home, np.inf))
        )
    return with_limits(state, account)


def even_out(state: SearchState, block: Ints, budget: Budget) -> SearchState:
    """A valid plan with its loads brought into the band, and limits that keep them from leaving it again."""
    trial = banded(state, block)
    if violation(trial) and not budget.is_late:
        if violation(trial) > OBJECTIVE.spread * len(state.territory) / 20:
            trial = anneal_multilevel(
                trial, KEEP if state.rules["keeps"][0] else MEND, budget.work / 2, budget
            )
        for _ in range(3):
            run_auction(trial, budget.work / 6, budget)
            trial = with_limits(trial, _widened(trial.account, state.account))
    if violation(trial) or cost(trial) > (1 + OBJECTIVE.price_of_evenness) * cost(state):
        return hold(state, block)
    return trial


def hold(state: SearchState, block: Ints) -> SearchState:
    """The same plan, with limits that keep its loads from straying further from the band."""
    return with_limits(state, _widened(banded(state, block).account, state.account))


def _widened(band: Records, limits: Records) -> Records:
    """The band, widened to hold each load as far as the true limits allow."""
    band = band.copy()
    band["low"] = np.clip(band["load"] * (1 - 1e-12), limits["low"], band["low"])
    band["high"] = np.clip(band["load"] * (1 + 1e-12), band["high"], limits["high"])
    return band
