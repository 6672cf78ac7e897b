"""The areas on the metric plane: where they are, and which of them are neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import ArrayLike

from geockm.core import NONE, Places, Problem
from geockm.core.contiguity import links_within
from geockm.core.problem import Ints
from geockm.core.routing.travel import Travel
from geockm.geometry.arrays import NO_PAIRS, Floats, Index, Pairs, Shapes, among, components, distinct
from geockm.geometry.barriers import Barriers
from geockm.geometry.colocated import SPOT, find_spots, list_links, seated
from geockm.geometry.dissolve import dissolve
from geockm.geometry.gaps import shortest_joins
from geockm.geometry.links import Links, link_areas
from geockm.geometry.neighbours import find_neighbours
from geockm.geometry.oddities import odd_shapes
from geockm.geometry.outlines import enclose
from geockm.geometry.plane import Plane
from geockm.geometry.shapes import TOUCH, centroids, gap_lines, polygonal, repaired, within
from geockm.geometry.streets.network import FAR, build_network
from geockm.geometry.streets.street_graph import join_networks
from geockm.geometry.streets.street_neighbours import follow_streets
from geockm.geometry.streets.walkable import covered

MOST_MEASURED = 2_000_000
"""Under `max_gap` each pair of areas along the streets is measured; beyond this many, a few for each."""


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
    places: Places
    leaps: Pairs
    linked: Links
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
        return self.xy if self.links is None else seated(self.xy, self.links.T.astype(np.intp))

    def outlines(self, labels: ArrayLike) -> gpd.GeoSeries:
        """One outline per label in use, by rising label, in the input's CRS. -1 is no territory."""
        label = np.unique(np.append(labels, -1), return_inverse=True)[1][:-1] - 1
        if label.max() < 0:
            return self.given.iloc[:0]
        if self.seams is None:
            others = repaired(self.plane.project(self.others))
            label = np.append(label, np.full(len(others), -1))
            found = self.plane.restore(enclose(np.r_[self.shapes, others], label, self.barriers)).to_numpy()
        else:
            cracked = self.seams[0, np.equal(*label[self.seams]) & (label[self.seams[0]] >= 0)]
            found = dissolve(self.given.to_numpy(), self.shapes, label, cracked)
            # A territory of collapsed polygons alone has nothing to dissolve.
            flat = np.flatnonzero(shapely.is_empty(found))
            traces = [shapely.buffer(shapely.union_all(self.shapes[label == t]), TOUCH / 2) for t in flat]
            found[flat] = self.plane.restore(np.array(traces, object)).to_numpy()
        return gpd.GeoSeries(polygonal(found), crs=self.given.crs)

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


def prepare(
    shapes: gpd.GeoSeries,
    *,
    contiguity: bool = True,
    max_gap: float | None = None,
    streets: gpd.GeoDataFrame | None = None,
    depot: gpd.GeoSeries | None = None,
    barriers: gpd.GeoSeries | None = None,
    others: gpd.GeoSeries | None = None,
) -> PreparedAreas:
    """Measure the areas and find their neighbours.

    Parameters
    ----------
    shapes
        The areas, none missing or empty. Every layer is in their CRS.
    contiguity
        Whether links are wanted.
    max_gap
        Areas more than this many metres apart are not neighbours, unless they touch.
    streets, depot
        Lines to walk along, as `select_walkable` gives them, and the one point where rounds begin.
    barriers
        Lines or polygons not to cross.
    others
        Nearby areas that are planned separately, which the outlines leave room for.
    """
    plane = Plane.fit(shapes)
    flat = plane.project(shapes)
    dimension = shapely.get_dimensions(flat)
    invalid = ~shapely.is_valid(flat) if dimension.max() else np.zeros(len(flat), bool)
    flat[invalid] = repaired(flat[invalid])
    # To the millimetre, so that the input's CRS leaves no trace in the plan.
    xy = centroids(flat) if plane.globe is None else centroids(flat).round(SPOT)
    fences = Barriers(flat[:0] if barriers is None else plane.project(barriers))
    travel, stretch, street_m, notices = None, None, None, list[str]()

    first, spot = find_spots(flat, xy, points=dimension.min() == 0)
    spots = flat[first]
    found = find_neighbours(spots, xy[first], fences, max_gap, points=dimension.min() == 0)
    place, pairs = np.arange(len(spots)), found.pairs
    if streets is not None:
        start = flat[:0] if depot is None else plane.project(depot)
        hidden = covered(gpd.GeoDataFrame(streets)).to_numpy()
        network = build_network(plane.project(streets.geometry), hidden, spots, start, fences)
        found, place, pairs, metres, notices = follow_streets(network, spots, np.bincount(spot), found)
        travel = join_networks(network, xy[first], found.leaps, fences).only(spot)
        stretch, street_m = network.stretch[spot], metres[spot]
        for away in shapely.distance(start, shapely.Point(network.xy[network.depot])):
            notices += [f"The depot is {away:,.0f} m from the nearest street, where rounds begin."] * bool(
                away > FAR
            )
    if max_gap is not None:
        place, pairs = np.arange(len(spots)), distinct(list_links(place, pairs, MOST_MEASURED), found.pairs)
        pairs = pairs[:, within(spots, pairs, max(max_gap, TOUCH))]
        found = found.only(among(found.pairs, pairs))

    if barriers is not None and not (fences and contiguity):
        cause = "none lies near the areas" if contiguity else "territories may be in pieces"
        notices.append(f"The barriers have no effect, since {cause}.")
    if contiguity and (fences or max_gap is not None) and (cuts := components(place.max() + 1, pairs).max()):
        cause = " and ".join(["the barriers"] * bool(fences) + ["--max-gap"] * (max_gap is not None))
        notices.append(f"With {cause}, the areas fall into {cuts + 1:,} parts that cannot share a territory.")
    return PreparedAreas(
        plane=plane,
        given=shapes,
        shapes=flat,
        xy=xy,
        spot=spot,
        others=shapes.iloc[:0] if others is None else others,
        barriers=fences,
        seams=first[found.seams] if found.seams is not None and dimension.min() == 2 else None,
        places=Places(place[spot], np.ascontiguousarray(pairs.T, np.int32)),
        leaps=place[found.leaps] if contiguity else NO_PAIRS,
        linked=link_areas(found, spots, spot, contiguity=contiguity),
        contiguity=contiguity,
        travel=travel,
        stretch=stretch,
        street_m=street_m,
        notices=tuple(notices),
        oddities=odd_shapes(flat, invalid),
    )
