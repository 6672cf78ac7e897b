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
    lengths,
    pair_keys,
    spanning,
)
from geockm.geometry.barriers import Barriers
from geockm.geometry.delaunay import delaunay_places
from geockm.geometry.shapes import dots, facing

DOTS = 20_000
"""About this many points along the shores show which shapes face each other."""


def join_masses(shapes: Shapes, mass: Index, shore: Index, known: Pairs, barriers: Barriers) -> Pairs:
    """The pairs of shapes that join all land masses across their shortest gaps.

    Only shapes in `shore` are looked at. `known` pairs are candidates in any case.
    """
    if mass.max() == 0:
        return NO_PAIRS
    coast = shapes[shore]
    step = max(shapely.length(coast).sum() / (DOTS + 4 * len(shore)), 1e-3)
    xy, owner = map(
        np.concatenate,
        zip(dots(coast, step, DOTS), shapely.get_coordinates(coast, return_index=True), strict=True),
    )
    thinned = classes(owner, *(xy // step).T)[0]
    xy, owner = xy[thinned], shore[owner[thinned]]

    edges = delaunay_places(xy).links()
    edges = edges[:, np.not_equal(*mass[owner[edges]])]
    edges = edges[:, ~barriers.block(xy[edges.T])]
    # Measure the shapes themselves only where the points leave it open which gap is the shortest.
    length, strait = lengths(xy, edges), classes(pair_keys(mass[owner[edges]]))[1]
    shortest = np.full(len(length), np.inf)
    np.minimum.at(shortest, strait, length)
    pairs = distinct(
        owner[edges[:, length <= shortest[strait] + 3 * step]], known[:, np.not_equal(*mass[known])]
    )
    gaps = shapely.length(shapely.shortest_line(*facing(shapes, pairs)))
    return pairs[:, spanning(mass[pairs], gaps.round(3))]
