"""Neighbours among points."""

from typing import NamedTuple

import numpy as np
import pythoncdt as cdt

from geockm.core.problem import Bools, Floats
from geockm.geometry.arrays import Index, Pairs, classes, find_among, lengths, spanning
from geockm.geometry.colocated import SPOT, divide, list_links

FLAT = 0.01
"""A triangle with an angle within this many radians of straight is three points of one row."""

TIE = 0.0005
"""Four points within this many radians of one circle, as in a grid, have no diagonal: either would do."""

ROW_WIDTH = 2.0
"""Points that a strip this many metres wide can hold are a row."""

LEAP = 500.0
"""A link of fewer metres is never unusually long."""

SETTLED = 3.0
"""The ground is settled within this many median links of a point."""

_BATCH = 20_000
"""Edges that are weighed in one call, which keeps them in the processor's cache."""

UNUSUAL = 15
"""A link is unusually long at this many times the lower quartile of all links."""


class Mesh(NamedTuple):
    """A Delaunay triangulation of some points and, last, four far corners that enclose them.

    Attributes
    ----------
    xy
        The points and the corners.
    tail, head
        Each side of each triangle runs anticlockwise from `tail` to `head`.
        Triangle t has the sides 3t, 3t + 1 and 3t + 2.
    beyond
        Per side, the triangle that lies across it.
    """

    xy: Floats
    tail: Index
    head: Index
    beyond: Index


class Triangulation(NamedTuple):
    """The `pairs` of points that share an edge or a spot, and the `metres` of their Voronoi borders.

    Each point is a `vertex` of the `mesh`.
    """

    pairs: Pairs
    metres: Floats
    mesh: Mesh
    vertex: Index


def triangulate(xy: Floats) -> Mesh:
    """Triangulate distinct points. The corners make one point, or a straight row, no special case."""
    far = 1000 * (np.ptp(xy, axis=0).max() + 1) * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    xy = np.vstack([xy, xy.min(axis=0) + far])
    mesh = cdt.Triangulation(cdt.VertexInsertionOrder.AUTO, cdt.IntersectingConstraintEdges.NOT_ALLOWED, 0.0)
    mesh.insert_vertices(np.ascontiguousarray(xy))
    mesh.erase_super_triangle()
    triangles = mesh.triangles_array()
    corners = triangles["vertices"].astype(np.intp)
    beyond = triangles["neighbors"].astype(np.intp)
    return Mesh(xy, corners.ravel(), np.roll(corners, -1, axis=1).ravel(), beyond.ravel())


def delaunay(xy: Floats) -> Triangulation:
    """Triangulate any points, repeated ones too."""
    xy = xy.round(SPOT)
    first, spot = classes(*xy.T)
    xy = xy[first]
    mesh = triangulate(xy)
    inner = inner_sides(mesh)
    inner = inner[np.argsort(mesh.tail[inner] << 32 | mesh.head[inner])]
    pairs = np.array([mesh.tail[inner], mesh.head[inner]])
    settled = SETTLED * np.median(lengths(xy, pairs)) if len(inner) else 0.0
    batches = [_weigh(mesh, sides, settled) for sides in np.array_split(inner, len(inner) // _BATCH + 1)]
    sure, metres = map(np.concatenate, zip(*batches, strict=True))
    pairs, metres = pairs.compress(sure, axis=1), metres[sure]
    if _is_row(xy):
        chain = spanning(pairs, lengths(xy, pairs))
        pairs, metres = pairs[:, chain], metres[chain]
    links = list_links(spot, pairs)
    if len(first) < len(spot):
        metres = divide(metres, find_among(spot[links], pairs))
    return Triangulation(links, metres, mesh, spot)


def inner_sides(mesh: Mesh) -> Index:
    """One side for each edge between two real points."""
    return np.flatnonzero((mesh.tail < mesh.head) & (mesh.head < len(mesh.xy) - 4))


def unusual_length(length: Floats) -> float:
    """The length beyond which a link between points is a leap across empty ground."""
    length = length[length > 10.0**-SPOT]
    return max(LEAP, UNUSUAL * float(np.quantile(length, 0.25, method="lower"))) if len(length) else LEAP


def _weigh(mesh: Mesh, sides: Index, settled: float) -> tuple[Bools, Floats]:
    """Which edges do not hang on the last digits of a coordinate, and their borders on settled ground."""
    tail, head, corners = mesh.tail[sides], mesh.head[sides], mesh.tail.reshape(-1, 3)
    a, b, c = corners.take([sides // 3, mesh.beyond[sides]], axis=0).transpose(2, 0, 1)
    z = mesh.xy.view(np.complex128)[:, 0]
    third = z[a + b + c - tail - head]
    u, v = z[tail] - third, z[head] - third
    turn, length = u * v.conj(), abs(u[0] - v[0])
    angle = np.arctan2(abs(turn.imag), turn.real)
    sure = (angle.max(axis=0) < np.pi - FLAT) & (angle.sum(axis=0) < np.pi - TIE)
    # An edge with a longer one in both its triangles always stays, which keeps the graph connected.
    doubt = np.flatnonzero(~sure)
    sure[doubt] = (length[doubt] <= np.maximum(abs(u[:, doubt]), abs(v[:, doubt]))).all(axis=0)

    # The border runs between the two circumcentres, each half the edge times a cotangent from its middle.
    reach = np.sqrt((settled**2 - length**2 / 4).clip(0))
    metres = (length / 2 * turn.real / abs(turn.imag).clip(1e-12)).clip(-reach, reach).sum(axis=0).clip(0)
    return sure, metres


def _is_row(xy: Floats) -> bool:
    centred = xy - xy.mean(axis=0)
    width, length = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    return bool(width <= min(ROW_WIDTH, length / 10))
