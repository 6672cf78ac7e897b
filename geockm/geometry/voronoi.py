"""Share out the whole plane among territories, each spot going to that of the nearest point."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse.csgraph import breadth_first_order

from geockm.core.problem import Floats
from geockm.geometry.arrays import Index, Shapes, classes, components, cross, matrix, spread
from geockm.geometry.colocated import SPOT
from geockm.geometry.delaunay import Mesh, triangulate
from geockm.geometry.shapes import multipolygons


class Sites(NamedTuple):
    """Points that stand in for shapes: each has its `owner`, and is a `vertex` of the `mesh`."""

    mesh: Mesh
    owner: Index
    vertex: Index

    def labelled(self, labels: Index) -> tuple[Mesh, Index]:
        """The mesh with a label for each vertex, given those of the owners. -1 is no territory."""
        own, label = labels[self.owner], np.full(len(self.mesh.xy), -1)
        label[self.vertex[own >= 0]] = own[own >= 0]
        if ((own < 0) | (label[self.vertex] == own)).all():
            return self.mesh, label
        xy, label = _sliced(self.mesh.xy[self.vertex], own)
        return triangulate(xy), np.r_[label, [-1] * 4]


def _sliced(xy: Floats, labels: Index) -> tuple[Floats, Index]:
    """One point per spot and territory, with its label. Territories on one spot get a slice each."""
    first = classes(*xy.T, -labels)[0]
    xy, labels = xy[first], labels[first]
    spot = classes(*xy.T)[1]
    keep = (labels >= 0) | (np.diff(spot, prepend=-1) > 0)
    sharing = np.bincount(spot[keep])
    spot, rank = spread(sharing)
    angle = 2 * np.pi * rank / sharing[spot]
    radius = np.where(sharing[spot] > 1, 0.4 * 10.0**-SPOT, 0)
    return xy[keep] + (radius * [np.cos(angle), np.sin(angle)]).T, labels[keep]


def regions(mesh: Mesh, labels: Index) -> tuple[Shapes, Floats, Index]:
    """The dissolved Voronoi cells of each label from 0, their corners, and each corner's point.

    Only the borders are ever built, which is many times quicker than dissolving the cells.
    """
    own = labels[mesh.tail]
    differ = own != labels[mesh.head]
    side = np.flatnonzero(differ & (own >= 0))
    inside = mesh.tail[side]
    # The border crosses each such side, from the centre of the triangle beyond to that of its own.
    following = np.empty_like(side)
    key = labels[inside] << 32
    following[np.argsort(key | side // 3)] = np.argsort(key | mesh.beyond[side])
    order, ring = _cycles(following)
    inside = inside[order]
    corners = _circumcentres(mesh, side[order] // 3)
    # Four points on one circle give two centres that differ by noise, which could knot the ring.
    rings = shapely.linearrings(corners.round(SPOT + 2), indices=ring)

    starts = np.flatnonzero(np.diff(ring, prepend=-1))
    within = np.flatnonzero(~differ & (own >= 0) & (mesh.tail < mesh.head))
    patch = components(len(labels), np.array([mesh.tail[within], mesh.head[within]]))[inside[starts]]
    first, patch = classes(patch)
    shells_first = np.lexsort([-np.maximum.reduceat(corners[:, 0], starts), patch])
    polygons = shapely.polygons(rings[shells_first], indices=patch[shells_first])
    return multipolygons(polygons, labels[inside[starts[first]]], int(labels.max()) + 1), corners, inside


def _cycles(following: Index) -> tuple[Index, Index]:
    """List a permutation's items cycle by cycle, each in order, with the number of their cycle."""
    items = np.arange(len(following))
    first, cycle = classes(components(len(items), np.array([items, following])))
    # Leading the end of each cycle on to the next makes one path, which one search can follow.
    onward = np.where(following == first[cycle], np.roll(first, -1)[cycle], following)
    path = matrix(len(items), np.array([items, onward]))
    order: Index = breadth_first_order(path, first[0], return_predecessors=False)
    return order, cycle[order]


def _circumcentres(mesh: Mesh, triangles: Index) -> Floats:
    # Sorting starts from a real point: measured from a far corner, small triangles lose all precision.
    a, b, c = mesh.xy[np.sort(mesh.tail.reshape(-1, 3)[triangles]).T]
    u, v = b - a, c - a
    x, y = ((u * u).sum(axis=1) * v.T - (v * v).sum(axis=1) * u.T) / (2 * cross(u, v))
    centres: Floats = a + np.column_stack([y, -x])
    return centres
