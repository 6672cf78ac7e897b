"""Making a plan cheaper by redrawing it region by region, and keeping what comes out better."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels.metropolis import Schedule
from geockm.core.kernels.state import SearchState
from geockm.core.search.annealing import anneal_multilevel, quench, run_auction
from geockm.core.search.budget import Budget
from geockm.core.search.coarsening import sweep_work
from geockm.core.search.fitting import fit, may_fit
from geockm.core.search.parameters import DRAFT, DRAFTING, KEEP, MEND, POLISHING
from geockm.core.search.regions import across_regions
from geockm.core.search.split_merge import recut, relocate_one
from geockm.core.search.states import AreaGraph, build_state, cost, relabel


class Recipe(NamedTuple):
    """One way of redrawing regions of so many territories: any `kick`, any annealing, and a new fit."""

    name: str
    territories: int
    sweeps: int
    schedule: Schedule | None
    kick: Callable[[SearchState, np.random.Generator], SearchState] | None = None


_RECIPES = (
    Recipe("refit", 15, 40, None),
    Recipe("relocate", 9, 40, DRAFT, relocate_one),
    Recipe("recut", 5, 30, DRAFT, recut),
    Recipe("melt", 14, 50, DRAFT),
    Recipe("mend", 10, 50, MEND),
)
_KEEPING_RECIPES = (
    Recipe("keep 40", 40, 300, KEEP),
    Recipe("keep 12", 12, 200, KEEP),
    Recipe("keep 6", 6, 150, KEEP),
)


def polish(state: SearchState, budget: Budget) -> SearchState:
    """Make a valid plan cheaper in passes while they pay, favouring the recipes that lately gained most."""
    sweep = sweep_work(len(state.label), len(state.territory))
    work = min(POLISHING.opening[0] * sweep, POLISHING.opening[1] * budget.work)
    size = DRAFTING.region * len(state.territory) / len(state.label)
    opening = partial(across_regions, size=size, step=_quenched, work=work, budget=budget)
    state = budget.record("quench", opening, state)
    offered = _KEEPING_RECIPES if state.rules["keeps"][0] else _RECIPES
    recipes = [recipe for recipe in offered if recipe.schedule or not state.rules["equal"][0]]
    # With few territories a pass is few tries, so it takes more passes to show that none pays.
    memory = max(POLISHING.memory[0], POLISHING.memory[1] // len(state.territory))
    yields, recent = np.full(len(recipes), np.inf), [np.inf] * memory
    while budget.used < 1 and len(state.territory) > 1 and (before := cost(state)) > 0:
        promise = np.mean(recent[-memory:]) * budget.meter.work
        if budget.meter.period is None and promise < POLISHING.enough * before:
            break
        untried = np.isinf(yields)
        odds = yields + POLISHING.curiosity * yields.max() + 1e-300
        choice = untried.argmax() if untried.any() else budget.rng.choice(len(recipes), p=odds / odds.sum())
        recipe, spent = recipes[choice], budget.spent
        work = min(recipe.sweeps * sweep, budget.work / POLISHING.passes)
        if work > 2 * (1 - budget.used) * budget.work:
            break
        step = partial(
            across_regions, size=recipe.territories, step=partial(_redraw, recipe), work=work, budget=budget
        )
        state = budget.record(recipe.name, step, state)
        recent.append(max(before - cost(state), 0) / max(budget.spent - spent, 1))
        yields[choice] = recent[-1] if untried[choice] else (yields[choice] + recent[-1]) / 2
    return state


def _quenched(state: SearchState, budget: Budget) -> SearchState:
    return quench(state, budget.work, budget)


def _redraw(recipe: Recipe, state: SearchState, budget: Budget) -> SearchState:
    """The region redrawn, wherever that leaves it valid and cheaper."""
    trial, annealing = recipe.kick(state, budget.rng) if recipe.kick else relabel(state, state.label), 0.0
    if recipe.schedule:
        annealing = POLISHING.annealing * budget.work
        trial = anneal_multilevel(trial, recipe.schedule, annealing, budget)
    if may_fit(trial):
        trial = fit(trial, budget.work - annealing, budget)
    run_auction(trial, POLISHING.auction * budget.work, budget)
    if trial.rules["equal"][0]:
        trial = quench(trial, POLISHING.quench * budget.work, budget)
    return _best_of_both(state, trial)


def _best_of_both(old: SearchState, new: SearchState) -> SearchState:
    """Take from `new` each group of territories that traded only with each other, is valid and cheaper."""
    moved = old.label != new.label
    group = graph.components(np.c_[old.label[moved], new.label[moved]], len(old.territory))
    gain = np.bincount(group, old.territory["cost"] - new.territory["cost"])
    taken = ((gain > 0) & (np.bincount(group, new.territory["violation"]) == 0))[group]
    if not taken[old.label[moved]].any():
        return old
    label = np.where(taken[old.label], new.label, old.label)
    account = np.where(taken[:, None], new.account, old.account)
    return build_state(AreaGraph.of(old), label, old.territory, account)
