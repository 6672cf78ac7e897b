"""Neighbours among points."""

from typing import NamedTuple

import numpy as np
import pythoncdt as cdt

from geockm.geometry.arrays import Floats, Index, Pairs, classes, lengths, locate, pair_keys, spanning
from geockm.geometry.colocated import SPOT, list_links, share_out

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

UNUSUAL = 15
"""A link is unusually long at this many times the lower quartile of all links."""


class Mesh(NamedTuple):
    """A Delaunay triangulation of some points and, last, four far corners that enclose them.

    Attributes
    ----------
    xy
        The points and the corners.
    tail, head, apex
        Each side of each triangle runs anticlockwise from `tail` to `head`, opposite `apex`.
        Triangle t has the sides 3t, 3t + 1 and 3t + 2.
    beyond
        Per side, the triangle that lies across it.
    """

    xy: Floats
    tail: Index
    head: Index
    apex: Index
    beyond: Index


def triangulate(xy: Floats) -> Mesh:
    """Triangulate distinct points. The corners make one point, or a straight row, no special case."""
    far = 1000 * (np.ptp(xy, axis=0).max() + 1) * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    xy = np.vstack([xy, xy.min(axis=0) + far])
    mesh = cdt.Triangulation(cdt.VertexInsertionOrder.AUTO, cdt.IntersectingConstraintEdges.NOT_ALLOWED, 0.0)
    mesh.insert_vertices(np.ascontiguousarray(xy))
    mesh.erase_super_triangle()
    triangles = mesh.triangles_array()
    corners = triangles["vertices"].astype(np.intp)
    tail, head, apex = (corners.take(turn, axis=1).ravel() for turn in ([0, 1, 2], [1, 2, 0], [2, 0, 1]))
    return Mesh(xy, tail, head, apex, triangles["neighbors"].astype(np.intp).ravel())


def delaunay_pairs(xy: Floats) -> tuple[Pairs, Floats]:
    """The pairs of points that share a Delaunay edge or a spot, and the metres of their Voronoi border."""
    xy = xy.round(SPOT)
    first, spot = classes(*xy.T)
    xy = xy[first]
    pairs, metres = _edges(triangulate(xy))
    if _is_row(xy):
        chain = spanning(pairs, lengths(xy, pairs))
        pairs, metres = pairs[:, chain], metres[chain]
    order = np.argsort(pair_keys(pairs))
    pairs, metres = pairs.take(order, axis=1), metres[order]
    links = list_links(spot, pairs)
    return links, metres if len(first) == len(spot) else share_out(metres, locate(spot[links], pairs))


def unusual_length(length: Floats) -> float:
    """The length beyond which a link between points is a leap across empty ground."""
    length = length[length > 10.0**-SPOT]
    return max(LEAP, UNUSUAL * float(np.quantile(length, 0.25, method="lower"))) if len(length) else LEAP


def _edges(mesh: Mesh) -> tuple[Pairs, Floats]:
    """The edges between real points, and their Voronoi borders within the settled ground.

    Edges that hang on the last digits of a coordinate are left out.
    """
    inner = np.flatnonzero((mesh.tail < mesh.head) & (mesh.head < len(mesh.xy) - 4))
    tail, head = mesh.tail[inner], mesh.head[inner]
    opposite = (mesh.tail[::3] + mesh.tail[1::3] + mesh.tail[2::3])[mesh.beyond[inner]] - tail - head
    z = mesh.xy.view(np.complex128)[:, 0]
    third = z[np.array([mesh.apex[inner], opposite])]
    u, v = z[tail] - third, z[head] - third
    turn, length = u * v.conj(), abs(u[0] - v[0])
    angle = np.arctan2(abs(turn.imag), turn.real)
    sure = (angle.max(axis=0) < np.pi - FLAT) & (angle.sum(axis=0) < np.pi - TIE)
    # An edge with a longer one in both its triangles always stays, which keeps the graph connected.
    doubt = np.flatnonzero(~sure)
    sure[doubt] = (length[doubt] <= np.maximum(abs(u[:, doubt]), abs(v[:, doubt]))).all(axis=0)

    # The border runs between the two circumcentres, each half the edge times a cotangent from its middle.
    settled = SETTLED * np.median(length) if len(length) else 0
    reach = np.sqrt((settled**2 - length**2 / 4).clip(0))
    metres = (length / 2 * turn.real / abs(turn.imag).clip(1e-12)).clip(-reach, reach).sum(axis=0).clip(0)
    return np.array([tail[sure], head[sure]]), metres[sure]


def _is_row(xy: Floats) -> bool:
    centred = xy - xy.mean(axis=0)
    width, length = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    return bool(width <= min(ROW_WIDTH, length / 10))
