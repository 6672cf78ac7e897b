"""Letting a plan settle: annealing from coarse to fine, and the auction that ends it valid."""

import numpy as np

from geockm.core.board import Terrain, lay, merge, relabel, violation
from geockm.core.budget import Budget
from geockm.core.kernels.annealing import Schedule, anneal
from geockm.core.kernels.auction import Bidding, auction
from geockm.core.kernels.graphs import match
from geockm.core.kernels.state import Board, tally
from geockm.core.problem import Ints

_GRAIN = 48
"""Territories of more areas than this are first shaped from merged areas."""

_WORK_PER_CALL = 2e7
"""Kernels return to Python after about this much, so that a search can be interrupted."""

WORK_PER_SWEEP = 12
"""Roughly the work of one sweep, per area."""

SHAPE = Schedule(0, 1.0, 0.4, 0.1, 1.0, 10.0, 0.1, 2.0)
FIRM = Schedule(0, 0.5, 0.2, 1.0, 30.0, 100.0, 0.03, 2.0)
FINISH = Schedule(0, 0.2, 0.02, 1e6, 1e6, 1e-9, 0.0, 1.0)


def cool(board: Board, schedule: Schedule, sweeps: float, budget: Budget) -> Board:
    """Anneal the board in place. Returns it, or a cheaper valid plan that was met on the way."""
    schedule = schedule._replace(sweeps=max(int(sweeps), 2))
    best, record = (
        board.label.copy(),
        np.array([np.inf if violation(board) else board.territory["cost"].sum()]),
    )
    step = max(1, int(_WORK_PER_CALL / WORK_PER_SWEEP / len(best)))
    for first in range(0, schedule.sweeps, step):
        budget.spend(anneal(board, schedule, first, min(first + step, schedule.sweeps), best, record))
        if budget.is_late:
            break
    return relabel(board, best) if schedule.learning == 0 and np.isfinite(record[0]) else board


def shape(board: Board, schedules: tuple[Schedule, ...], sweeps: float, budget: Budget) -> Board:
    """Anneal the board under each schedule in turn, on coarser boards first if its territories are large."""
    size = len(board.label) / len(board.territory)
    if (
        size > _GRAIN
        and not board.rules["toll"][0]
        and (group := _clumps(board)).max() < 0.7 * len(board.label)
    ):
        label = np.empty(group.max() + 1, np.int32)
        label[group] = board.label
        links = Terrain.of(board).links() if board.rules["connected"][0] else None
        coarse = lay(
            merge(board.area, board.xy, board.demand, links, board.rules, group),
            label,
            board.territory,
            board.account,
        )
        budget.spend(150 * len(group))
        coarse = shape(coarse, schedules, 1.5 * sweeps, budget)
        board = lay(Terrain.of(board), coarse.label[group], coarse.territory, coarse.account)
        return cool(board, schedules[-1], min(sweeps / 4, 100), budget)
    for schedule in schedules:
        board = cool(board, schedule, sweeps / len(schedules), budget)
    return board


def _clumps(board: Board) -> Ints:
    """Group close, light areas of one territory in threes or so."""
    group = np.arange(len(board.label), dtype=np.int32)
    ends = Terrain.of(board).links()
    ends = ends[board.label[ends[:, 0]] == board.label[ends[:, 1]]]
    size, load = board.area["size"], board.demand.max(axis=1)
    moment = board.xy * size[:, None]
    for _ in range(2):
        ends = ends[(ends[:, 0] != ends[:, 1]) & (load[ends[:, 0]] + load[ends[:, 1]] < 4 / _GRAIN)]
        a, b = ends.T
        xy = moment / size[:, None]
        loss = np.linalg.norm(xy[a] - xy[b], axis=1) * size[a] * size[b] / (size[a] + size[b])
        mate = np.arange(len(size), dtype=np.int32)
        match(ends[np.argsort(loss)], mate, int(0.42 * len(size)))
        leads = mate >= np.arange(len(size))
        pair = (np.cumsum(leads, dtype=np.int32) - 1)[np.minimum(mate, np.arange(len(size)))]
        group, ends = pair[group], pair[ends]
        size, load = np.bincount(pair, size), np.bincount(pair, load)
        moment = np.stack([np.bincount(pair, column) for column in moment.T], axis=1)
    return group


def squeeze(board: Board, work: float, budget: Budget) -> bool:
    """Hold an auction on the board, in place, for up to `work`. Returns whether the plan is now valid."""
    if not violation(board):
        return True
    territory = board.territory
    unit = territory["scale"] * territory["count"]
    territory["weight"] = np.minimum(territory["weight"], 30 * unit) + np.abs(board.account["price"]).max(
        axis=1
    )
    ceiling = 1e3 * max(territory["weight"].max(), unit.max())
    board.rules["jump"] = 0.04 * len(territory) / len(board.label)
    tally(board)
    done, waiting = 0, 1
    while waiting and done < work:
        deep = bool(done >= work / 20)
        allowed = min((work if deep else work / 20) - done, _WORK_PER_CALL)
        spent, waiting = auction(board, Bidding(int(allowed) + 1, 0.1, 0.01, ceiling, deep))
        done += spent
        budget.spend(spent)
    board.rules["jump"] = 0
    tally(board)
    return not violation(board)
