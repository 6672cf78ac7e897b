"""One outline per territory. Labels here run from 0 without gaps; -1 marks no territory."""

from contextlib import suppress

import numpy as np
import shapely

from geockm.geometry.arrays import Floats, Index, Shapes, classes, components, lengths
from geockm.geometry.delaunay import Mesh, triangulate, unusual_length
from geockm.geometry.regions import regions, sites
from geockm.geometry.shapes import anchors, collect, dots, repaired, rings

STEP = 10.0
"""Metres between the points that stand in for a line or a building."""

CONCAVITY = 0.6
"""From 0, where an outline follows every inlet among its points, to 1, where it is convex."""

NEAR = 2.5
"""A border within this many margins of a territory's points is not trimmed."""

CRACK = 1.5
"""Cracks up to this many metres wide, or a twentieth of an area, are closed."""

INTRICATE = 10_000
"""Around an area with more vertices, closing cracks takes longer than their look is worth."""

BATCH = 200
"""Territories that are dissolved in one call, and redone if any of them is no clean tiling."""


def dissolve(given: Shapes, metres: Shapes, labels: Index, cracked: Index) -> Shapes:
    """The union of each territory's polygons, in their `given` coordinates so that the two match.

    The areas in `cracked` meet others inexactly, and their territories have such cracks closed.
    """
    used, count = labels >= 0, labels.max() + 1
    groups = collect(repaired(shapely.force_2d(given[used]), polygons=True), labels[used], count)
    outlines = np.empty_like(groups)
    clean = np.setdiff1d(np.arange(count), labels[cracked])
    for batch in np.split(clean, range(BATCH, len(clean), BATCH)):
        with suppress(shapely.GEOSException):
            outlines[batch] = shapely.coverage_union_all(groups[batch, None], axis=1)
    left = ~shapely.is_valid(outlines)
    outlines[left] = shapely.union_all(groups[left, None], axis=1)

    # Half a crack in the given unit, which comparing an area with its image in metres reveals.
    side, side_m = np.sqrt(shapely.area([given[cracked], metres[cracked]]))
    half = np.zeros(count)
    np.maximum.at(half, labels[cracked], side * CRACK / side_m.clip(20 * CRACK) / 2)
    half[labels[used & (shapely.get_num_coordinates(given) > INTRICATE)]] = 0
    mend = (half > 0) & (np.bincount(rings(outlines)[1], minlength=count) > 1)
    grown = shapely.buffer(outlines[mend], half[mend], join_style="mitre")
    outlines[mend] = shapely.buffer(grown, -half[mend], join_style="mitre")
    return outlines


def enclose(shapes: Shapes, labels: Index) -> Shapes:
    """Outlines around points, lines or buildings that hug them and do not overlap."""
    xy, owner = dots(shapes, STEP, most=100)
    xy, label = sites(np.vstack([anchors(shapes), xy]), np.r_[labels, labels[owner]])
    mesh = triangulate(xy)
    label = np.r_[label, [-1] * 4]
    outlines, corners, nearest = regions(mesh, label)
    outlines = repaired(outlines, polygons=True)

    margin, piece = _margins_and_pieces(mesh, label, np.bincount(labels[labels >= 0]))
    # Borders near the points stay as they are, so a territory among others needs no trimming at all.
    ray = corners - mesh.xy[nearest]
    reach = np.hypot(*ray.T) / margin[label[nearest]]
    exposed, close = np.unique(label[nearest[reach > NEAR]]), (reach > 0.6) & (reach <= NEAR)
    drawn_in = corners[close] - ray[close] * 0.6 / reach[close, None]
    xy, point = np.vstack([mesh.xy, drawn_in]), np.r_[np.arange(len(label)), nearest[close]]
    chosen = np.isin(label[point], exposed)
    xy, point = xy[chosen], point[chosen]
    hulls = _hulls(xy, exposed.searchsorted(label[point]), piece[point], margin[exposed])
    outlines[exposed] = shapely.intersection(outlines[exposed], hulls)
    _keep_whole(outlines, shapes, labels)
    return outlines


def _margins_and_pieces(mesh: Mesh, label: Index, areas: Index) -> tuple[Floats, Index]:
    """The room that each territory gets around its points, and the pieces that leaps cut it into."""
    edges = np.array([mesh.tail, mesh.head])
    edges = edges[:, (mesh.tail < mesh.head) & (mesh.head < len(label) - 4)]
    length = lengths(mesh.xy, edges)
    usual = length < unusual_length(length)
    piece = components(len(label), edges[:, usual & np.equal(*label[edges])])

    centre = np.column_stack([np.bincount(piece, axis) / np.bincount(piece) for axis in mesh.xy.T])
    used = label >= 0
    variance = np.bincount(label[used], ((mesh.xy - centre[piece])[used] ** 2).sum(axis=1))
    radius = np.sqrt(variance / np.bincount(label[used]))
    # About half the distance between the areas if they were evenly spread.
    margin = radius * np.maximum(1.4 / np.sqrt(areas), 0.04)
    # A territory on a single spot has no size to go by.
    spacing = np.median(length[length > 0.001]) if (length > 0.001).any() else 2 * STEP
    return np.where(margin > 0.001, margin, spacing / 2), piece


def _hulls(xy: Floats, label: Index, piece: Index, margin: Floats) -> Shapes:
    """Per label, the concave hulls of its pieces with a margin."""
    # Points much closer than the margin cannot show in the result, and only cost time.
    thinned = classes(piece, *(xy // (margin[label, None] / 2)).T)[0]
    first, piece = classes(piece[thinned])
    hulls = shapely.concave_hull(shapely.multipoints(xy[thinned], indices=piece), CONCAVITY)
    grown: Shapes = shapely.buffer(collect(hulls, label[thinned[first]], len(margin)), margin, quad_segs=4)
    return grown


def _keep_whole(outlines: Shapes, shapes: Shapes, labels: Index) -> None:
    """Lead each border around the polygons that it cuts through."""
    solid = np.flatnonzero((shapely.get_dimensions(shapes) == 2) & (labels >= 0))
    if not len(solid):
        return
    shapely.prepare(outlines)
    cut = solid[~shapely.covers(outlines[labels[solid]], shapes[solid])]
    whole = repaired(shapes[cut], polygons=True)
    territory, hit = shapely.STRtree(whole).query(outlines, "intersects")
    foreign = labels[cut[hit]] != territory
    for change, found, label in (
        (shapely.difference, whole[hit[foreign]], territory[foreign]),
        (shapely.union, whole, labels[cut]),
    ):
        changed = np.unique(label)
        patches = shapely.union_all(collect(found, label, len(outlines))[changed, None], axis=1)
        outlines[changed] = change(outlines[changed], patches)
