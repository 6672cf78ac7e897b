"""The streets as a graph, with a stop wherever an area attaches to it."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.geometry.arrays import Floats, Index, Pairs, Shapes, classes, components, distinct, least
from geockm.geometry.barriers import Barriers
from geockm.geometry.shapes import TOUCH, linework, segments

REACH = 1000.0
"""An area farther than this many metres from any street is not attached to one."""

SAME_NODE = 2
"""Points that agree to this many decimals of a metre are one node."""


class Network(NamedTuple):
    """Nodes and the straight pieces of street between them; each area's node and stretch, or -1."""

    xy: Floats
    edges: Pairs
    stop: Index
    stretch: Index


def build_network(streets: Shapes, shapes: Shapes, barriers: Barriers) -> Network:
    """Join the lines where they share a vertex or an end meets a line, and attach the areas."""
    xy, edges = _joined(linework(streets)[0])  # exports turn squares and some closed ways into polygons
    anchors, ends = barriers.anchors(shapes), xy[edges.T]
    area, street = _nearest_streets(
        shapely.STRtree(shapely.linestrings(ends)), ends, shapes, anchors, barriers
    )
    stop, stretch = np.full((2, len(shapes)), -1)
    stretch[area] = _stretches(edges)[street]
    xy, edges, node = _cut(xy, edges, street, _foot(anchors[area], ends[street]))
    stop[area] = node[len(node) - len(area) :]
    return Network(xy, edges, stop, stretch)


def _joined(lines: Shapes) -> tuple[Floats, Pairs]:
    """The nodes and edges of the lines, with a junction wherever one ends on another."""
    ends, line = segments(lines)
    first, node = classes(*ends.reshape(-1, 2).round(SAME_NODE).T)
    xy, edges = ends.reshape(-1, 2)[first], node.reshape(-1, 2).T
    starts, stops = np.diff(line, prepend=-1) > 0, np.diff(line, append=len(lines)) > 0
    tips = np.union1d(edges[0, starts], edges[1, stops])
    tip, met = shapely.STRtree(shapely.linestrings(ends)).query(
        shapely.box(*(xy[tips] - TOUCH).T, *(xy[tips] + TOUCH).T)
    )
    tip = tips[tip]
    feet = _foot(xy[tip], ends[met])
    joined = np.isin(line[met] << 32 | tip, line << 32 | edges)
    touches = (np.hypot(*(feet - xy[tip]).T) <= TOUCH) & ~joined
    known = len(xy)
    xy, edges, node = _cut(xy, edges, met[touches], feet[touches])
    return xy, distinct(edges, np.array([node[tip[touches]], node[known:]]))


def _cut(xy: Floats, edges: Pairs, edge: Index, points: Floats) -> tuple[Floats, Pairs, Index]:
    """Put a node at each point, on its `edge`. Return nodes, edges, and the node of all `xy` and points."""
    every, start = np.arange(edges.shape[1]), xy[edges[0]]
    xy = np.vstack([xy, points])
    on, chain = (
        np.r_[every, edge, every],
        np.r_[edges[0], len(xy) - len(points) + np.arange(len(points)), edges[1]],
    )
    order = np.lexsort([np.hypot(*(xy[chain] - start[on]).T), on])
    steps = np.array([order[:-1], order[1:]])
    first, node = classes(*xy.round(SAME_NODE).T)
    return xy[first], distinct(node[chain[steps[:, np.equal(*on[steps])]]]), node


def _stretches(edges: Pairs) -> Index:
    """Number the stretches of street from one junction to the next, and return each edge's."""
    node = edges.ravel()
    through = np.flatnonzero(np.bincount(node)[node] == 2)
    count = edges.shape[1]
    return components(
        count, through[np.argsort(node[through], kind="stable")].reshape(-1, 2).T % max(count, 1)
    )


def _foot(xy: Floats, ends: Floats) -> Floats:
    """The point of each segment that is nearest to each point."""
    start, stop = ends[:, 0], ends[:, 1]
    share = (((xy - start) * (stop - start)).sum(axis=1) / ((stop - start) ** 2).sum(axis=1)).clip(0, 1)
    foot: Floats = start * (1 - share[:, None]) + stop * share[:, None]
    return foot


def _nearest_streets(
    tree: shapely.STRtree, ends: Floats, shapes: Shapes, anchors: Floats, barriers: Barriers
) -> tuple[Index, Index]:
    """The areas that can reach a street without crossing a barrier, and the nearest segment of each."""
    points, street = shapely.points(anchors), np.full(len(anchors), -1)

    def attach(area: Index, segment: Index) -> None:
        feet = _foot(anchors[area], ends[segment])
        free = np.flatnonzero(~barriers.block(np.stack([anchors[area], feet], axis=1)))
        best = free[least(area[free], np.hypot(*(feet - anchors[area])[free].T))]
        street[area[best]] = segment[best]

    area, segment = tree.query_nearest(points, all_matches=False)
    within = shapely.dwithin(shapes[area], tree.geometries[segment], REACH)
    waiting = area[within]
    attach(waiting, segment[within])
    for radius in REACH / np.array([32, 16, 8, 4, 2, 1]):
        waiting = waiting[street[waiting] < 0]
        found, segment = tree.query(points[waiting], "dwithin", distance=radius)
        attach(waiting[found], segment)
    area = np.flatnonzero(street >= 0)
    return area, street[area]
