"""The streets as a graph, with a stop wherever an area attaches to it."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.geometry.arrays import Floats, Index, Pairs, Shapes, classes, distinct, least
from geockm.geometry.barriers import Barriers
from geockm.geometry.shapes import TOUCH, linework, segments

REACH = 1000.0
"""An area farther than this many metres from any street is not attached to one."""


class Network(NamedTuple):
    """Nodes, the straight pieces of street between them, and each area's node or -1."""

    xy: Floats
    edges: Pairs
    stop: Index


def build_network(streets: Shapes, shapes: Shapes, barriers: Barriers) -> Network:
    """Join the lines where they share a vertex or an end meets a line, and attach the areas."""
    lines = linework(streets)[0]  # OpenStreetMap exports turn squares and some closed ways into polygons
    ends, line = segments(lines)
    tree = shapely.STRtree(shapely.linestrings(ends))
    tips = np.vstack([ends[np.diff(line, prepend=-1) > 0, 0], ends[np.diff(line, append=len(lines)) > 0, 1]])
    tips = tips[classes(*tips.T)[0]]
    tip, met = tree.query(shapely.box(*(tips - TOUCH).T, *(tips + TOUCH).T))
    touches = np.hypot(*(_foot(tips[tip], ends[met]) - tips[tip]).T) <= TOUCH
    tip, met = tip[touches], met[touches]
    anchors = barriers.anchors(shapes)
    area, street = _nearest_streets(tree, ends, shapes, anchors, barriers)

    # Every point of interest lies on a segment, and is a node; points that coincide are one node.
    every = np.arange(len(ends))
    segment = np.concatenate([street, met, every, every])
    feet = _foot(np.vstack([anchors[area], tips[tip]]), ends[np.r_[street, met]])
    xy = np.vstack([feet, ends[:, 0], ends[:, 1], tips[tip]])
    first, node = classes(*xy.round(2).T)
    order = np.lexsort([np.hypot(*(xy[: len(segment)] - ends[segment, 0]).T), segment])
    along = np.array([order[:-1], order[1:]])
    across = np.arange(len(tip)) + np.array([[len(area)], [len(segment)]])
    stop = np.full(len(anchors), -1)
    stop[area] = node[: len(area)]
    return Network(xy[first], distinct(node[along[:, np.equal(*segment[along])]], node[across]), stop)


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
