"""Links across open ground or water, which keep an island from needing a postman of its own."""

import numpy as np
import shapely

from geockm.geometry.arrays import (
    NO_PAIRS,
    Index,
    Pairs,
    Shapes,
    classes,
    distinct,
    least,
    lengths,
    pair_keys,
    spanning,
)
from geockm.geometry.barriers import Barriers
from geockm.geometry.colocated import SPOT
from geockm.geometry.delaunay import delaunay
from geockm.geometry.shapes import anchors, dots, gap_lines, within

DOTS = 20_000
"""About this many points along the shores show which shapes face each other."""

FINEST, MOST_DOTS = 3.0, 200
"""Around a building, such points are at least these metres apart, and at most so many."""


def join_masses(shapes: Shapes, mass: Index, shore: Index, known: Pairs, barriers: Barriers) -> Pairs:
    """The pairs of shapes that join all land masses across their shortest gaps.

    Only `shore`, and one shape of each mass, is looked at. `known` pairs are candidates in any case.
    """
    if mass.max() == 0:
        return NO_PAIRS
    shore = np.union1d(shore, classes(mass)[0])
    coast = shapes[shore]
    step = max(shapely.length(coast).sum() / (DOTS + 4 * len(shore)), 1e-3)
    xy, owner = dots(coast, step, DOTS)
    xy, owner = np.vstack([xy, anchors(coast)]), np.r_[shore[owner], shore]

    edges = delaunay(xy).pairs
    if barriers:
        edges = barriers.reroute(xy, edges, barriers.block(xy[edges.T]))
    edges = edges[:, np.not_equal(*mass[owner[edges]])]
    edges = edges[:, ~barriers.separate(shapes, owner[edges])]
    # Measure the shapes themselves only where the points leave it open which gap is the shortest.
    length, strait = lengths(xy, edges), classes(pair_keys(mass[owner[edges]]))[1]
    likely = length <= length[least(strait, length)][strait] + 3 * step
    known = known[:, ~barriers.separate(shapes, known)]
    return shortest_joins(shapes, mass, distinct(owner[edges[:, likely]], known))


def facing(shapes: Shapes, gap: float) -> Pairs:
    """The pairs of shapes whose edges face each other across at most `gap` metres."""
    xy, owner = dots(shapes, max(gap, FINEST), MOST_DOTS)
    xy, owner = np.vstack([xy, anchors(shapes)]), np.r_[owner, np.arange(len(shapes))]
    pairs = distinct(owner[delaunay(xy).pairs])
    return pairs[:, within(shapes, pairs, gap)]


def shortest_joins(shapes: Shapes, group: Index, pairs: Pairs) -> Pairs:
    """The fewest of the pairs, with the narrowest gaps, that join all the groups they can."""
    pairs = pairs[:, np.not_equal(*group[pairs])]
    # Rounded, so that noise does not choose among equal gaps.
    return pairs[:, spanning(group[pairs], shapely.length(gap_lines(shapes, pairs)).round(SPOT))]
