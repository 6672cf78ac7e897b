"""Reaching a valid plan, and then one with fewer territories."""

import math

import numpy as np

from geockm.core.board import slack, violation
from geockm.core.budget import Budget
from geockm.core.crew import Crew
from geockm.core.kernels.state import Board
from geockm.core.problem import Ints
from geockm.core.regions import across_regions
from geockm.core.settling import FIRM, cool, squeeze
from geockm.core.surgery import dissolve, may_dissolve, split


def repair(board: Board, crew: Crew, most: int, budget: Budget) -> Board | None:
    """Make the plan valid with up to `most` territories. Beyond that it moves them, while the budget lasts."""
    attempt = 0
    while not squeeze(board, budget.work / 4 / (1 + attempt), budget):
        attempt += 1
        faulty = np.flatnonzero((board.territory["violation"] > 0) & (board.territory["count"] > 1))
        haste = 1 if budget.is_late else min(1, max(0, attempt - 4) / 20)
        wanted = max(math.ceil(violation(board) * 0.7), math.ceil(haste * len(faulty)))
        worst = faulty[np.argsort(-board.territory["violation"][faulty])[:wanted]]
        if len(board.territory) < most and len(worst):
            board = grow(board, crew, worst[: most - len(board.territory)], budget)
        elif budget.used >= 1:
            return None
        else:
            board = _relocate(board, crew, worst[:1], budget)
        board = cool(board, FIRM, 30, budget)
    return board


def grow(board: Board, crew: Crew, which: Ints, budget: Budget) -> Board:
    """Split these territories, as far as the crew goes."""
    names = crew.hire(len(which), board.territory["name"])
    return split(board, which[: len(names)], *crew.rows(names), budget.rng)


def _relocate(board: Board, crew: Crew, crowded: Ints, budget: Budget) -> Board:
    """Move a light territory to a crowded one."""
    if not len(crowded):
        crowded = np.argsort(-board.account["load"][:, 0] * (board.territory["count"] > 1))[:1]
    area = board.territory["head"][crowded]
    smaller = dissolve(board, lightest(board, 1, budget, but=crowded))
    if len(smaller.territory) == len(board.territory) or smaller.territory["count"][smaller.label[area]] < 2:
        return board
    return grow(smaller, crew, smaller.label[area], budget)


def lightest(board: Board, count: int, budget: Budget, but: Ints | None = None) -> Ints:
    """Up to `count` territories that could go, by chance but mostly with little capacity and load."""
    may = may_dissolve(board)
    if but is not None:
        may[but] = False
    high, load = board.account["high"].sum(axis=1), board.account["load"].sum(axis=1)
    key = 10 * high + load + 0.1 * budget.rng.gumbel(size=len(load))
    return np.flatnonzero(may)[np.argsort(key[may])[:count]].astype(np.int32)


def shrink(board: Board, goal: int, until: float, budget: Budget) -> Board:
    """Dissolve territories of a valid plan, down to `goal`, until this share of the budget is used."""
    size = 12.0
    while (surplus := len(board.territory) - goal) > 0 and budget.used < until:
        before = len(board.territory)
        # A region needs a few territories' worth of room. Near the goal that is the whole board.
        size = max(size, 3 * before / min(surplus, max(slack(board), 1e-9)))
        board = across_regions(board, size, _drop_one, budget.work * until / 12, budget)
        if before - len(board.territory) < 0.2 * before / size:
            size *= 1.5
    return board


def _drop_one(board: Board, budget: Budget) -> Board:
    """The plan with one territory fewer, if a valid one is found."""
    smaller = dissolve(board, lightest(board, 1, budget))
    budget.spend(2e4 + 20 * len(board.label))
    if len(smaller.territory) == len(board.territory) or slack(smaller) < 0:
        return board
    smaller = cool(smaller, FIRM, min(100, budget.work / 40 / len(board.label)), budget)
    return smaller if squeeze(smaller, budget.work, budget) else board
