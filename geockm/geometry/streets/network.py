"""The streets as a graph, with a stop wherever an area attaches to it."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.core.problem import Bools, Floats
from geockm.errors import InputError
from geockm.geometry.arrays import Index, Pairs, Shapes, classes, components, distinct, least, lengths
from geockm.geometry.barriers import Barriers
from geockm.geometry.shapes import TOUCH, linework, segments

REACH = 1000.0
"""An area farther than this many metres from any street is not attached to one."""

SAME_NODE = 2
"""Points that agree to this many decimals of a metre are one node."""


NODED, SNAPPED = 10, 0.02
"""Where junctions with a shared vertex are this many times as common as near misses, a miss is a wall or
another level. It then joins only separate networks, or lines that come within these metres."""

FAR = 200.0
"""Areas and depots more than this many metres from their street are reported."""

SCRAP, SCRAP_SHARE = 1000.0, 0.2
"""A network shorter than these metres, and than this share of the longest, is a scrap of line."""

DETOUR = 100.0
"""A door passes over a scrap if a real network is at most this many metres farther away."""


class Network(NamedTuple):
    """Nodes and the straight pieces of street between them; each area's node and stretch, or -1."""

    xy: Floats
    edges: Pairs
    stop: Index
    stretch: Index
    depot: int


def build_network(
    streets: Shapes, covered: Bools, shapes: Shapes, depot: Shapes, barriers: Barriers
) -> Network:
    """Join the lines, and attach the areas and any depot to those that are not `covered`."""
    xy, edges = _joined(linework(streets)[0])  # exports turn squares and some closed ways into polygons
    ends, areas, shapes = xy[edges.T], len(shapes), np.r_[shapes, depot]
    lines, anchors = shapely.linestrings(ends), barriers.anchors(shapes)
    open_air = np.ones(len(lines), bool)
    if covered.any():
        tunnels = shapely.buffer(linework(streets[covered])[0], 2 * 10.0**-SAME_NODE, quad_segs=1)
        open_air[shapely.STRtree(lines).query(tunnels, "covers")[1]] = False
    street, distance = _nearest_streets(lines, open_air, shapes, anchors, barriers)
    _refuse_unreached(street[:areas], street[areas:])

    network = components(len(xy), edges)[edges[0]]
    metres = np.bincount(network, lengths(xy, edges))
    scrap = (metres < min(SCRAP, SCRAP_SHARE * metres.max()))[network]
    if len(doors := np.flatnonzero((street >= 0) & scrap[street])):
        real, farther = _nearest_streets(lines, open_air & ~scrap, shapes[doors], anchors[doors], barriers)
        street[doors] = np.where(farther <= distance[doors] + DETOUR, real, street[doors])

    attached = np.flatnonzero(street >= 0)
    stop, stretch = np.full((2, len(shapes)), -1)
    stretch[attached] = _stretches(edges)[street[attached]]
    xy, edges, node = _cut(xy, edges, street[attached], _foot(anchors[attached], ends[street[attached]]))
    stop[attached] = node[len(node) - len(attached) :]
    return Network(xy, edges, stop[:areas], stretch[:areas], int(stop[-1]) if len(depot) else -1)


def _refuse_unreached(of_areas: Index, of_depot: Index) -> None:
    if (of_areas < 0).all():
        raise InputError(
            f"The streets do not cover the areas: none that can be walked comes within {REACH:,.0f} m of "
            "any area. Check that --streets names the streets of this place, and that its CRS is right."
        )
    if (of_depot < 0).any():
        raise InputError(
            f"The depot is over {REACH:,.0f} m from any street that can be walked. Check that --depot has "
            "the longitude first, and that --streets reaches as far as the depot."
        )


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
    miss = np.hypot(*(feet - xy[tip]).T)
    touches = (miss <= TOUCH) & ~joined
    degree = np.bincount(distinct(edges).ravel(), minlength=len(xy))
    if np.count_nonzero(degree > 2) > NODED * len(np.unique(tip[touches])):
        network = components(len(xy), edges)
        touches &= (miss <= SNAPPED) | (network[tip] != network[edges[0, met]])
    known = len(xy)
    xy, edges, node = _cut(xy, edges, met[touches], feet[touches])
    return xy, distinct(edges, np.array([node[tip[touches]], node[known:]]))


def _cut(xy: Floats, edges: Pairs, edge: Index, points: Floats) -> tuple[Floats, Pairs, Index]:
    """Put a node at each point, on its `edge`. Return nodes, edges, and the node of all `xy` and points."""
    every, start = np.arange(edges.shape[1]), xy[edges[0]]
    xy = np.vstack([xy, points])
    on = np.r_[every, edge, every]
    chain = np.r_[edges[0], len(xy) - len(points) + np.arange(len(points)), edges[1]]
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
    lines: Shapes, allowed: Bools, shapes: Shapes, anchors: Floats, barriers: Barriers
) -> tuple[Index, Floats]:
    """Each shape's nearest allowed segment that no barrier hides, or -1, and its distance."""
    lines, ends = lines.copy(), shapely.get_coordinates(lines).reshape(-1, 2, 2)
    lines[~allowed] = None
    tree = shapely.STRtree(lines)
    points = shapely.points(anchors)
    street, distance = np.full(len(anchors), -1), np.full(len(anchors), np.inf)

    def attach(area: Index, segment: Index) -> None:
        feet = _foot(anchors[area], ends[segment])
        free = np.flatnonzero(~barriers.block(np.stack([anchors[area], feet], axis=1)))
        metres = np.hypot(*(feet - anchors[area]).T)
        best = free[least(area[free], metres[free])]
        street[area[best]], distance[area[best]] = segment[best], metres[best]

    area, segment = tree.query_nearest(points, all_matches=False)
    within = shapely.dwithin(shapes[area], lines[segment], REACH)
    waiting = area[within]
    attach(waiting, segment[within])
    for radius in REACH / 2.0 ** np.arange(5, -1, -1):  # widening, since each query lists all that it finds
        waiting = waiting[street[waiting] < 0]
        found, segment = tree.query(points[waiting], "dwithin", distance=radius)
        attach(waiting[found], segment)
    return street, distance
