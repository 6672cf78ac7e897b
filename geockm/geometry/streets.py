"""Neighbours along the streets."""

from typing import NamedTuple

import geopandas as gpd
import numpy as np

from geockm.errors import InputError
from geockm.geometry.arrays import Floats, Index, Mask, Pairs, Shapes, classes, distinct
from geockm.geometry.barriers import Barriers
from geockm.geometry.network import REACH, build_network
from geockm.geometry.places import Places
from geockm.geometry.plane import Plane
from geockm.geometry.shapes import parts, rings
from geockm.geometry.walks import Walks

NOT_WALKED = ("motorway", "motorway_link")

NEAREST = 24
"""The search is given this many of the stops within a short walk; more would only slow it."""


class Streets(NamedTuple):
    """What the streets say about the areas: their links, metres of street, and who has no street."""

    links: Pairs
    metres: Floats
    stranded: Mask


def walkable(layer: gpd.GeoDataFrame, plane: Plane) -> Shapes:
    """The simple lines of a street layer that a postman may walk, in metres."""
    for position, name in enumerate(layer.columns):
        if str(name).strip().lower() == "highway":
            layer = layer[~layer.iloc[:, position].astype(str).str.strip().str.lower().isin(NOT_WALKED)]
    shapes = plane.project(layer.geometry)
    # OpenStreetMap exports turn squares and some closed ways into polygons.
    return np.concatenate([parts(shapes, 1)[0], rings(shapes)[0]])


def follow_streets(
    lines: Shapes, shapes: Shapes, anchors: Floats, barriers: Barriers, labels: Index | None
) -> Streets:
    """Link the areas along the lines, with every link that the plan in `labels` may rely on."""
    network = build_network(lines, shapes, anchors, barriers)
    attached = np.flatnonzero(network.stop >= 0)
    if not len(attached):
        raise InputError(
            f"The streets do not cover the areas: none that can be walked comes within {REACH:.0f} m of any "
            "area. Check that --streets names the streets of this place, and that both files state their CRS."
        )
    first, place = classes(network.stop[attached])
    walks = Walks(network, network.stop[attached[first]])
    links = Places(place, distinct(walks.adjacent(), walks.close(NEAREST))).links()
    if labels is not None:
        allowed = Places(place, distinct(walks.adjacent(), walks.close(None)))
        links = distinct(links, allowed.links_within(labels[attached], links))
    metres = np.zeros(len(shapes))
    metres[attached] = (walks.metres() / np.bincount(place))[place]
    return Streets(attached[links], metres, network.stop < 0)
