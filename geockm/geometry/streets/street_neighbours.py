"""Neighbours along the streets."""

from typing import NamedTuple

import geopandas as gpd
import numpy as np
import shapely

from geockm.errors import InputError
from geockm.geometry.arrays import Floats, Index, Shapes, classes, components, distinct
from geockm.geometry.colocated import Places
from geockm.geometry.gaps import shortest_joins
from geockm.geometry.neighbours import Neighbours
from geockm.geometry.streets.network import REACH, Network
from geockm.geometry.streets.walks import Walks

NOT_WALKED = ("motorway", "motorway_link")

FAR = 200.0
"""Areas more than this many metres from their street are reported."""

NEAREST = 24
"""The search is given this many of the stops within a short walk; more would only slow it."""


class Streets(NamedTuple):
    """The neighbours along the streets, each area's metres of street, and what the user should know."""

    neighbours: Neighbours
    metres: Floats
    notices: list[str]


def walkable(layer: gpd.GeoDataFrame) -> gpd.GeoSeries:
    """The streets that a postman may walk."""
    for position, name in enumerate(layer.columns):
        if str(name).strip().lower() == "highway":
            layer = layer[~layer.iloc[:, position].astype(str).str.strip().str.lower().isin(NOT_WALKED)]
    return layer.geometry


def follow_streets(network: Network, shapes: Shapes, plain: Neighbours, labels: Index | None) -> Streets:
    """Link the areas along the streets, and where those fail them, as their `plain` neighbours do."""
    stranded, attached = network.stop < 0, np.flatnonzero(network.stop >= 0)
    if stranded.all():
        raise InputError(
            f"The streets do not cover the areas: none that can be walked comes within {REACH:,.0f} m of "
            "any area. Check that --streets names the streets of this place, and that its CRS is right."
        )
    first, place = classes(network.stop[attached])
    walks = Walks(network, network.stop[attached[first]])
    stops = Places(place, distinct(walks.adjacent(), walks.close(NEAREST)))
    links = stops.links()
    if labels is not None:
        allowed = Places(place, distinct(stops.pairs, walks.close(None)))
        links = distinct(links, allowed.links_within(labels[attached], links))
    metres = np.zeros(len(shapes))
    metres[attached] = (walks.metres() / np.bincount(place))[place]

    # Of the many areas that one dead end may serve, those next to each other are the pairs to list.
    off_street = stranded[plain.links].any(axis=0)
    links = distinct(attached[links], plain.links[:, off_street | np.equal(*network.stop[plain.links])])
    joins = shortest_joins(shapes, components(len(shapes), links), plain.links)
    leaps = distinct(plain.leaps[:, stranded[plain.leaps].any(axis=0)], joins)
    far = ~shapely.dwithin(shapes[attached], shapely.points(network.xy[network.stop[attached]]), FAR)
    notices = _notices(int(far.sum()), int(stranded.sum()), joins.shape[1])
    return Streets(plain._replace(links=distinct(links, joins), leaps=leaps), metres, notices)


def _notices(far: int, stranded: int, joins: int) -> list[str]:
    notices = {
        f"Areas far from any street (over {FAR:.0f} m), and attached to the nearest: {far:,}.": far,
        f"Areas that reach no street within {REACH:,.0f} m, and are linked to the areas around them "
        f"instead: {stranded:,}.": stranded,
        f"The streets fall into {joins + 1:,} unconnected networks, which are joined where their areas "
        "are closest.": joins,
    }
    return [notice for notice, count in notices.items() if count]
