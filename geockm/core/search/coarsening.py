"""Coarser states, on which large territories take shape in few moves."""

import numpy as np

from geockm.core import graph
from geockm.core.kernels.state import SearchState
from geockm.core.kernels.traversals import match
from geockm.core.problem import Ints
from geockm.core.search.parameters import COARSENING, EFFORT
from geockm.core.search.states import AreaGraph, build_state, merge


def sweep_work(areas: int, territories: int) -> float:
    """The work of a sweep. Large territories are mostly redrawn on a coarser level, for less."""
    return EFFORT.sweep * min(areas, COARSENING.grain * territories + areas / 10)


def coarsened(state: SearchState) -> tuple[SearchState, Ints] | None:
    """The same plan with close, light areas merged in threes or so, and each area's parent in it.

    None where that gains nothing: territories are small, areas are heavy, or each area must keep its home.
    """
    if len(state.label) <= COARSENING.grain * len(state.territory) or state.rules["keeps"][0]:
        return None
    area_graph = AreaGraph.of(state)
    links = area_graph.priced_links()
    inner = np.equal(*state.label[links.ends.T]) & np.equal(*state.area["home"][links.ends.T])
    ends, bond = links.ends[inner], COARSENING.bond * np.maximum(links.cut_cost[inner], 0)
    parent = np.arange(len(state.label), dtype=np.int32)
    xy, size, load = state.xy, state.area["mass"], state.demand.max(axis=1)
    for _ in range(2):
        light = (ends[:, 0] != ends[:, 1]) & (load[ends[:, 0]] + load[ends[:, 1]] < 4 / COARSENING.grain)
        ends, bond = ends[light], bond[light]
        a, b = ends.T
        loss = graph.lengths(xy[a] - xy[b]) * size[a] * size[b] / (size[a] + size[b])
        own = np.arange(len(size), dtype=np.int32)
        mate = own.copy()
        most = min(COARSENING.paired * len(size), len(size) - COARSENING.grain / 2 * len(state.territory))
        match(ends[np.argsort(loss**2 / (loss + bond + 1e-300))], mate, max(int(most), 0))
        pair = (np.cumsum(mate >= own, dtype=np.int32) - 1)[np.minimum(mate, own)]
        parent, ends = pair[parent], pair[ends]
        xy, size, load = graph.means(pair, xy, size), np.bincount(pair, size), np.bincount(pair, load)
    if len(size) > COARSENING.worthwhile * len(parent):
        return None
    label = np.empty(len(size), np.int32)
    label[parent] = state.label
    coarse = merge(
        state.area, state.xy, state.demand, links if area_graph.connected else None, state.rules, parent
    )
    return build_state(coarse, label, state.territory, state.account), parent
