"""Making a valid plan cheaper, region by region, without ever leaving it invalid."""

from functools import partial
from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels.metropolis import Schedule
from geockm.core.kernels.state import SearchState
from geockm.core.search.annealing import anneal_multilevel, quench, run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.parameters import (
    COARSENING,
    DRAFT,
    EFFORT,
    KEEP,
    MEND,
    PACK,
)
from geockm.core.search.regions import across_regions
from geockm.core.search.split_merge import may_dissolve, relocate
from geockm.core.search.states import AreaGraph, build_state, cost, relabel


class Recipe(NamedTuple):
    """One way of redrawing regions."""

    name: str
    territories: int
    sweeps: int
    schedule: Schedule
    relocates: bool = False


_RECIPES = (
    Recipe("relocate", 12, 100, DRAFT, relocates=True),
    Recipe("melt", 8, 100, DRAFT.heated(1.4)),
    Recipe("drift", 100, 300, DRAFT.heated(0.6)),
    Recipe("redraft", 30, 600, DRAFT),
    Recipe("mend", 10, 100, MEND),
    Recipe("repack", 16, 250, PACK.heated(0.8)),
)
_REPLAN_RECIPES = (
    Recipe("keep 40", 40, 300, KEEP),
    Recipe("keep 12", 12, 200, KEEP),
    Recipe("keep 6", 6, 150, KEEP),
    Recipe("mend", 10, 100, MEND),
)


def polish(state: SearchState, budget: Budget) -> SearchState:
    """Spend the rest of the budget on the recipes, favouring those that lately gained most for their work."""
    # Large territories are mostly redrawn on a coarser level, so their sweeps cost less for each area.
    sweep = EFFORT.sweep * min(
        len(state.label), COARSENING.grain * len(state.territory) + len(state.label) / 10
    )
    state = budget.record(
        "quench", partial(quench, work=min(30 * sweep, budget.work / 20), budget=budget), state
    )
    recipes = _REPLAN_RECIPES if state.rules["replan"][0] else _RECIPES
    yields = np.full(len(recipes), np.inf)
    while budget.used < 1 and len(state.territory) > 1 and cost(state) > 0:
        untried = np.isinf(yields)
        odds = yields + 0.03 * yields.max() + 1e-300
        choice = untried.argmax() if untried.any() else budget.rng.choice(len(recipes), p=odds / odds.sum())
        recipe, before, spent = recipes[choice], cost(state), budget.spent
        work = min(recipe.sweeps * sweep, budget.work / 5)
        step = partial(
            across_regions, size=recipe.territories, step=partial(_redraw, recipe), work=work, budget=budget
        )
        state = budget.record(recipe.name, step, state)
        gain = max(before - cost(state), 0) / (budget.spent - spent)
        yields[choice] = gain if untried[choice] else (yields[choice] + gain) / 2
    return state


def _redraw(recipe: Recipe, state: SearchState, budget: Budget) -> SearchState:
    """The region redrawn, wherever that leaves it valid and cheaper."""
    trial = _relocated(state, budget) if recipe.relocates else relabel(state, state.label)
    trial = anneal_multilevel(trial, recipe.schedule, budget.work * 0.9, budget)
    run_auction(trial, budget.work / 2, budget)
    return _best_of_both(state, quench(trial, budget.work * 0.1, budget))


def _relocated(state: SearchState, budget: Budget) -> SearchState:
    """Move a territory from where it saves little distance to where it may save much."""
    worth = np.log(state.territory["cost"] + 1e-300)
    luck = 0.5 * budget.rng.gumbel(size=(2, len(worth)))
    may = may_dissolve(state)
    if not may.any():
        return relabel(state, state.label)
    leaving = np.argmax(np.where(may, luck[0] - worth, -np.inf), keepdims=True)
    worth[leaving] = -np.inf
    return relocate(state, leaving, np.argmax(luck[1] + worth, keepdims=True), budget.rng)


def _best_of_both(old: SearchState, new: SearchState) -> SearchState:
    """Take from `new` each group of territories that traded only with each other, and came out better."""
    moved = old.label != new.label
    group = graph.components(np.c_[old.label[moved], new.label[moved]], len(old.territory))
    gain = np.bincount(group, old.territory["cost"] - new.territory["cost"])
    taken = ((gain > 0) & (np.bincount(group, new.territory["violation"]) == 0))[group]
    if not taken[old.label[moved]].any():
        return old
    label = np.where(taken[old.label], new.label, old.label)
    return build_state(
        AreaGraph.of(old), label, old.territory, np.where(taken[:, None], new.account, old.account)
    )
