"""Cutting points into compact cells of given weights."""

import numpy as np

from geockm.core import graph
from geockm.core.problem import Floats, Ints

_CLEAR = 0.2
"""How steadily a mix must rise across a cell, from 0 to 1, for the cut to follow it."""


def bisect(
    xy: Floats,
    weight: Floats,
    block: Ints,
    counts: Ints,
    shares: Floats,
    rng: np.random.Generator,
    mix: Floats | None = None,
) -> Ints:
    """Cut block b of the points into ``counts[b]`` cells, none empty, and return each point's cell.

    Cells are numbered block by block, and get the block's weight in proportion to their `shares`.
    All blocks are halved at once, across their longer side, until each is one cell. Where the
    points' `mix` rises in one direction, the cut runs that way instead, so that both halves get of all.
    """
    first, count = (np.cumsum(counts) - counts)[block], counts[block]
    earned = np.r_[0, np.cumsum(shares)]
    while len(todo := np.flatnonzero(count > 1)):
        along = _position_along(xy[todo], first[todo], rng, None if mix is None else mix[todo])
        todo = todo[np.argsort(first[todo] + along)]
        starts = np.flatnonzero(np.r_[True, np.diff(first[todo]) != 0])
        sizes = np.diff(np.r_[starts, len(todo)])
        lowest, cells = first[todo[starts]], count[todo[starts]]
        left = np.clip(np.rint(cells * rng.uniform(0.4, 0.6, len(cells))).astype(int), 1, cells - 1)
        share = (earned[lowest + left] - earned[lowest]) / (earned[lowest + cells] - earned[lowest])
        passed = np.cumsum(weight[todo])
        target = passed[starts] - weight[todo[starts]] + share * np.add.reduceat(weight[todo], starts)
        cut = np.searchsorted(passed - weight[todo] / 2, target)
        cut = np.clip(cut, starts + left, starts + sizes - (cells - left))
        right = np.arange(len(todo)) >= cut.repeat(sizes)
        left = left.repeat(sizes)
        first[todo] += right * left
        count[todo] = np.where(right, count[todo] - left, left)
    return np.asarray(first, np.int32)


def _position_along(xy: Floats, cell: Ints, rng: np.random.Generator, mix: Floats | None) -> Floats:
    """Where each point lies, between 0 and 1, along roughly the longest axis of its cell."""
    offset = xy - (graph.sums(cell, xy) / np.maximum(np.bincount(cell), 1)[:, None])[cell]
    direction = rng.normal(size=(cell.max() + 1, xy.shape[1]))
    # A few steps of power iteration: all the way for a long cell, and chance decides in a round one.
    for _ in range(3):
        direction = graph.sums(cell, offset * np.einsum("ij,ij->i", offset, direction[cell])[:, None])
        direction /= np.linalg.norm(direction, axis=1, keepdims=True) + 1e-300
    if mix is not None:
        rise = graph.sums(cell, offset * mix[:, None])
        is_clear = graph.lengths(rise) > _CLEAR * np.bincount(cell, np.abs(mix) * graph.lengths(offset))
        rise = rise[is_clear] / graph.lengths(rise[is_clear])[:, None]
        across = rng.normal(size=rise.shape)
        across -= rise * np.einsum("ij,ij->i", rise, across)[:, None]
        direction[is_clear] = across / (graph.lengths(across)[:, None] + 1e-300)
    along = np.einsum("ij,ij->i", offset, direction[cell])
    return np.asarray(0.5 + along / (2.01 * np.abs(along).max() + 1e-300))
