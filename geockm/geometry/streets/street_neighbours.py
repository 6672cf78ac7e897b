"""Neighbours along the streets."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.core.problem import Floats
from geockm.geometry.arrays import Index, Pairs, Shapes, classes, components, distinct
from geockm.geometry.colocated import list_links
from geockm.geometry.gaps import shortest_joins
from geockm.geometry.neighbours import Neighbours
from geockm.geometry.streets.network import FAR, REACH, Network
from geockm.geometry.streets.walks import Walks

NEAREST = 24
"""The search is given this many of the stops within a short walk; more would only slow it."""


class Streets(NamedTuple):
    """What the streets tell of the shapes.

    Attributes
    ----------
    neighbours
        As many as the search needs.
    place, pairs
        All neighbours: the shapes at one stop are one place.
    metres
        Each shape's metres of street.
    """

    neighbours: Neighbours
    place: Index
    pairs: Pairs
    metres: Floats
    notices: list[str]


def follow_streets(network: Network, shapes: Shapes, areas: Index, plain: Neighbours) -> Streets:
    """Link shapes, each of so many `areas`, along the streets, and where those fail as `plain` does."""
    stranded, attached = network.stop < 0, np.flatnonzero(network.stop >= 0)
    place = classes(np.where(stranded, len(network.xy) + np.arange(len(shapes)), network.stop))[1]
    walks = Walks(network, np.unique(network.stop[attached]))
    nearest, close = walks.close(NEAREST)
    metres = np.zeros(len(shapes))
    metres[attached] = walks.metres()[place[attached]] / np.bincount(place, areas)[place[attached]]

    # Of the many areas that one dead end may serve, those next to each other are the pairs to list.
    beside = plain.pairs[:, stranded[plain.pairs].any(axis=0) | np.equal(*place[plain.pairs])]
    pairs = distinct(list_links(place, distinct(walks.adjacent(), nearest)), beside)
    joins = shortest_joins(shapes, components(len(shapes), pairs), plain.pairs)
    leaps = distinct(plain.leaps[:, stranded[plain.leaps].any(axis=0)], joins)
    far = ~shapely.dwithin(shapes[attached], shapely.points(network.xy[network.stop[attached]]), FAR)
    notices = _notices(int(areas[attached[far]].sum()), int(areas[stranded].sum()), joins.shape[1])
    found = plain._replace(pairs=distinct(pairs, joins), leaps=leaps)
    return Streets(found, place, distinct(close, place[found.pairs]), metres, notices)


def _notices(far: int, stranded: int, joins: int) -> list[str]:
    notices = {
        f"Areas far from any street (over {FAR:.0f} m), and attached to the nearest: {far:,}.": far,
        f"Areas that reach no street within {REACH:,.0f} m, and are linked to the areas around them "
        f"instead: {stranded:,}.": stranded,
        f"The streets fall into {joins + 1:,} unconnected networks, which are joined where their areas "
        "are closest.": joins,
    }
    return [notice for notice, count in notices.items() if count]
