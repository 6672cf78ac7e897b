"""Making a valid plan cheaper, region by region, without ever leaving it invalid."""

from functools import partial
from typing import NamedTuple

import numpy as np

from geockm.core import graph
from geockm.core.kernels.metropolis import Schedule
from geockm.core.kernels.state import Board
from geockm.core.search.annealing import DRAFT, KEEP, MEND, PACK, SWEEP, finish, shape, squeeze
from geockm.core.search.budget import Budget
from geockm.core.search.coarsening import GRAIN
from geockm.core.search.regions import across_regions
from geockm.core.search.split_merge import may_dissolve, relocate
from geockm.core.search.states import Terrain, cost, lay, relabel


class Recipe(NamedTuple):
    """One way of redrawing regions."""

    territories: int
    sweeps: int
    schedule: Schedule
    relocates: bool = False


_RECIPES = (
    Recipe(12, 100, DRAFT, relocates=True),
    Recipe(8, 100, DRAFT.heated(1.4)),
    Recipe(100, 300, DRAFT.heated(0.6)),
    Recipe(30, 600, DRAFT),
    Recipe(10, 100, MEND),
    Recipe(16, 250, PACK.heated(0.8)),
)
_REPLAN_RECIPES = (Recipe(40, 300, KEEP), Recipe(12, 200, KEEP), Recipe(6, 150, KEEP), Recipe(10, 100, MEND))


def polish(board: Board, budget: Budget) -> Board:
    """Spend the rest of the budget on the recipes, favouring those that lately gained most for their work."""
    # Large territories are mostly redrawn in clumps, so their sweeps cost less for each area.
    sweep = SWEEP * min(len(board.label), GRAIN * len(board.territory) + len(board.label) / 10)
    board = finish(board, min(30 * sweep, budget.work / 20), budget)
    recipes = _REPLAN_RECIPES if board.rules["toll"][0] else _RECIPES
    yields = np.full(len(recipes), np.inf)
    while budget.used < 1 and len(board.territory) > 1 and cost(board) > 0:
        untried = np.isinf(yields)
        odds = yields + 0.03 * yields.max() + 1e-300
        choice = untried.argmax() if untried.any() else budget.rng.choice(len(recipes), p=odds / odds.sum())
        recipe, before, spent = recipes[choice], cost(board), budget.spent
        work = min(recipe.sweeps * sweep, budget.work / 5)
        board = across_regions(board, recipe.territories, partial(_redraw, recipe), work, budget)
        gain = max(before - cost(board), 0) / (budget.spent - spent)
        yields[choice] = gain if untried[choice] else (yields[choice] + gain) / 2
    return board


def _redraw(recipe: Recipe, board: Board, budget: Budget) -> Board:
    """The region redrawn, wherever that leaves it valid and cheaper."""
    trial = _relocated(board, budget) if recipe.relocates else relabel(board, board.label)
    trial = shape(trial, recipe.schedule, budget.work * 0.9, budget)
    squeeze(trial, budget.work / 2, budget)
    return _best_of_both(board, finish(trial, budget.work * 0.1, budget))


def _relocated(board: Board, budget: Budget) -> Board:
    """Move a territory from where it saves little distance to where it may save much."""
    worth = np.log(board.territory["cost"] + 1e-300)
    luck = 0.5 * budget.rng.gumbel(size=(2, len(worth)))
    may = may_dissolve(board)
    if not may.any():
        return relabel(board, board.label)
    leaving = np.argmax(np.where(may, luck[0] - worth, -np.inf), keepdims=True)
    worth[leaving] = -np.inf
    return relocate(board, leaving, np.argmax(luck[1] + worth, keepdims=True), budget.rng)


def _best_of_both(old: Board, new: Board) -> Board:
    """Take from `new` each group of territories that traded only with each other, and came out better."""
    moved = old.label != new.label
    group = graph.components(np.c_[old.label[moved], new.label[moved]], len(old.territory))
    gain = np.bincount(group, old.territory["cost"] - new.territory["cost"])
    taken = ((gain > 0) & (np.bincount(group, new.territory["violation"]) == 0))[group]
    if not taken[old.label[moved]].any():
        return old
    label = np.where(taken[old.label], new.label, old.label)
    return lay(Terrain.of(old), label, old.territory, np.where(taken[:, None], new.account, old.account))
