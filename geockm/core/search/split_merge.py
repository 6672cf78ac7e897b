"""Changes to the set of territories. Each returns a new board."""

import numpy as np

from geockm.core.kernels.state import Board, Records
from geockm.core.problem import NONE, Bools, Ints
from geockm.core.search.bisection import bisect
from geockm.core.search.states import Terrain, lay


def split(board: Board, which: Ints, territory: Records, account: Records, rng: np.random.Generator) -> Board:
    """Give half of each territory in `which` to one of the new rows."""
    terrain = Terrain.of(board)
    label = _halved(terrain, board.label, which, len(board.territory) + np.arange(len(which)), rng)
    account["price"] = board.account["price"][which]
    return lay(terrain, label, np.r_[board.territory, territory], np.r_[board.account, account])


def dissolve(board: Board, which: Ints) -> Board:
    """Share the areas of these territories among their neighbours. One without neighbours stays."""
    return lay(Terrain.of(board), _without(board, which), board.territory, board.account)


def relocate(board: Board, leaving: Ints, crowded: Ints, rng: np.random.Generator) -> Board:
    """Dissolve territories, and give each half of a crowded one instead. Every row keeps its place."""
    terrain, label, account = Terrain.of(board), _without(board, leaving), board.account.copy()
    count = np.bincount(label, minlength=len(account))
    if count[leaving].any() or (count[crowded] < 2).any():
        return lay(terrain, board.label, board.territory, account)
    account["price"][leaving] = account["price"][crowded]
    return lay(terrain, _halved(terrain, label, crowded, leaving, rng), board.territory, account)


def rematch(board: Board) -> Board:
    """Give the heaviest territories to the strongest postmen. Those with a pinned area keep theirs."""
    free = np.flatnonzero(~_has_pin(board))
    row = np.arange(len(board.territory))
    row[free[np.argsort(board.account["load"][free].sum(axis=1))]] = free[
        np.argsort(board.account["high"][free].sum(axis=1))
    ]
    return lay(Terrain.of(board), row[board.label], board.territory, board.account)


def may_dissolve(board: Board) -> Bools:
    """Whether each territory has a neighbour, and no pinned area."""
    ends = board.label[Terrain.of(board).links()]
    bordering = np.bincount(ends[ends[:, 0] != ends[:, 1]].ravel(), minlength=len(board.territory)) > 0
    return bordering & ~_has_pin(board)


def _has_pin(board: Board) -> Bools:
    return np.bincount(board.label, board.area["pinned"]) > 0


def _without(board: Board, which: Ints) -> Ints:
    label = Terrain.of(board).flooded(np.where(np.isin(board.label, which), NONE, board.label))
    return np.where(label == NONE, board.label, label)


def _halved(terrain: Terrain, label: Ints, which: Ints, takers: Ints, rng: np.random.Generator) -> Ints:
    """The labels after each territory in `which` gives the half without its pinned area to its taker."""
    block = np.full(label.max() + 1, NONE, np.int32)
    block[which] = np.arange(len(which))
    areas = np.flatnonzero(block[label] != NONE)
    block, halves = block[label[areas]], np.full(len(which), 2, np.int32)
    moves = (
        bisect(terrain.xy[areas], terrain.weight()[areas], block, halves, np.ones(2 * len(which)), rng) % 2
        == 1
    )
    moves ^= np.bincount(block, moves * terrain.area["pinned"][areas])[block] > 0
    label = label.copy()
    label[areas[moves]] = takers[block[moves]]
    return terrain.main_pieces(label)
