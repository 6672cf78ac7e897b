"""One outline per territory. Labels here run from 0 without gaps; -1 marks no territory."""

import numpy as np
import shapely

from geockm.geometry.arrays import Floats, Index, Shapes, classes, components, lengths
from geockm.geometry.delaunay import Mesh, triangulate, unusual_length
from geockm.geometry.regions import regions, sites
from geockm.geometry.shapes import anchors, collect, dots, multipolygons, repaired

STEP = 10.0
"""Metres between the points that stand in for a line or a building."""

CONCAVITY = 0.6
"""From 0, where an outline follows every inlet among its points, to 1, where it is convex."""

BATCH = 200
"""Territories that are dissolved in one call, and redone if any of them is no clean tiling."""


def dissolve(shapes: Shapes, labels: Index, seams: Floats) -> Shapes:
    """The union of each territory's polygons, with cracks up to its width in `seams` closed."""
    used = labels >= 0
    groups = collect(repaired(shapes[used], polygons=True), labels[used], len(seams))
    outlines = np.empty_like(groups)
    cracked = np.flatnonzero(seams)
    grown = shapely.buffer(groups[cracked], seams[cracked] / 2, join_style="mitre")
    outlines[cracked] = shapely.buffer(grown, -seams[cracked] / 2, join_style="mitre")
    clean = np.flatnonzero(seams == 0)
    for batch in np.split(clean, range(BATCH, len(clean), BATCH)):
        try:
            outlines[batch] = shapely.coverage_union_all(groups[batch, None], axis=1)
        except shapely.GEOSException:
            continue
    failed = ~shapely.is_valid(outlines)
    outlines[failed] = shapely.union_all(groups[failed, None], axis=1)
    return outlines


def enclose(shapes: Shapes, labels: Index) -> Shapes:
    """Outlines around points, lines or buildings that hug them and do not overlap."""
    xy, owner = dots(shapes, STEP, most=100)
    xy, label = sites(np.vstack([anchors(shapes), xy]), np.r_[labels, labels[owner]])
    mesh = triangulate(xy)
    label = np.r_[label, [-1] * 4]
    polygons, territory, reach = regions(mesh, label)
    outlines = multipolygons(repaired(polygons, polygons=True), territory, labels.max() + 1)

    margin, piece = _margins_and_pieces(mesh, label, np.bincount(labels[labels >= 0]))
    # A territory that is hemmed in by others needs no trimming, and in a town most are.
    exposed = np.unique(territory[reach > 2 * margin[territory]])
    chosen = np.isin(label, exposed)
    hulls = _hulls(mesh.xy[chosen], np.searchsorted(exposed, label[chosen]), piece[chosen], margin[exposed])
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
    # About two thirds of the distance between the areas if they were evenly spread.
    margin = radius * np.maximum(1.7 / np.sqrt(areas), 0.04)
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
