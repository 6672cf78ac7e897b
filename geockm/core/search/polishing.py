"""Making a plan cheaper by redrawing it region by region, and keeping what comes out better."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels.metropolis import Schedule
from geockm.core.kernels.state import SearchState
from geockm.core.search.annealing import anneal_multilevel, quench, run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.parameters import COARSENING, DRAFT, DRAFTING, EFFORT, KEEP, MEND, PACK
from geockm.core.search.regions import across_regions
from geockm.core.search.split_merge import recut, relocate_one
from geockm.core.search.states import AreaGraph, build_state, cost, relabel


class Recipe(NamedTuple):
    """One way of redrawing regions of so many territories: a `kick`, if any, and then an annealing."""

    name: str
    territories: int
    sweeps: int
    schedule: Schedule
    kick: Callable[[SearchState, np.random.Generator], SearchState] | None = None


_DRAFT_RECIPES = (
    Recipe("relocate in draft", 11, 80, DRAFT, relocate_one),
    Recipe("recut in draft", 5, 50, DRAFT, recut),
)
_RECIPES = (
    Recipe("relocate", 9, 70, DRAFT, relocate_one),
    Recipe("recut", 5, 50, DRAFT, recut),
    Recipe("melt", 14, 80, DRAFT),
    Recipe("mend", 10, 50, MEND),
    Recipe("repack", 6, 100, PACK),
)
_KEEPING_RECIPES = (
    Recipe("keep 40", 40, 300, KEEP),
    Recipe("keep 12", 12, 200, KEEP),
    Recipe("keep 6", 6, 150, KEEP),
)

_CURIOSITY = 0.03
"""A recipe that has gained nothing lately is still tried, as if it had this share of the best one's yield."""


def reshape(state: SearchState, budget: Budget) -> SearchState:
    """Improve the layout of a draft, which is far cheaper before its loads have to fit exactly."""
    return _by_recipes(state, _DRAFT_RECIPES, _redraft, budget)


def polish(state: SearchState, budget: Budget) -> SearchState:
    """Make a valid plan cheaper with the rest of the budget, without ever leaving it invalid."""
    work = min(40 * sweep_work(state), budget.work / 20)
    state = budget.record("quench", partial(quench, work=work, budget=budget), state)
    return _by_recipes(state, _KEEPING_RECIPES if state.rules["keeps"][0] else _RECIPES, _redraw, budget)


def sweep_work(state: SearchState) -> float:
    """The work of a sweep. Large territories are mostly redrawn on a coarser level, for less."""
    areas = len(state.label)
    return EFFORT.sweep * min(areas, COARSENING.grain * len(state.territory) + areas / 10)


def _by_recipes(
    state: SearchState,
    recipes: Sequence[Recipe],
    redraw: Callable[[Recipe, SearchState, Budget], SearchState],
    budget: Budget,
) -> SearchState:
    """Make passes while they pay, favouring the recipes that lately gained most for their work."""
    # With few territories a pass is few tries, so it takes more passes to show that none pays.
    memory = max(EFFORT.memory[0], EFFORT.memory[1] // len(state.territory))
    yields, recent = np.full(len(recipes), np.inf), [np.inf] * memory
    enough = EFFORT.enough[bool(state.rules["border_heat"][0])]
    while budget.used < 1 and len(state.territory) > 1 and (before := cost(state)) > 0:
        if budget.meter.period is None and np.mean(recent[-memory:]) * budget.meter.work < enough * before:
            break
        untried = np.isinf(yields)
        odds = yields + _CURIOSITY * yields.max() + 1e-300
        choice = untried.argmax() if untried.any() else budget.rng.choice(len(recipes), p=odds / odds.sum())
        recipe, spent = recipes[choice], budget.spent
        work = min(recipe.sweeps * sweep_work(state), budget.work / 4)
        step = partial(
            across_regions, size=recipe.territories, step=partial(redraw, recipe), work=work, budget=budget
        )
        state = budget.record(recipe.name, step, state)
        recent.append(max(before - cost(state), 0) / max(budget.spent - spent, 1))
        yields[choice] = recent[-1] if untried[choice] else (yields[choice] + recent[-1]) / 2
    return state


def _annealed(recipe: Recipe, state: SearchState, work: float, budget: Budget) -> SearchState:
    trial = recipe.kick(state, budget.rng) if recipe.kick else relabel(state, state.label)
    return anneal_multilevel(trial, recipe.schedule, work, budget)


def _redraft(recipe: Recipe, state: SearchState, budget: Budget) -> SearchState:
    """The region redrawn, wherever that saves more than it adds in violation."""
    weight = DRAFTING.tolerance * (state.territory["scale"] * state.territory["count"]).mean()
    return _best_of_both(state, _annealed(recipe, state, budget.work, budget), weight)


def _redraw(recipe: Recipe, state: SearchState, budget: Budget) -> SearchState:
    """The region redrawn, wherever that leaves it valid and cheaper."""
    trial = _annealed(recipe, state, budget.work * 0.85, budget)
    run_auction(trial, budget.work, budget)
    return _best_of_both(state, quench(trial, budget.work * 0.15, budget), weight=1e100)


def _best_of_both(old: SearchState, new: SearchState, weight: float) -> SearchState:
    """Take from `new` each group of territories that traded only with each other, and came out better."""
    moved = old.label != new.label
    group = graph.components(np.c_[old.label[moved], new.label[moved]], len(old.territory))
    gain = np.bincount(group, old.territory["cost"] - new.territory["cost"])
    taken = (gain > weight * np.bincount(group, new.territory["violation"] - old.territory["violation"]))[
        group
    ]
    if not taken[old.label[moved]].any():
        return old
    label = np.where(taken[old.label], new.label, old.label)
    account = np.where(taken[:, None], new.account, old.account)
    return build_state(AreaGraph.of(old), label, old.territory, account)
