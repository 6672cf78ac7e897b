"""The areas on the metric plane: where they are, and which of them are neighbours."""

from __future__ import annotations

from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from geockm.geometry.arrays import NO_PAIRS, Floats, Index, Mask, Pairs, Shapes, among, components
from geockm.geometry.barriers import Barriers
from geockm.geometry.colocated import SPOT, seated
from geockm.geometry.dissolve import dissolve
from geockm.geometry.gaps import shortest_joins
from geockm.geometry.neighbours import find_neighbours
from geockm.geometry.outlines import enclose
from geockm.geometry.plane import Plane
from geockm.geometry.shapes import TOUCH, centroids, gap_lines, polygonal, repaired, within
from geockm.geometry.streets.network import build_network
from geockm.geometry.streets.street_neighbours import follow_streets


@dataclass(frozen=True, eq=False)
class Ground:
    """What a search needs to know about the areas, and what draws its answer.

    Attributes
    ----------
    plane, given, shapes
        The plane, and the areas as they were given and as they lie on it, made valid.
    xy
        Centroids in metres.
    others, barriers
        Areas of other plans that outlines leave room for, and barriers that they stop at.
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
    others: gpd.GeoSeries
    barriers: Barriers
    seams: Pairs | None
    links: NDArray[np.int32] | None
    leaps: Pairs
    street_m: Floats | None
    notices: tuple[str, ...]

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
            cracked = self.seams[0, _inner(label, self.seams)]
            found = dissolve(self.given.to_numpy(), self.shapes, label, cracked)
            # A territory of collapsed polygons alone has nothing to dissolve.
            flat = np.flatnonzero(shapely.is_empty(found))
            traces = [shapely.buffer(shapely.union_all(self.shapes[label == t]), TOUCH / 2) for t in flat]
            found[flat] = self.plane.restore(np.array(traces, object)).to_numpy()
        return gpd.GeoSeries(polygonal(found), crs=self.given.crs)

    def crossings(self, labels: ArrayLike) -> tuple[Shapes, Index, Floats]:
        """The gaps without which a territory would fall apart: lines in metres, labels and lengths."""
        label = np.asarray(labels, np.intp)
        leaps = self.leaps[:, _inner(label, self.leaps)]
        if self.links is not None and leaps.size:
            links = self.links.T.astype(np.intp)
            links = links[:, _inner(label, links)]
            piece = components(len(label), links[:, ~among(links, leaps)])
            leaps = shortest_joins(self.shapes, piece, leaps)
        lines = gap_lines(self.shapes, leaps)
        gap = shapely.length(lines)
        return lines[gap > TOUCH], label[leaps[0, gap > TOUCH]], gap[gap > TOUCH]


def _inner(label: Index, pairs: Pairs) -> Mask:
    """Which pairs lie within one territory."""
    a, b = label[pairs]
    inner: Mask = (a == b) & (a >= 0)
    return inner


def survey(
    shapes: gpd.GeoSeries,
    *,
    contiguity: bool = True,
    max_gap: float | None = None,
    streets: gpd.GeoSeries | None = None,
    barriers: gpd.GeoSeries | None = None,
    others: gpd.GeoSeries | None = None,
    labels: ArrayLike | None = None,
) -> Ground:
    """Measure the areas and find their neighbours.

    Parameters
    ----------
    shapes
        The areas, none missing or empty. Every layer is in their CRS.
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
    plane = Plane.fit(shapes)
    flat = plane.project(shapes)
    dimension = shapely.get_dimensions(flat)
    flat = repaired(flat)
    # To the millimetre, so that the input's CRS leaves no trace in the plan.
    xy = centroids(flat) if plane.globe is None else centroids(flat).round(SPOT)
    label = None if labels is None else np.asarray(labels, np.intp)
    fences = Barriers(flat[:0] if barriers is None else plane.project(barriers))
    street_m, notices = None, list[str]()

    found = find_neighbours(flat, xy, fences, label, points=dimension.min() == 0)
    if fences:
        found = found.only(~fences.separate(flat, found.links))
    if streets is not None:
        network = build_network(plane.project(streets), flat, fences)
        found, street_m, notices = follow_streets(network, flat, found, label)
    if max_gap is not None:
        found = found.only(within(flat, found.links, max(max_gap, TOUCH)))

    if barriers is not None and not (fences and contiguity):
        cause = "none lies near the areas" if contiguity else "territories may be in pieces"
        notices.append(f"The barriers have no effect, since {cause}.")
    if contiguity and (fences or max_gap is not None) and (cuts := components(len(xy), found.links).max()):
        cause = " and ".join(["the barriers"] * bool(fences) + ["--max-gap"] * (max_gap is not None))
        notices.append(f"With {cause}, the areas fall into {cuts + 1:,} parts that cannot share a territory.")
    return Ground(
        plane=plane,
        given=shapes,
        shapes=flat,
        xy=xy,
        others=shapes.iloc[:0] if others is None else others,
        barriers=fences,
        seams=found.seams if dimension.min() == 2 else None,
        links=np.ascontiguousarray(found.links.T, np.int32) if contiguity else None,
        leaps=found.leaps if contiguity else NO_PAIRS,
        street_m=street_m,
        notices=tuple(notices),
    )
