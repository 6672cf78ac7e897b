"""Letting a plan settle: annealing from coarse to fine, and the auction that ends its violations."""

from functools import cache

import numpy as np

from geockm.core.kernels.auction import Bidding, auction
from geockm.core.kernels.metropolis import Schedule, anneal
from geockm.core.kernels.state import ACCOUNT, AREA, RULES, TERRITORY, Board, tally
from geockm.core.problem import Ints
from geockm.core.search.budget import Budget
from geockm.core.search.coarsening import GRAIN, coarsened
from geockm.core.search.states import Terrain, cost, lay, merge, relabel, slack, violation

SWEEP = 25
"""Roughly the work of one sweep, per area."""

DRAFT = Schedule(temperature=(0.7, 0.2), firmness=(0.3, 30.0), stiffness=(10.0, 200.0), learning=(1.5, 3.5))
"""Lets borders and centres wander, and ends nearly valid."""

SKETCH = Schedule((0.7, 0.2), firmness=(0.2, 10.0), stiffness=(40.0, 300.0), learning=(5.0, 3.0), partners=1)
"""A draft of few sweeps, in which prices must be found sooner."""

MEND = Schedule(temperature=(0.45, 0.2), firmness=(2.0, 40.0), stiffness=(50.0, 300.0), learning=(3.0, 5.0))
"""Mends details of a plan whose shapes are already good."""

PACK = Schedule((0.8, 0.55), firmness=(5.0, 75.0), stiffness=(100.0, 500.0), learning=(3.0, 4.0), partners=7)
"""Stays warm under a hard penalty, to fill territories to the brim with unequal areas."""

KEEP = Schedule((0.27, 0.18), firmness=(0.6, 6.0), stiffness=(15.0, 70.0), learning=(0.2, 0.5), partners=14)
"""For a replan, where the cost of a move is mostly its toll."""

_REFINE = Schedule((0.3, 0.05), firmness=(0.5, 4.0), stiffness=(15.0, 60.0), learning=(1.5, 0.4), partners=1)
"""Smooths the borders that clumps have left."""

_FINISH = Schedule((0.25, 0.02), firmness=(1e6, 1e6), stiffness=(1e-9, 1e-9), learning=(0.0, 0.0), partners=6)

_CALL = 20_000_000
"""Kernels return to Python after this much work, so that a search can be interrupted."""

_EQUAL = 1e-12
"""Demands with no more spread than this are all the same."""

_OVERHEAD = 20_000
"""The work that the Python around one kernel call is worth."""


def cool(board: Board, schedule: Schedule, work: float, budget: Budget) -> Board:
    """Anneal the board in place, and return it."""
    _anneal(board, schedule, work, budget)
    return board


def _anneal(board: Board, schedule: Schedule, work: float, budget: Budget) -> Ints:
    """Anneal the board in place. Returns the labels of the cheapest valid plan met, or else of the last."""
    best, record = board.label.copy(), np.inf if violation(board) else cost(board)
    board.rules["random"], board.rules["work"] = budget.rng.integers(2**63), 0
    whole = int(work) + 1
    while (done := _done(board)) < whole and not budget.is_late:
        record = anneal(board, schedule, whole, min(whole, done + _CALL), best, record)
        budget.spend(_done(board) - done + _OVERHEAD)
    return best if np.isfinite(record) else board.label


def _done(board: Board) -> int:
    return int(board.rules["work"][0])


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
    board = relabel(board, _anneal(board, _FINISH, work, budget))
    board.account["price"] = price
    return board


def squeeze(board: Board, work: float, budget: Budget, overtime: float = 1) -> bool:
    """Hold an auction on the board, in place. Returns whether all bidding ended before the work ran out.

    While it has done the shapes little harm, it may take `overtime` times the work.
    """
    if not violation(board):
        return True
    territory, size = board.territory, len(board.label) / len(board.territory)
    unit, price = territory["scale"] * territory["count"], np.abs(board.account["price"]).max(axis=1)
    territory["weight"] = np.minimum(territory["weight"], 40 * unit) + price
    ceiling = 1e3 * max(territory["weight"].max(), unit.max())
    # Any violation counts as a little more than it is, or the tiniest would call forth the highest bids.
    board.rules["jump"] = 0.07 / size
    board.rules["random"], board.rules["work"] = budget.rng.integers(2**63), 0
    tally(board)
    spread = board.demand.std(axis=0).max()
    ease, harmless = _ease(board, spread), 1.02 * cost(board) if slack(board) >= 0 else 0
    waiting = 1
    while waiting and (done := _done(board)) < work * (overtime if cost(board) < harmless else 1):
        growth = 0.006 + 0.1 * ease * min(done / work, 1)
        # Pairs offer many more differences in demand, but are slow, so single areas are tried first.
        pairs = bool(spread > _EQUAL and done > (0 if size < GRAIN else work))
        waiting = auction(board, Bidding(done + int(min(work / 8, _CALL)) + 1, 0.07, growth, ceiling, pairs))
        budget.spend(_done(board) - done + _OVERHEAD)
    board.rules["jump"] = 0
    tally(board)
    return not waiting


def _ease(board: Board, spread: float) -> float:
    """How readily areas with this spread of demands fit into the room that is left, from 0 to 1.

    Near 0, only patient bids find the rare fits. Near 1 the trouble is the distance to the room, which
    ever bolder bids cover.
    """
    room, size = slack(board) / len(board.territory), len(board.label) / len(board.territory)
    if room < 0:
        return 0.0
    return 1.0 if spread <= _EQUAL else min(1.0, room * (size / 20) ** 2 / spread) ** 2


@cache
def compile_kernels() -> None:
    """Compile or load the large kernels now, so that a time limit is spent on searching."""
    area, rules, label = np.zeros(1, AREA), np.zeros(1, RULES), np.zeros(1, np.int32)
    area["size"] = 1
    terrain = merge(area, np.zeros((1, 1)), np.zeros((1, 1)), None, rules, label)
    board = lay(terrain, label, np.zeros(1, TERRITORY), np.zeros((1, 1), ACCOUNT))
    anneal(board, DRAFT, 0, 0, label, 0.0)
    auction(board, Bidding(0, 0.0, 0.0, 0.0, pairs=False))
