"""Neighbours among polygons and lines: which of them touch, and which share an edge."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.core.problem import Bools, Floats
from geockm.geometry.arrays import NO_PAIRS, Index, Pairs, Shapes, among, classes, cross, distinct, totals
from geockm.geometry.delaunay import delaunay
from geockm.geometry.shapes import TOUCH, Segments, detailed_first, rings, segments, within

CROWD = 60
"""Many shapes whose boxes meet this many others on average are a heap; only near ones are compared."""

NO_HEAP = 5_000
"""Fewer shapes are a heap only if they make as many pairs as a heap of this many would."""

_BATCH = 50_000
"""Segments that are compared with the others in one call, which bounds the memory."""

PARALLEL, ALIGNED = 0.3, 0.03
"""Slopes against each other below which borders run side by side, and below which they may slowly part."""

SHORTEST_EDGE, SLENDER = 0.05, 10
"""Borders share a true edge where they run together for these metres, and this many times their gap."""

GRAIN = 0.25
"""Metres below which the wiggles of a border do not matter."""


class Contacts(NamedTuple):
    """How shapes meet.

    Attributes
    ----------
    exact, metres
        Pairs of polygons with segments in common, vertex for vertex, and their length.
    touching
        The other pairs that touch, if only at a corner.
    loose
        The segments of polygons that have no such twin; `line` is the shape.
    shore
        The shapes that are not wholly surrounded by twins.
    heaped
        Whether there are too many pairs to find them all.
    """

    exact: Pairs
    metres: Floats
    touching: Pairs
    loose: Segments
    shore: Index
    heaped: bool


def find_contacts(shapes: Shapes, xy: Floats) -> Contacts:
    """Find the contacts. Sorting settles a clean tiling, and leaves little to measure."""
    found, owner = rings(shapes)
    ends, ring = segments(found)
    owner = owner[ring]
    # As complex numbers, points sort by x and then y.
    points = np.sort(ends.view(np.complex128)[..., 0], axis=1)
    first, kind = classes(*points.view(np.float64).T)
    exact, metres = totals(np.array([owner[first[kind]], owner]), np.hypot(*(ends[:, 1] - ends[:, 0]).T))
    loose = np.bincount(kind)[kind] != 2
    shore = np.union1d(owner[loose], np.flatnonzero(shapely.get_dimensions(shapes) < 2))

    tree = shapely.STRtree(shapes)
    boxes = shapely.box(*(shapely.bounds(shapes[shore]) + TOUCH * np.array([-1, -1, 1, 1])).T)
    sample = boxes[:: len(boxes) // 100 + 1]
    heaped = tree.query(sample).shape[1] * len(boxes) > CROWD * max(len(shapes), NO_HEAP) * len(sample)
    if heaped:
        pairs = delaunay(xy).pairs
    else:
        box, other = tree.query(boxes)
        pairs = distinct(np.array([shore[box], other]))
    pairs = pairs[:, ~among(pairs, exact)]
    touching = pairs[:, within(shapes, pairs, TOUCH)]
    return Contacts(exact, metres, touching, Segments(ends[loose], owner[loose]), shore, heaped)


def more_than_corners(shapes: Shapes, contacts: Contacts) -> tuple[Bools, Pairs, Floats]:
    """Which touching pairs are neighbours: those with a line, a shared edge or a real overlap.

    Also returns all pairs of polygons with a common border, and its metres.
    """
    pairs = contacts.touching
    linked: Bools = (shapely.get_dimensions(shapes)[pairs] < 2).any(axis=0) | contacts.heaped
    if contacts.heaped:
        return linked, contacts.exact, contacts.metres
    beside, run, sure = _side_by_side(contacts.loose)
    # A run that is not sure must be longer than two corners can make by overlapping.
    along, metres = totals(beside, np.where(sure, np.inf, run))
    linked |= among(pairs, along[:, metres > 2 * TOUCH])
    overlap = pairs[:, ~linked][:, _overlap(shapes, pairs[:, ~linked])]
    rims = shapely.length(shapely.intersection(*shapes[overlap]))
    borders = totals(np.hstack([contacts.exact, beside, overlap]), np.r_[contacts.metres, run, rims / 2])
    return linked | among(pairs, overlap), *borders


def _side_by_side(loose: Segments) -> tuple[Pairs, Floats, Bools]:
    """Each run of two borders along each other: the shapes, its metres, and if it is surely an edge."""
    ends, owner = _coarsened(loose)
    low, high = ends.min(axis=1) - TOUCH / 2, ends.max(axis=1) + TOUCH / 2
    boxes = shapely.box(*low.T, *high.T)
    tree, pairs, runs = shapely.STRtree(boxes), [NO_PAIRS], [np.empty((2, 0))]
    for start in range(0, len(boxes), _BATCH):
        a, b = tree.query(boxes[start : start + _BATCH])
        a += start
        a, b = np.array([a, b])[:, owner[a] < owner[b]]
        run, gap = _run(ends[a], ends[b])
        pairs.append(owner[np.array([a, b])[:, run > 0]])
        runs.append(np.array([run, gap])[:, run > 0])
    run, gap = np.hstack(runs)
    return np.hstack(pairs), run, run > SHORTEST_EDGE + SLENDER * gap


def _coarsened(loose: Segments) -> Segments:
    """Merge very short segments, of which thousands could otherwise touch each other."""
    ends, owner = loose
    # A segment joins the one before it if that began, and this one ends, in the same stretch.
    stretch = np.cumsum(np.hypot(*(ends[:, 1] - ends[:, 0]).T)) // GRAIN
    goes_on = (ends[:-1, 1] == ends[1:, 0]).all(axis=1) & (owner[:-1] == owner[1:])
    merged = np.flatnonzero(goes_on & (stretch[1:] == np.r_[-1, stretch[:-2]][: len(goes_on)]))
    starts, stops = np.delete(ends[:, 0], merged + 1, axis=0), np.delete(ends[:, 1], merged, axis=0)
    keep = (starts != stops).any(axis=1)
    return Segments(np.stack([starts, stops], axis=1)[keep], np.delete(owner, merged)[keep])


def _run(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """For pairs of segments, the metres that they run side by side and touch, and their gap there."""
    length = np.hypot(*(a[:, 1] - a[:, 0]).T)
    direction, b = ((a[:, 1] - a[:, 0]) / length[:, None])[:, None], b - a[:, :1]
    along, across = (b * direction).sum(axis=2), cross(direction, b)
    advance, drift = along[:, 1] - along[:, 0], across[:, 1] - across[:, 0]
    parallel = abs(drift) < PARALLEL * abs(advance)
    slope = np.divide(drift, advance, out=np.zeros(len(a)), where=parallel)
    span = along.clip(0, length[:, None])
    gap = abs(across[:, :1] + slope[:, None] * (span - along[:, :1]))
    narrow, wide = gap.min(axis=1), gap.max(axis=1)
    # Borders that part, as at the tip of a wedge, count only where they part very slowly.
    share = np.where(abs(slope) < ALIGNED, (TOUCH - narrow) / (wide - narrow + 1e-9), wide <= TOUCH)
    return abs(span[:, 1] - span[:, 0]) * share.clip(0, 1) * parallel, wide


def _overlap(shapes: Shapes, pairs: Pairs) -> Bools:
    """Whether one polygon of each pair reaches deeper into the other than is forgiven."""
    bounds = shapely.bounds(shapes)[pairs]
    deep: Bools = (bounds[..., 2:].min(axis=0) > bounds[..., :2].max(axis=0)).all(axis=1)
    pairs = detailed_first(shapes, pairs[:, deep])
    inner, which = np.unique(pairs[1], return_inverse=True)
    cores = shapely.buffer(shapes[inner], -TOUCH, quad_segs=2)
    thin = shapely.is_empty(cores)
    cores[thin] = shapely.point_on_surface(shapes[inner[thin]])
    deep[deep] = shapely.intersects(shapes[pairs[0]], cores[which])
    return deep
