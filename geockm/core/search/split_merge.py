"""Changes to the set of territories. Each returns a new state."""

import numpy as np

from geockm.core import graph
from geockm.core.kernels.state import Records, SearchState
from geockm.core.problem import NONE, Bools, Ints
from geockm.core.search.bisection import bisect
from geockm.core.search.states import AreaGraph, build_state, relabel


def split(
    state: SearchState, which: Ints, territory: Records, account: Records, rng: np.random.Generator
) -> SearchState:
    """Give half of each territory in `which` to one of the new rows."""
    area_graph = AreaGraph.of(state)
    label = _halved(area_graph, state.label, which, len(state.territory) + np.arange(len(which)), rng)
    account["price"] = state.account["price"][which]
    return build_state(area_graph, label, np.r_[state.territory, territory], np.r_[state.account, account])


def dissolve(state: SearchState, which: Ints) -> SearchState:
    """Share the areas of these territories among their neighbours. One without neighbours stays."""
    return build_state(AreaGraph.of(state), _without(state, which), state.territory, state.account)


def relocate(state: SearchState, leaving: Ints, crowded: Ints, rng: np.random.Generator) -> SearchState:
    """Dissolve territories, and give each half of a crowded one instead. Every row keeps its place."""
    area_graph, label, account = AreaGraph.of(state), _without(state, leaving), state.account.copy()
    count = np.bincount(label, minlength=len(account))
    if count[leaving].any() or (count[crowded] < 2).any():
        return build_state(area_graph, state.label, state.territory, account)
    account["price"][leaving] = account["price"][crowded]
    return build_state(
        area_graph, _halved(area_graph, label, crowded, leaving, rng), state.territory, account
    )


def relocate_one(state: SearchState, rng: np.random.Generator) -> SearchState:
    """Move a territory from where it saves little distance to where it may save much."""
    worth = np.log(state.territory["cost"] + 1e-300)
    luck = rng.gumbel(size=(2, len(worth))) / 2
    may = may_dissolve(state)
    if not may.any():
        return relabel(state, state.label)
    leaving = np.argmax(np.where(may, luck[0] - worth, -np.inf), keepdims=True)
    worth[leaving] = -np.inf
    return relocate(state, leaving, np.argmax(luck[1] + worth, keepdims=True), rng)


def recut(state: SearchState, rng: np.random.Generator) -> SearchState:
    """Cut all territories anew, each with the load that it had. Every row keeps its place."""
    areas, count = AreaGraph.of(state), len(state.territory)
    block, loads = (
        np.zeros(len(state.label), np.int32),
        graph.sums(state.label, areas.weight()[:, None])[:, 0],
    )
    label = areas.flooded(
        areas.main_pieces(bisect(areas.xy, areas.weight(), block, np.array([count]), loads, rng))
    )
    if label.min() == NONE or state.area["pinned"].any():
        label = state.label
    return build_state(areas, label, state.territory, state.account)


def rematch(state: SearchState) -> SearchState:
    """Give the heaviest territories to the strongest postmen. Those with a pinned area keep theirs."""
    free = np.flatnonzero(~_has_pin(state))
    row = np.arange(len(state.territory))
    row[free[np.argsort(state.account["load"][free].sum(axis=1))]] = free[
        np.argsort(state.account["high"][free].sum(axis=1))
    ]
    return build_state(AreaGraph.of(state), row[state.label], state.territory, state.account)


def may_dissolve(state: SearchState) -> Bools:
    """Whether each territory has a neighbour, and no pinned area."""
    ends = state.label[AreaGraph.of(state).links()]
    bordering = np.bincount(ends[ends[:, 0] != ends[:, 1]].ravel(), minlength=len(state.territory)) > 0
    return bordering & ~_has_pin(state)


def _has_pin(state: SearchState) -> Bools:
    return np.bincount(state.label, state.area["pinned"]) > 0


def _without(state: SearchState, which: Ints) -> Ints:
    label = AreaGraph.of(state).flooded(np.where(np.isin(state.label, which), NONE, state.label))
    return np.where(label == NONE, state.label, label)


def _halved(area_graph: AreaGraph, label: Ints, which: Ints, takers: Ints, rng: np.random.Generator) -> Ints:
    """The labels after each territory in `which` gives the half without its pinned area to its taker."""
    block = np.full(label.max() + 1, NONE, np.int32)
    block[which] = np.arange(len(which))
    areas = np.flatnonzero(block[label] != NONE)
    block, halves = block[label[areas]], np.full(len(which), 2, np.int32)
    moves = (
        bisect(area_graph.xy[areas], area_graph.weight()[areas], block, halves, np.ones(2 * len(which)), rng)
        % 2
        == 1
    )
    moves ^= np.bincount(block, moves * area_graph.area["pinned"][areas])[block] > 0
    label = label.copy()
    label[areas[moves]] = takers[block[moves]]
    return area_graph.main_pieces(label)
