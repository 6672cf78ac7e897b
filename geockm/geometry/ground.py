"""The areas on the metric plane: where they are, and which of them are neighbours."""

from __future__ import annotations

from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import NDArray

from geockm.geometry.arrays import Floats, Index, Mask, Pairs, Shapes, components, distinct, lengths, pair_keys, spanning
from geockm.geometry.barriers import Barriers
from geockm.geometry.delaunay import SPOT
from geockm.geometry.neighbours import find_neighbours
from geockm.geometry.plane import Plane, near
from geockm.geometry.shapes import TOUCH, anchors, facing, repaired, collect


@dataclass(frozen=True, eq=False)
class Ground:
    xy: Floats
    links: NDArray[np.int32] | None
    street_m: Floats | None
    notices: tuple[str, ...]
    plane: Plane
    shapes: Shapes
    leaps: Mask

    def outlines(self, labels):
        used, label = np.unique(labels[labels >= 0], return_inverse=True)
        return self.plane.restore(shapely.buffer(shapely.convex_hull(collect(self.shapes[labels >= 0], label, len(used))), 1))

    def crossings(self, labels):
        pairs = np.empty((2, 0), int) if self.links is None else self.links.T
        inner = np.equal(*labels[pairs]) & (labels[pairs[0]] >= 0)
        piece = components(len(labels), pairs[:, inner & ~self.leaps])
        pairs = pairs[:, inner & self.leaps]
        lines = shapely.shortest_line(*facing(self.shapes, pairs))
        gap = shapely.length(lines)
        needed = spanning(piece[pairs], gap)
        return lines[needed], labels[pairs[0, needed]], gap[needed]


def survey(shapes, plane, *, contiguity=True, max_gap=None, streets=None, barriers=None, others=None, labels=None):
    flat = plane.project(shapes)
    points = bool((shapely.get_dimensions(flat) == 0).any())
    flat = repaired(flat)
    xy = shapely.get_coordinates(shapely.centroid(flat))
    found = find_neighbours(flat, xy, Barriers(np.empty(0, object)), points=points)
    pairs = distinct(found.joins, *(places.links() for places in found.near))
    if max_gap is not None:
        pairs = pairs[:, shapely.dwithin(*facing(flat, pairs), max(max_gap, TOUCH))]
    leaps = np.isin(pair_keys(pairs), pair_keys(found.joins))
    if not contiguity:
        return Ground(xy, None, None, (), plane, flat, leaps[:0])
    return Ground(xy, np.ascontiguousarray(pairs.T, np.int32), None, (), plane, flat, leaps)
