"""Making a valid plan more compact, region by region, without ever leaving it invalid."""

from functools import partial
from typing import NamedTuple

import numpy as np

from geockm.core.board import cost, relabel
from geockm.core.budget import Budget
from geockm.core.kernels.annealing import Schedule
from geockm.core.kernels.state import Board
from geockm.core.regions import across_regions
from geockm.core.settling import FINISH, FIRM, SHAPE, WORK_PER_SWEEP, cool, shape, squeeze
from geockm.core.surgery import dissolve, may_dissolve, split


class Recipe(NamedTuple):
    """One way of redrawing a region."""

    territories: float
    schedules: tuple[Schedule, ...]
    sweeps: int
    relocates: bool = False


RECIPES = [
    Recipe(40, (FIRM,), 200),
    Recipe(12, (SHAPE, FIRM), 200),
    Recipe(12, (SHAPE, FIRM), 200, relocates=True),
    Recipe(40, (SHAPE, FIRM), 400),
]
LOG = []


def finish(board: Board, sweeps: float, budget: Budget) -> Board:
    """Improve a valid plan by moves that keep it valid."""
    price = board.account["price"].copy()
    board.account["price"] = 0
    board = cool(board, FINISH, sweeps, budget)
    board.account["price"] = price
    return board


def polish(board: Board, budget: Budget) -> Board:
    """Spend the rest of the budget on the recipes, favouring those that have lately gained most for their work."""
    yields = np.full(len(RECIPES), np.inf)
    while budget.used < 1 and len(board.territory) > 1 and cost(board) > 0:
        untried = np.isinf(yields)
        odds = untried if untried.any() else yields + 0.1 * yields.max() + 1e-300
        choice = budget.rng.choice(len(RECIPES), p=odds / odds.sum())
        recipe, before, spent = RECIPES[choice], cost(board), budget.spent
        work = min(
            recipe.sweeps
            * WORK_PER_SWEEP
            * len(board.label)
            * (2 if len(board.territory) < 1.5 * recipe.territories else 1),
            budget.work / 6,
        )
        board = across_regions(board, recipe.territories, partial(_redraw, recipe), work, budget)
        gain = max(before - cost(board), 0) / (budget.spent - spent)
        LOG.append((choice, 1 - cost(board) / before, budget.spent - spent))
        yields[choice] = gain if untried[choice] else (yields[choice] + gain) / 2
    return board


def _redraw(recipe: Recipe, board: Board, budget: Budget) -> Board:
    """The region redrawn, if that leaves it valid and cheaper."""
    trial = _relocate(board, budget) if recipe.relocates else relabel(board, board.label)
    sweeps = budget.work / WORK_PER_SWEEP / len(board.label)
    trial = shape(trial, recipe.schedules, sweeps * 0.85, budget)
    budget.spend(2e4)
    if cost(trial) < 1.03 * cost(board) and squeeze(trial, budget.work / 2, budget):
        trial = finish(trial, min(sweeps * 0.15, 30), budget)
        if cost(trial) < cost(board):
            return trial
    return board


def _relocate(board: Board, budget: Budget) -> Board:
    """Move a territory from where it saves little distance to where it may save much."""
    worth = np.log(board.territory["cost"] + 1e-300)
    luck = 0.5 * budget.rng.gumbel(size=(2, len(worth)))
    leaving = np.argmax(np.where(may_dissolve(board), luck[0] - worth, -np.inf), keepdims=True)
    smaller = dissolve(board, leaving) if may_dissolve(board).any() else board
    if len(smaller.territory) == len(board.territory):
        return relabel(board, board.label)
    appeal = np.where(smaller.territory["count"] > 1, np.delete(luck[1] + worth, leaving), -np.inf)
    crowded = np.argmax(appeal, keepdims=True)
    return split(smaller, crowded, board.territory[leaving], board.account[leaving], budget.rng)
