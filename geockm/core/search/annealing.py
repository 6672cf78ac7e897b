"""Letting a plan settle: annealing from coarse to fine, and the auction that ends its violations."""

from functools import partial

import numpy as np

from geockm.core.kernels.auction import Bidding, auction
from geockm.core.kernels.costs import measure_all
from geockm.core.kernels.metropolis import Schedule, sweep_borders
from geockm.core.kernels.state import SMALL, SearchState
from geockm.core.problem import Ints
from geockm.core.search.budget import Budget
from geockm.core.search.coarsening import coarsened
from geockm.core.search.parameters import (
    AUCTION,
    COARSENING,
    DRAFT,
    DRAFTING,
    EFFORT,
    EQUAL_DRAFT,
    QUENCH,
    REFINE,
)
from geockm.core.search.regions import across_regions
from geockm.core.search.states import AreaGraph, build_state, cost, relabel, slack, violation

_SAMPLE = 2000
"""So many areas show in what steps the demands come."""


def anneal(state: SearchState, schedule: Schedule, work: float, budget: Budget) -> Ints:
    """Anneal the state in place. Returns the labels of the cheapest valid plan met, or else of the last."""
    best, record = state.label.copy(), np.inf if violation(state) else cost(state)
    _begin(state, budget)
    whole = int(work) + 1
    while (done := _done(state)) < whole and not budget.is_late:
        record = sweep_borders(state, schedule, whole, min(whole, done + EFFORT.per_call), best, record)
        budget.spend(_done(state) - done + EFFORT.overhead)
    return best if np.isfinite(record) else state.label


def anneal_in_regions(state: SearchState, schedule: Schedule, work: float, budget: Budget) -> SearchState:
    """Anneal the state, in regions side by side if no other task shares the threads.

    The regions are cut anew for each epoch of the schedule, so that load and prices pass between them.
    """
    count = max(2, round(len(state.label) / DRAFTING.region))
    epochs = min(
        DRAFTING.epochs, int(work / max(count * EFFORT.per_region, 20 * EFFORT.sweep * len(state.label)))
    )
    if not budget.is_alone or len(state.territory) < DRAFTING.territories * count or epochs < 2:
        return relabel(state, anneal(state, schedule, work, budget))

    def step(part: Schedule, region: SearchState, share: Budget) -> SearchState:
        anneal(region, part, share.work, share)
        return region

    for epoch in range(epochs):
        if not budget.is_late:
            part = partial(step, schedule.part(epoch / epochs, (epoch + 1) / epochs))
            state = across_regions(state, len(state.territory) / count, part, work / epochs, budget)
    return state


def anneal_multilevel(state: SearchState, schedule: Schedule, work: float, budget: Budget) -> SearchState:
    """Anneal the state, first with its areas merged if its territories are large."""
    if not budget.is_late and (level := coarsened(state)):
        coarse, parent = level
        budget.spend(6 * EFFORT.sweep * len(parent))
        coarse = anneal_multilevel(coarse, schedule, COARSENING.coarse_share * work, budget)
        state = build_state(AreaGraph.of(state), coarse.label[parent], coarse.territory, coarse.account)
        schedule, work = REFINE, (1 - COARSENING.coarse_share) * work
    elif schedule is DRAFT and state.rules["equal"][0] and not state.rules["connected"][0]:
        # A small territory cannot spare an area for a while, so it needs one in return.
        schedule = EQUAL_DRAFT._replace(depth=int(len(state.label) <= SMALL * len(state.territory)))
    elif schedule is DRAFT:
        state.account["price"] = 0  # those of firmer limits would swamp it
    return anneal_in_regions(state, schedule, work, budget)


def quench(state: SearchState, work: float, budget: Budget) -> SearchState:
    """Improve a plan by moves that add no violation."""
    price = state.account["price"].copy()
    state.account["price"] = 0
    state = relabel(state, anneal(state, QUENCH, work, budget))
    state.account["price"] = price
    return state


def run_auction(
    state: SearchState, work: float, budget: Budget, overtime: float = 1, harm: float = np.inf
) -> bool:
    """Hold an auction on the state, in place. Returns whether all bidding ended before the work ran out.

    While the violation keeps falling and the shapes are not ruined, it may take `overtime` times the work.
    It is given up once it has raised the cost by the factor `harm`.
    """
    if not violation(state):
        return True
    territory, size = state.territory, len(state.label) / len(state.territory)
    unit, price = territory["unit"], np.abs(state.account["price"]).max(axis=1)
    territory["weight"] = np.minimum(territory["weight"], AUCTION.opening * unit) + price - price.min()
    ceiling = AUCTION.ceiling * max(territory["weight"].max(), unit.max())
    _begin(state, budget)
    state.rules["jump"] = AUCTION.jump * (state.demand[:, 0].mean() or 1 / size)
    measure_all(state)
    boldness, waiting, least, until = AUCTION.boldness * ease(state), 1, violation(state), work
    ruined = AUCTION.ruin * cost(state) if len(territory) > AUCTION.many else np.inf
    most = harm * cost(state) if harm < np.inf else harm
    while (
        waiting and cost(state) <= most and (done := _done(state)) < until and not (done and budget.is_late)
    ):
        growth = AUCTION.growth + boldness * min(done / work, 1)
        # Pairs offer many more differences in demand, but are slow, so single areas are tried first.
        pairs = bool(not state.rules["equal"][0] and done > (0 if size < COARSENING.grain else work))
        pause = done + int(min(work / 16, EFFORT.per_call)) + 1
        waiting = auction(state, Bidding(pause, AUCTION.step, growth, ceiling, 1 + pairs))
        budget.spend(_done(state) - done + EFFORT.overhead)
        if cost(state) > ruined:
            until = min(until, work)
        elif violation(state) < least and slack(state) >= 0:
            least, until = violation(state), min(_done(state) + 2 * work, overtime * work)
    state.rules["jump"] = 0
    measure_all(state)
    return not waiting


def _begin(state: SearchState, budget: Budget) -> None:
    state.rules["random"], state.rules["work"] = budget.rng.integers(1, 2**63), 0


def _done(state: SearchState) -> int:
    return int(state.rules["work"][0])


def ease(state: SearchState) -> float:
    """How readily the areas fit into the room that is left, from 0 to 1.

    Near 0, only patient bids find the rare fits. Near 1 the trouble is the distance to the room, which
    ever bolder bids cover. A territory of n areas offers about (n / 20)² different exchanges, and
    where demands are whole numbers, an exact fit is as likely as one within a unit.
    """
    spread = 0.0 if state.rules["equal"][0] else state.demand.std(axis=0).max()
    room, size = max(slack(state), 0) / len(state.territory), len(state.label) / len(state.territory)
    steps = np.diff(np.unique(state.demand[:_SAMPLE, 0].round(12)))
    room += steps.min() if len(steps) and slack(state) >= 0 else 0.0
    return min(1.0, room * (size / 20) ** 2 / spread) ** 2 if spread else float(slack(state) >= 0)
