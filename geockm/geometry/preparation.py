"""From shapes, streets and barriers to prepared areas."""

import geopandas as gpd
import numpy as np
import shapely

from geockm.core import Places
from geockm.geometry.arrays import NO_PAIRS, among, components, distinct
from geockm.geometry.barriers import Barriers
from geockm.geometry.colocated import SPOT, find_spots, list_links
from geockm.geometry.links import link_areas
from geockm.geometry.neighbours import find_neighbours
from geockm.geometry.oddities import odd_shapes
from geockm.geometry.plane import Plane
from geockm.geometry.prepared_areas import PreparedAreas
from geockm.geometry.shapes import TOUCH, centroids, repaired, within
from geockm.geometry.streets.network import FAR, build_network
from geockm.geometry.streets.street_graph import join_networks
from geockm.geometry.streets.street_neighbours import follow_streets
from geockm.geometry.streets.walkable import covered
from geockm.geometry.voronoi import Sites

MOST_MEASURED = 2_000_000
"""Under `max_gap` each pair of areas along the streets is measured; beyond this many, a few for each."""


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

    first, spot = find_spots(flat, xy, points=dimension.max() == 0)
    spots = flat[first]
    found = find_neighbours(spots, xy[first], fences, max_gap, points=dimension.min() == 0)
    place, pairs = np.arange(len(spots)), found.pairs
    if streets is not None:
        start = flat[:0] if depot is None else plane.project(depot)
        hidden = covered(streets).to_numpy()
        network = build_network(plane.project(streets.geometry), hidden, spots, start, fences)
        found, place, pairs, metres, notices = follow_streets(network, spots, np.bincount(spot), found)
        travel = join_networks(network, xy[first], found.leaps, fences).only(spot)
        stretch, street_m = network.stretch[spot], metres[spot]
        away = shapely.distance(start, shapely.Point(network.xy[network.depot])).max(initial=0)
        if away > FAR:
            notices.append(f"The depot is {away:,.0f} m from the nearest street, where rounds begin.")
    if max_gap is not None:
        place, pairs = np.arange(len(spots)), distinct(list_links(place, pairs, MOST_MEASURED), found.pairs)
        pairs = pairs[:, within(spots, pairs, max(max_gap, TOUCH))]
        found = found.only(among(found.pairs, pairs))

    if barriers is not None and not (fences and contiguity):
        cause = "none lies near the areas" if contiguity else "territories may be in pieces"
        notices.append(f"The barriers have no effect, since {cause}.")
    if (
        contiguity
        and (fences or max_gap is not None)
        and (cuts := components(int(place.max()) + 1, pairs).max())
    ):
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
        sites=found.sites and Sites(found.sites.mesh, np.arange(len(spot)), found.sites.vertex[spot]),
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
