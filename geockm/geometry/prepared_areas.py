"""The areas on the metric plane: where they are, and which of them are neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import ArrayLike

from geockm.core import NONE, Borders, Places, Problem
from geockm.core.contiguity import links_within
from geockm.core.problem import Floats, Ints
from geockm.core.routing.travel import Travel
from geockm.geometry.arrays import Index, Pairs, Shapes, among, components
from geockm.geometry.barriers import Barriers
from geockm.geometry.colocated import find_spots, seated
from geockm.geometry.dissolve import dissolve
from geockm.geometry.gaps import shortest_joins
from geockm.geometry.links import AreaLinks, link_areas
from geockm.geometry.neighbours import find_neighbours
from geockm.geometry.outlines import enclose, find_sites
from geockm.geometry.plane import Plane
from geockm.geometry.shapes import TOUCH, centroids, gap_lines, polygonal, repaired
from geockm.geometry.voronoi import Sites

_OTHER = NONE - 1  # the label of an area that is planned separately


@dataclass(frozen=True, eq=False)
class PreparedAreas:
    """What it takes to search for, judge and draw any plan of the areas.

    Attributes
    ----------
    plane, given, shapes
        The plane, and the areas as they were given and as they lie on it, made valid.
    xy, spot
        Centroids in metres, and per area a number that it shares with those of the same shape.
    others, barriers
        Areas of other plans that outlines leave room for, and barriers that they stop at.
    seams
        For polygons that tile the ground, the pairs that meet inexactly; None for other areas.
    sites
        For points, their triangulation.
    places, leaps
        All neighbours, and the pairs of places among them that span a gap.
    linked, contiguity
        As many links as the search needs, and whether territories must be in one piece at all.
    travel, stretch, street_m
        Where streets are given: their graph with each area's node, each area's stretch, and its metres.
    oddities
        The starts of further notices, each with the areas that it is to name.
    """

    plane: Plane
    given: gpd.GeoSeries
    shapes: Shapes
    xy: Floats
    spot: Index
    others: gpd.GeoSeries
    barriers: Barriers
    seams: Pairs | None
    sites: Sites | None
    places: Places
    leaps: Pairs
    linked: AreaLinks
    contiguity: bool
    travel: Travel | None
    stretch: Index | None
    street_m: Floats | None
    notices: tuple[str, ...]
    oddities: dict[str, Index]

    @property
    def links(self) -> Ints | None:
        """The links, shape (links, 2), or None when territories may be in pieces."""
        return self.linked.links if self.contiguity else None

    def problem(self, demand: Floats, capacity: Floats) -> Problem:
        """The problem of these areas with no limit but capacity and contiguity."""
        plain = Problem(
            self.xy, demand, capacity, other_borders=self.linked.other_borders, stretch=self.stretch
        )
        if self.links is None:
            return plain
        size, (one, other) = np.bincount(self.places.place), self.places.pairs.T
        thinned = len(self.links) < size[one] @ size[other] + size @ (size - 1) // 2
        return replace(plain, **self.linked._asdict(), places=self.places if thinned else None)

    def search_xy(self) -> Floats:
        """`xy` for the search, which cannot cut up a crowd on one spot unless it has some extent.

        No area moves by more than 7.1 m. Distances and radii are to be measured on `xy`.
        """
        return self.xy if self.links is None else seated(self.xy, self.spot, self.links.T)

    def outlines(self, labels: ArrayLike) -> gpd.GeoSeries:
        """One outline per label in use, by rising label, in the input's CRS. -1 is no territory."""
        label = np.unique(np.append(labels, -1), return_inverse=True)[1][:-1] - 1
        if label.max() < 0:
            return self.given.iloc[:0]
        if self.seams is None:
            label = np.append(label, np.full(len(self.others), -1))
            found = enclose(self._with_others, self._all_sites, label, self.barriers)
            found = self.plane.restore(found).to_numpy()
        else:
            cracked = self.seams[0, np.equal(*label[self.seams]) & (label[self.seams[0]] >= 0)]
            found = dissolve(self.given.to_numpy(), self.shapes, label, cracked)
            # A territory of collapsed polygons alone has nothing to dissolve.
            flat = np.flatnonzero(shapely.is_empty(found))
            traces = [shapely.buffer(shapely.union_all(self.shapes[label == t]), TOUCH / 2) for t in flat]
            found[flat] = self.plane.restore(np.array(traces, object)).to_numpy()
        return gpd.GeoSeries(polygonal(found), crs=self.given.crs)

    def border_among_others(self, labels: Ints) -> float:
        """The metres of border between territories, and half of those with the `others`."""
        (pairs, metres), label = self._all_borders, np.append(labels, np.full(len(self.others), _OTHER))
        ends = label[pairs.T]
        share = np.not_equal(*ends) * (ends != NONE).all(axis=0) * (ends != _OTHER).mean(axis=0)
        return float(share @ metres)

    @cached_property
    def _all_borders(self) -> Borders:
        shapes, points = self._with_others, shapely.get_dimensions(self._with_others) == 0
        first, spot = find_spots(shapes, xy := centroids(shapes), points=points.all())
        found = find_neighbours(shapes[first], xy[first], Barriers(shapes[:0]), None, points=points.any())
        links, metres, unlinked, _ = link_areas(found, shapes[first], spot, contiguity=self.contiguity)
        return Borders(np.r_[links, unlinked.pairs], np.r_[metres, unlinked.metres])

    @cached_property
    def _with_others(self) -> Shapes:
        return np.append(self.shapes, repaired(self.plane.project(self.others)))

    @cached_property
    def _all_sites(self) -> Sites:
        return self.sites if self.sites and self.others.empty else find_sites(self._with_others)

    def route_lines(self, paths: Sequence[Ints]) -> gpd.GeoSeries:
        """A line in the input's CRS for each path of nodes of `travel`. That of one node has no length."""
        if self.travel is None or not paths:
            return self.given.iloc[:0]
        xy = self.travel.streets.xy
        lines = [shapely.linestrings(xy[np.resize(path, max(len(path), 2))]) for path in paths]
        return self.plane.restore(np.array(lines, object))

    def crossings(self, labels: ArrayLike) -> tuple[Shapes, Index, Floats]:
        """The gaps without which a territory would fall apart: lines in metres, labels and lengths."""
        label, (place, pairs) = np.asarray(labels, np.intp), self.places
        leaps = links_within(Places(place, self.leaps.T), np.where(np.isin(place, self.leaps), label, NONE)).T
        if leaps.size:
            solid = Places(place, pairs[~among(pairs.T.astype(np.intp), self.leaps)])
            links = links_within(solid, np.where(np.isin(label, label[leaps]), label, NONE))
            leaps = shortest_joins(self.shapes, components(len(label), links.T), leaps)
        lines = gap_lines(self.shapes, leaps)
        gap = shapely.length(lines)
        return lines[gap > TOUCH], label[leaps[0, gap > TOUCH]], gap[gap > TOUCH]
