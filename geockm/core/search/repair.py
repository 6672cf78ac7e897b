"""Reaching a valid plan, and then one with fewer territories."""

import itertools
import math

import numpy as np

from geockm.core.kernels.state import Board
from geockm.core.problem import Ints
from geockm.core.search.annealing import PACK, SWEEP, cool, squeeze
from geockm.core.search.budget import Budget
from geockm.core.search.load_limits import Crew
from geockm.core.search.regions import across_regions
from geockm.core.search.split_merge import dissolve, may_dissolve, relocate, rematch, split
from geockm.core.search.states import relabel, slack, violation


def repair(board: Board, crew: Crew, most: int, budget: Budget, bearable: float = 0) -> Board | None:
    """Bring the violation down to `bearable`, adding territories where it sticks.

    Once there are `most`, territories are moved there instead, for as long as the budget lasts.
    """
    for attempt in itertools.count():
        full = len(board.territory) >= most
        board, cornered = pack(board, budget.work * (0.5 if full else 0.4 / (1 + attempt)), budget)
        if violation(board) <= bearable:
            return board
        faulty = np.flatnonzero((board.territory["violation"] > 0) & (board.territory["count"] > 1))
        # Splitting more and more at once is what makes this end: single areas are always valid.
        haste = 1 if budget.is_late else min(1, max(0, attempt - 6) / 20)
        wanted = max(math.ceil(0.6 * violation(board)), math.ceil(haste * len(faulty)))
        worst = faulty[np.argsort(-board.territory["violation"][faulty])[:wanted]]
        if not full and len(worst):
            board = _grow(board, crew, worst[: most - len(board.territory)], budget)
        elif budget.used >= 1:
            break
        elif cornered:
            crowded = worst[:1] if len(worst) else _heaviest(board)[:1]
            leaving = _lightest(board, 1, budget, but=crowded)
            if len(leaving) == len(crowded) == 1:
                board = relocate(board, leaving, crowded, budget.rng)
        if crew.has_roster and not board.rules["toll"][0]:
            board = rematch(board)
    return None


def pack(board: Board, work: float, budget: Budget) -> tuple[Board, bool]:
    """Try to make the plan valid with the territories that it has.

    Also returns whether the bidding ended: what violation is left then is cornered, not just slow to go.
    """
    for share, patient in ((0.15, False), (0.35, True)):
        if patient:
            board = cool(board, PACK, 0.5 * work, budget)
        trial = relabel(board, board.label)
        if cornered := squeeze(trial, share * work, budget, overtime=8):
            return trial, cornered
        # An auction that runs out of work has churned the shapes, so it is kept only if it got far.
        if violation(trial) < violation(board) - 0.1:
            board = trial
        if violation(board) > 2:
            break
    return board, False


def resize(board: Board, crew: Crew, count: int, budget: Budget) -> Board:
    """Dissolve light territories, or split heavy ones, until there are so many."""
    while (missing := count - len(board.territory)) != 0:
        before = len(board.territory)
        if missing > 0:
            board = _grow(board, crew, _heaviest(board)[:missing], budget)
        else:
            board = dissolve(board, _lightest(board, -(missing // 2), budget))
        if len(board.territory) == before:  # they were all that their blocks had
            board = dissolve(board, _lightest(board, 1, budget))
    return board


def shrink(board: Board, goal: int, until: float, budget: Budget) -> Board:
    """Dissolve territories of a valid plan, down to `goal`, until this share of the budget is used."""
    size = 10.0
    while (surplus := len(board.territory) - goal) > 0 and budget.used < until:
        before = len(board.territory)
        # A region needs a few territories' worth of room. Near the goal that is the whole board.
        size = max(size, 3 * before / min(surplus, max(slack(board), 1e-9)))
        board = across_regions(board, size, _drop_one, budget.work / 12, budget)
        if before - len(board.territory) < 0.2 * before / size:
            size *= 1.5
    return board


def _drop_one(board: Board, budget: Budget) -> Board:
    """The plan with one territory fewer, if a valid one is found."""
    smaller = dissolve(board, _lightest(board, 1, budget))
    budget.spend(SWEEP * len(board.label))
    if len(smaller.territory) == len(board.territory) or slack(smaller) < 0:
        return board
    smaller, _ = pack(smaller, budget.work, budget)
    return board if violation(smaller) else smaller


def _grow(board: Board, crew: Crew, which: Ints, budget: Budget) -> Board:
    return split(board, which, *crew.rows(crew.hire(len(which), board.territory["name"])), budget.rng)


def _heaviest(board: Board) -> Ints:
    """The territories that can be split, fullest first."""
    order = np.argsort(-(board.account["load"] / board.account["high"]).max(axis=1)).astype(np.int32)
    return np.asarray(order[board.territory["count"][order] > 1])


def _lightest(board: Board, count: int, budget: Budget, but: Ints | None = None) -> Ints:
    """Up to `count` territories that could go: by chance, but mostly those with little capacity and load."""
    may = may_dissolve(board)
    if but is not None:
        may[but] = False
    high, load = board.account["high"].sum(axis=1), board.account["load"].sum(axis=1)
    key = 10 * high + load - 0.1 * budget.rng.gumbel(size=len(load))
    return np.flatnonzero(may)[np.argsort(key[may])[:count]].astype(np.int32)
