"""Outlines that hug points, lines or buildings, and do not overlap."""

from collections.abc import Callable

import numpy as np
import shapely

from geockm.core.problem import Floats
from geockm.geometry.arrays import Index, Shapes, classes, components, lengths
from geockm.geometry.barriers import CLEARANCE, Barriers
from geockm.geometry.colocated import SPOT
from geockm.geometry.delaunay import Mesh, inner_sides, triangulate, unusual_length
from geockm.geometry.shapes import anchors, collect, dots, multipolygons, parts, polygonal
from geockm.geometry.voronoi import Sites, regions

STEP = 10.0
"""Metres between the points that stand in for a line or a building."""

MOST_DOTS = 100
"""The most such points for one line or ring."""

MARGIN, LEAST_MARGIN = 1.4, 0.04
"""A margin is `MARGIN` radii over the root of the number of areas, but at least `LEAST_MARGIN` radii."""

CONCAVITY = 0.6
"""From 0, where an outline follows every inlet among its points, to 1, where it is convex."""

NEAR = 3.0
"""A border within this many margins of a territory's points is not trimmed."""

OVERSHOOT = 0.4
"""Share of the margin by which trimming passes outside such a border, so as not to nick it."""


def find_sites(shapes: Shapes) -> Sites:
    """Triangulate a point on each shape, and dots along the edges of those that have any."""
    xy, owner = dots(shapes, STEP, MOST_DOTS)
    xy = np.vstack([anchors(shapes), xy]).round(SPOT)
    first, vertex = classes(*xy.T)
    return Sites(triangulate(xy[first]), np.r_[np.arange(len(shapes)), owner], vertex)


def enclose(shapes: Shapes, sites: Sites, labels: Index, barriers: Barriers) -> Shapes:
    """One outline per label. Labels run from 0 without gaps, and -1 is no territory."""
    mesh, label = sites.labelled(labels)
    outlines, corners, nearest = regions(mesh, label)
    outlines = polygonal(outlines)

    margin, piece = _margins_and_pieces(mesh, label, np.bincount(labels[labels >= 0]))
    # Borders near the points stay as they are, so a territory among others needs no trimming at all.
    ray = corners - mesh.xy[nearest]
    reach = np.hypot(*ray.T) / margin[label[nearest]]
    exposed, close = np.unique(label[nearest[reach > NEAR]]), (reach > 1 - OVERSHOOT) & (reach <= NEAR)
    drawn_in = corners[close] - ray[close] * (1 - OVERSHOOT) / reach[close, None]
    xy, point = np.vstack([mesh.xy, drawn_in]), np.r_[np.arange(len(label)), nearest[close]]
    chosen = np.isin(label[point], exposed)
    xy, point = xy[chosen], point[chosen]
    hulls = _hulls(xy, exposed.searchsorted(label[point]), piece[point], margin[exposed])
    outlines[exposed] = shapely.intersection(outlines[exposed], hulls)
    if barriers:
        _stop_at(barriers, outlines, shapes, labels)
    _keep_whole(outlines, shapes, labels)
    return outlines


def _margins_and_pieces(mesh: Mesh, label: Index, areas: Index) -> tuple[Floats, Index]:
    """The room that each territory gets around its points, and the pieces that leaps cut it into."""
    sides = inner_sides(mesh)
    edges = np.array([mesh.tail[sides], mesh.head[sides]])
    length = lengths(mesh.xy, edges)
    usual = length < unusual_length(length)
    piece = components(
        len(label), edges.compress(usual & np.equal(*label[edges]) & (label[edges[0]] >= 0), axis=1)
    )

    centre = np.column_stack([np.bincount(piece, axis) / np.bincount(piece) for axis in mesh.xy.T])
    used = label >= 0
    variance = np.bincount(label[used], ((mesh.xy - centre[piece])[used] ** 2).sum(axis=1))
    radius = np.sqrt(variance / np.bincount(label[used]))
    # About half the distance between the areas if they were evenly spread.
    margin = radius * np.maximum(MARGIN / np.sqrt(areas), LEAST_MARGIN)
    # A territory of a few close points has no size to go by, and would be a speck.
    apart = length[length > 10.0**-SPOT]
    return np.maximum(margin, np.median(apart) / 2 if len(apart) else STEP), piece


def _hulls(xy: Floats, label: Index, piece: Index, margin: Floats) -> Shapes:
    """Per label, the concave hulls of its pieces with a margin."""
    # Points much closer than the margin cannot show in the result, and only cost time.
    thinned = classes(piece, *(xy // (margin[label, None] / 2)).T)[0]
    first, piece = classes(piece[thinned])
    hulls = shapely.concave_hull(shapely.multipoints(xy[thinned], indices=piece), CONCAVITY)
    grown: Shapes = shapely.buffer(collect(hulls, label[thinned[first]], len(margin)), margin, quad_segs=4)
    return grown


def _stop_at(barriers: Barriers, outlines: Shapes, shapes: Shapes, labels: Index) -> None:
    """Cut off the parts of outlines that lie beyond a barrier and hold none of their areas."""
    cut = _patch(outlines, shapely.difference, *barriers.strips(outlines))
    pieces, owner = parts(outlines[cut], 2)
    piece, area = shapely.STRtree(shapes).query(pieces, "dwithin", distance=CLEARANCE)
    held = np.isin(np.arange(len(pieces)), piece[labels[area] == cut[owner[piece]]])
    kept = held | ~np.isin(owner, owner[held])
    outlines[cut] = multipolygons(pieces[kept], owner[kept], len(cut))


def _keep_whole(outlines: Shapes, shapes: Shapes, labels: Index) -> None:
    """Lead each border around the polygons that it cuts through."""
    solid = np.flatnonzero((shapely.get_dimensions(shapes) == 2) & (labels >= 0))
    if not len(solid):
        return
    shapely.prepare(outlines)
    cut = solid[~shapely.covers(outlines[labels[solid]], shapes[solid])]
    whole = polygonal(shapes[cut])
    territory, hit = shapely.STRtree(whole).query(outlines, "intersects")
    foreign = labels[cut[hit]] != territory
    _patch(outlines, shapely.difference, whole[hit[foreign]], territory[foreign])
    _patch(outlines, shapely.union, whole, labels[cut])


def _patch(
    outlines: Shapes, overlay: Callable[[Shapes, Shapes], Shapes], patches: Shapes, label: Index
) -> Index:
    """Overlay each outline with the patches that have its label, and return the labels changed."""
    changed, label = np.unique(label, return_inverse=True)
    merged = shapely.union_all(collect(patches, label, len(changed))[:, None], axis=1)
    outlines[changed] = overlay(outlines[changed], merged)
    return changed
