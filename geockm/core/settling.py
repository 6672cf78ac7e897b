"""Letting a plan settle: annealing from coarse to fine, and the auction that ends its violations."""

from functools import cache

import numpy as np

from geockm.core.board import Terrain, cost, lay, merge, relabel, slack, violation
from geockm.core.budget import Budget
from geockm.core.clumps import GRAIN, coarsened
from geockm.core.kernels.annealing import Schedule, anneal
from geockm.core.kernels.auction import Bidding, auction
from geockm.core.kernels.state import ACCOUNT, AREA, RULES, TERRITORY, Board, tally

SWEEP = 25
"""Roughly the work of one sweep, per area."""

DRAFT = Schedule(temperature=(0.7, 0.2), firmness=(0.3, 30.0), stiffness=(10.0, 200.0), learning=(1.5, 3.5))
"""Lets borders and centres wander, and ends nearly valid."""

MEND = Schedule(temperature=(0.45, 0.2), firmness=(2.0, 40.0), stiffness=(50.0, 300.0), learning=(3.0, 5.0))
"""Carries load across a plan whose shapes are already good."""

PACK = Schedule((0.8, 0.55), firmness=(5.0, 75.0), stiffness=(100.0, 500.0), learning=(3.0, 4.0), partners=7)
"""Stays warm under a hard penalty, to fill territories to the brim with unequal areas."""

KEEP = Schedule((0.27, 0.18), firmness=(0.6, 6.0), stiffness=(15.0, 70.0), learning=(0.2, 0.5), partners=14)
"""For a replan, where the cost of a move is mostly its toll."""

_REFINE = Schedule((0.3, 0.05), firmness=(0.5, 4.0), stiffness=(15.0, 60.0), learning=(1.5, 0.4), partners=1)
"""Smooths the borders that clumps have left."""

_FINISH = Schedule((0.25, 0.02), firmness=(1e6, 1e6), stiffness=(1e-9, 1e-9), learning=(0.0, 0.0), partners=6)

_CALL = 20_000_000
"""Kernels return to Python after this much work, so that a search can be interrupted."""

_OVERHEAD = 20_000
"""The work that the Python around one kernel call is worth."""


def cool(board: Board, schedule: Schedule, work: float, budget: Budget) -> Board:
    """Anneal the board in place, and return it. Without learning, returns the cheapest valid plan met."""
    best, record = board.label.copy(), np.inf if violation(board) else cost(board)
    board.rules["random"], board.rules["work"] = budget.rng.integers(2**63), 0
    whole = int(work) + 1
    while (done := int(board.rules["work"][0])) < whole and not budget.is_late:
        record = anneal(board, schedule, whole, min(whole, done + _CALL), best, record)
        budget.spend(int(board.rules["work"][0]) - done + _OVERHEAD)
    return relabel(board, best) if schedule.learning[0] == 0 and np.isfinite(record) else board


def shape(board: Board, schedule: Schedule, work: float, budget: Budget) -> Board:
    """Anneal the board, first with its areas in clumps if its territories are large."""
    if len(board.label) <= GRAIN * len(board.territory) or board.rules["toll"][0] or budget.is_late:
        return cool(board, schedule, work, budget)
    coarse, clump = coarsened(board)
    budget.spend(6 * SWEEP * len(clump))
    if len(coarse.label) > 0.7 * len(clump):
        return cool(board, schedule, work, budget)
    coarse = shape(coarse, schedule, 0.65 * work, budget)
    board = lay(Terrain.of(board), coarse.label[clump], coarse.territory, coarse.account)
    return cool(board, _REFINE, 0.35 * work, budget)


def finish(board: Board, work: float, budget: Budget) -> Board:
    """Improve a plan by moves that add no violation."""
    price = board.account["price"].copy()
    board.account["price"] = 0
    board = cool(board, _FINISH, work, budget)
    board.account["price"] = price
    return board


def squeeze(board: Board, work: float, budget: Budget, overtime: float = 1) -> bool:
    """Hold an auction on the board, in place. Returns whether all bidding ended before the work ran out.

    While it has done the shapes little harm, it may take `overtime` times the work.
    """
    if not violation(board):
        return True
    territory = board.territory
    unit, size = territory["scale"] * territory["count"], len(board.label) / len(territory)
    territory["weight"] = np.minimum(territory["weight"], 40 * unit) + np.abs(board.account["price"]).max(
        axis=1
    )
    ceiling = 1e3 * max(territory["weight"].max(), unit.max())
    # Any violation counts as a little more than it is, or the tiniest would call forth the highest bids.
    board.rules["jump"] = 0.07 / size
    board.rules["random"], board.rules["work"] = budget.rng.integers(2**63), 0
    tally(board)
    # With little room and few, unequal areas, only slow bids for pairs of areas find the rare fits.
    # Otherwise the trouble is the distance to the room, and ever bolder bids cover it.
    unequal, room = board.demand.std(axis=0).max(), slack(board) / len(territory)
    ease = 0.0 if room < 0 else min(1.0, room * (size / 20) ** 2 / unequal) ** 2 if unequal > 1e-12 else 1.0
    harmless, waiting = 1.02 * cost(board) * (room >= 0), 1
    while waiting and (done := int(board.rules["work"][0])) < work * (
        overtime if cost(board) < harmless else 1
    ):
        growth = 0.006 + 0.1 * ease * min(done / work, 1)
        pairs = bool(done and unequal > 1e-12 and (size < GRAIN or done > work))
        waiting = auction(board, Bidding(done + int(min(work / 8, _CALL)) + 1, 0.07, growth, ceiling, pairs))
        budget.spend(int(board.rules["work"][0]) - done + _OVERHEAD)
    board.rules["jump"] = 0
    tally(board)
    return not waiting


@cache
def compile_kernels() -> None:
    """Compile or load the large kernels now, so that a time limit is spent on searching."""
    area, rules, label = np.zeros(1, AREA), np.zeros(1, RULES), np.zeros(1, np.int32)
    area["size"] = 1
    terrain = merge(area, np.zeros((1, 1)), np.zeros((1, 1)), None, rules, label)
    board = lay(terrain, label, np.zeros(1, TERRITORY), np.zeros((1, 1), ACCOUNT))
    anneal(board, DRAFT, 0, 0, label, 0.0)
    auction(board, Bidding(0, 0.0, 0.0, 0.0, pairs=False))
