"""Vectorised steps on shapes that shapely does not offer as one call."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.core.problem import Bools, Floats
from geockm.geometry.arrays import Index, Pairs, Shapes, least, spread

TOUCH = 1.02
"""Shapes this many metres apart touch: one metre, and a little for the error of any projection."""

DETAILED = 64
"""A shape with more vertices than this is worth an index of its own."""


class Segments(NamedTuple):
    """Straight pieces of lines, in order: `ends` has the shape (segments, 2 ends, 2 axes)."""

    ends: Floats
    line: Index


def segments(lines: Shapes) -> Segments:
    """Take simple lines or rings apart, leaving out segments of no length."""
    xy, line = shapely.get_coordinates(lines, return_index=True)
    start = np.flatnonzero((line[:-1] == line[1:]) & (xy[:-1] != xy[1:]).any(axis=1))
    return Segments(np.stack([xy[start], xy[start + 1]], axis=1), line[start])


def parts(shapes: Shapes, dimension: int) -> tuple[Shapes, Index]:
    """The simple lines (1) or polygons (2) within the shapes, and the shape that each is from."""
    owner = np.arange(len(shapes))
    while (multiple := shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        inner, index = shapely.get_parts(shapes[multiple], return_index=True)
        shapes, owner = np.r_[shapes[~multiple], inner], np.r_[owner[~multiple], owner[multiple][index]]
    keep = np.flatnonzero((shapely.get_dimensions(shapes) == dimension) & ~shapely.is_empty(shapes))
    keep = keep[np.argsort(owner[keep], kind="stable")]
    return shapes[keep], owner[keep]


def rings(shapes: Shapes) -> tuple[Shapes, Index]:
    """The rings of the shapes' polygons, and the shape that each is from."""
    polygons, owner = parts(shapes, 2)
    found, polygon = shapely.get_rings(polygons, return_index=True)
    return found, owner[polygon]


def linework(shapes: Shapes) -> tuple[Shapes, Index]:
    """The simple lines and the rings within the shapes, and the shape that each is from."""
    (lines, owner), (loops, other) = parts(shapes, 1), rings(shapes)
    return np.concatenate([lines, loops]), np.concatenate([owner, other])


def repaired(shapes: Shapes, **how: object) -> Shapes:
    """The shapes made valid. By default, what has collapsed stays as a line or a point."""
    shapes, broken = shapes.copy(), ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], **how)
    return shapes


def polygonal(shapes: Shapes) -> Shapes:
    """Valid polygons or multipolygons, without whatever else the shapes hold."""
    kinds = shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON
    shapes, mixed = shapes.copy(), np.flatnonzero(~np.isin(shapely.get_type_id(shapes), kinds))
    shapes[mixed] = multipolygons(shapes[mixed], np.arange(len(mixed)), len(mixed))
    return repaired(shapes, method="structure", keep_collapsed=False)


def multipolygons(shapes: Shapes, group: Index, groups: int) -> Shapes:
    """The polygons within each group's shapes, as one shape."""
    found, owner = parts(shapes, 2)
    order = np.argsort(group[owner], kind="stable")
    merged: Shapes = np.full(groups, shapely.MultiPolygon())
    if len(order):
        shapely.multipolygons(found[order], indices=group[owner[order]], out=merged)
    return merged


def collect(shapes: Shapes, group: Index, groups: int) -> Shapes:
    """One collection per group, empty where the group has no shapes."""
    order = np.argsort(group, kind="stable")
    collections: Shapes = np.full(groups, shapely.GeometryCollection())
    if len(order):
        shapely.geometrycollections(shapes[order], indices=group[order], out=collections)
    return collections


def centroids(shapes: Shapes) -> Floats:
    """The coordinates of each shape's centroid."""
    points = (shapely.get_type_id(shapes) == shapely.GeometryType.POINT).all()
    xy: Floats = shapely.get_coordinates(shapes if points else shapely.centroid(shapes))
    return xy


def anchors(shapes: Shapes) -> Floats:
    """A point on each shape: its centroid if that lies inside, or the middle of its longest line."""
    xy, dimension = centroids(shapes), shapely.get_dimensions(shapes)
    outside = np.flatnonzero(dimension == 2)
    outside = outside[~shapely.contains_xy(shapes[outside], *xy[outside].T)]
    xy[outside] = centroids(shapely.point_on_surface(shapes[outside]))
    lines, owner = parts(shapes[dimension == 1], 1)
    longest = lines[least(owner, -shapely.length(lines))]
    xy[dimension == 1] = centroids(shapely.line_interpolate_point(longest, 0.5, normalized=True))
    return xy


def dots(shapes: Shapes, step: float, most: int) -> tuple[Floats, Index]:
    """Points about a step apart along each line and ring, 4 to `most` each, and their shapes."""
    lines, owner = linework(shapes)
    ends, line = segments(lines)
    length = np.hypot(*(ends[:, 1] - ends[:, 0]).T)
    total = np.bincount(line, length, len(lines))
    count = np.ceil(total / step).clip(4, most).astype(np.intp) * (total > 0)
    dotted, rank = spread(count)
    along = (np.cumsum(total) - total)[dotted] + total[dotted] * (rank + 0.5) / count[dotted]
    reached = np.cumsum(length)
    segment = np.searchsorted(reached, along).clip(max=len(length) - 1)
    back = ((reached[segment] - along) / length[segment])[:, None]
    return ends[segment, 1] * (1 - back) + ends[segment, 0] * back, owner[dotted]


def detailed_first(shapes: Shapes, pairs: Pairs) -> Pairs:
    """Put the more detailed shape of each pair first and index it, which makes measuring quick."""
    size = shapely.get_num_coordinates(shapes)
    pairs = np.where(size[pairs[0]] >= size[pairs[1]], pairs, pairs[::-1])
    shapely.prepare(shapes[pairs[0, size[pairs[0]] > DETAILED]])
    return pairs


def within(shapes: Shapes, pairs: Pairs, metres: float) -> Bools:
    """Which pairs of shapes are at most so far apart, edge to edge."""
    close: Bools = shapely.dwithin(*shapes[detailed_first(shapes, pairs)], metres)
    return close


def gap_lines(shapes: Shapes, pairs: Pairs) -> Shapes:
    """The shortest line between the shapes of each pair."""
    lines: Shapes = shapely.shortest_line(*shapes[detailed_first(shapes, pairs)])
    return lines
