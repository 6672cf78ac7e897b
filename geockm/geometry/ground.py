"""The areas on the metric plane: where they are, and which of them are neighbours."""

from __future__ import annotations

from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from geockm.geometry.arrays import (
    NO_PAIRS,
    Floats,
    Index,
    Mask,
    Pairs,
    Shapes,
    among,
    components,
    distinct,
    lengths,
    spanning,
)
from geockm.geometry.barriers import Barriers
from geockm.geometry.delaunay import SPOT, unusual_length
from geockm.geometry.gaps import join_masses
from geockm.geometry.neighbours import Neighbours, find_neighbours
from geockm.geometry.network import REACH
from geockm.geometry.outlines import dissolve, enclose
from geockm.geometry.plane import Plane, near
from geockm.geometry.shapes import TOUCH, anchors, facing, repaired
from geockm.geometry.streets import follow_streets, walkable


@dataclass(frozen=True, eq=False)
class Ground:
    """What a search needs to know about the areas, and what draws its answer.

    Attributes
    ----------
    plane, given, shapes
        The plane, and the areas as they were given and as they lie on it, made valid.
    xy
        Centroids in metres.
    others
        Areas of other plans, in metres, that outlines leave room for.
    seams
        For polygons that tile the ground, the pairs that meet inexactly; None for other areas.
    links
        Pairs of neighbours, shape (links, 2), or None when territories may be in pieces.
    leaps
        The pairs among `links` that span a gap.
    street_m
        Each area's metres of street, where streets are given.
    """

    plane: Plane
    given: gpd.GeoSeries
    shapes: Shapes
    xy: Floats
    others: Shapes
    seams: Pairs | None
    links: NDArray[np.int32] | None
    leaps: Pairs
    street_m: Floats | None
    notices: tuple[str, ...]

    def outlines(self, labels: ArrayLike) -> gpd.GeoSeries:
        """One outline per label in use, by rising label, in the input's CRS. -1 is no territory."""
        used, label = np.unique(np.append(labels, -1), return_inverse=True)
        label, count = label[:-1] - 1, len(used) - 1
        if not count:
            return self.given.iloc[:0]
        if self.seams is None:
            found = enclose(np.r_[self.shapes, self.others], np.r_[label, np.full(len(self.others), -1)])
            return gpd.GeoSeries(
                repaired(self.plane.restore(found).to_numpy(), polygons=True), crs=self.given.crs
            )

        # The input's own coordinates are dissolved, so that the outlines match the areas exactly.
        given = shapely.force_2d(self.given.to_numpy())
        area = self.seams[0, _within(label, self.seams)]
        side = np.sqrt(shapely.area(self.shapes[area])).clip(1e-9)
        width = np.zeros(count)
        np.maximum.at(
            width, label[area], np.sqrt(shapely.area(given[area])) * np.minimum(1.5 * TOUCH / side, 0.05)
        )
        found = dissolve(given, label, width)
        for collapsed in np.flatnonzero(shapely.is_empty(found)):
            trace = shapely.union_all(self.shapes[label == collapsed]).buffer(TOUCH / 2)
            found[collapsed] = self.plane.restore(np.array([trace])).iloc[0]
        return gpd.GeoSeries(found, crs=self.given.crs)

    def crossings(self, labels: ArrayLike) -> tuple[Shapes, Index, Floats]:
        """The gaps without which a territory would fall apart: lines in metres, labels and lengths."""
        label = np.asarray(labels, np.intp)
        leaps = self.leaps[:, _within(label, self.leaps)]
        if self.links is not None and leaps.size:
            links = self.links.T[:, _within(label, self.links.T)]
            piece = components(len(label), links[:, ~among(links, leaps)])
            leaps = leaps[:, np.not_equal(*piece[leaps])]
            leaps = leaps[:, spanning(piece[leaps], shapely.distance(*facing(self.shapes, leaps)))]
        lines = shapely.shortest_line(*facing(self.shapes, leaps))
        open_ = shapely.length(lines) > TOUCH
        return lines[open_], label[leaps[0, open_]], shapely.length(lines[open_])


def _within(label: Index, pairs: NDArray[np.integer]) -> Mask:
    """Which pairs lie within one territory."""
    a, b = label[pairs]
    within: Mask = (a == b) & (a >= 0)
    return within


def survey(
    shapes: gpd.GeoSeries,
    plane: Plane,
    *,
    contiguity: bool = True,
    max_gap: float | None = None,
    streets: gpd.GeoDataFrame | None = None,
    barriers: gpd.GeoDataFrame | None = None,
    others: gpd.GeoSeries | None = None,
    labels: ArrayLike | None = None,
) -> Ground:
    """Measure the areas and find their neighbours.

    Parameters
    ----------
    shapes
        The areas, none missing or empty. Every layer is in their CRS.
    plane
        The plane to measure on.
    contiguity
        Whether links are wanted.
    max_gap
        Areas more than this many metres apart are not neighbours, unless they touch.
    streets, barriers
        Lines to walk along, and lines or polygons not to cross.
    others
        Nearby areas that are planned separately, which the outlines leave room for.
    labels
        An existing plan, -1 for no territory. Where very many areas are all neighbours, only some
        of the links are listed; those that this plan relies on are then among them.
    """
    flat = plane.project(shapes)
    dimension = shapely.get_dimensions(flat)
    flat = repaired(flat)
    xy = shapely.get_coordinates(shapely.centroid(flat))
    if plane.crs is not None:
        xy = xy.round(SPOT)  # so that the input's CRS leaves no trace in the plan
    label = None if labels is None else np.asarray(labels, np.intp)
    nothing = np.empty(0, object)
    fences = Barriers(nothing if barriers is None else plane.project(near(barriers, shapes).geometry))
    spots = fences.ashore(anchors(flat)) if fences or streets is not None else xy

    found = find_neighbours(flat, xy, fences, label, points=dimension.min() == 0)
    links = found.links[:, ~fences.separate(flat, spots, found.links)]
    leaps, street_m, notices = found.leaps, None, []
    if streets is not None:
        along = follow_streets(walkable(near(streets, shapes), plane), flat, spots, fences, label)
        off_street = links[:, along.stranded[links].any(axis=0)]
        links, street_m = distinct(along.links, off_street), along.metres
        joins = join_masses(flat, components(len(xy), links), np.arange(len(xy)), NO_PAIRS, fences)
        joins = joins[:, ~fences.separate(flat, spots, joins)]
        links, leaps = distinct(links, joins), distinct(leaps[:, among(leaps, off_street)], joins)
    if max_gap is not None:
        links = links[:, shapely.dwithin(*facing(flat, links), max(max_gap, TOUCH))]
    leaps = leaps[:, among(leaps, links)] if contiguity else NO_PAIRS
    return Ground(
        plane,
        shapes,
        flat,
        xy,
        nothing if others is None else repaired(plane.project(others)),
        found.seams if dimension.min() == 2 else None,
        np.ascontiguousarray(links.T, np.int32) if contiguity else None,
        leaps,
        street_m,
        tuple(notices),
    )
