"""Which areas are neighbours where no streets are given."""

from typing import NamedTuple, Self

import numpy as np
import shapely

from geockm.geometry.arrays import (
    Floats,
    Index,
    Mask,
    Pairs,
    Shapes,
    among,
    classes,
    components,
    distinct,
    lengths,
)
from geockm.geometry.barriers import Barriers
from geockm.geometry.colocated import SPOT, Places
from geockm.geometry.contacts import find_contacts, more_than_corners
from geockm.geometry.delaunay import delaunay_places, unusual_length
from geockm.geometry.gaps import join_masses


class Neighbours(NamedTuple):
    """Pairs of areas.

    Attributes
    ----------
    links
        The neighbours.
    leaps
        Those links that join land masses, or are unusually long between points.
    seams
        Those links whose shapes meet inexactly; None where the areas stand apart.
    """

    links: Pairs
    leaps: Pairs
    seams: Pairs | None

    def only(self, keep: Mask) -> Self:
        """These neighbours without some of the links."""
        links = self.links[:, keep]
        return self._replace(links=links, leaps=self.leaps[:, among(self.leaps, links)])


def find_neighbours(
    shapes: Shapes, xy: Floats, barriers: Barriers, labels: Index | None, *, points: bool
) -> Neighbours:
    """Apply the rule for points if there are any `points`, else the one that fits the shapes."""

    def linked(places: Places) -> Pairs:
        links = places.links()
        return links if labels is None else distinct(links, places.links_within(labels, links))

    def apart(*touching: Pairs) -> Neighbours:
        links = distinct(linked(delaunay_places(xy)), *touching)
        length = lengths(xy, links)
        return Neighbours(links, links[:, length > unusual_length(length)], None)

    def scattered(mass: Index) -> bool:
        return bool(mass.max() + 1 > max(10, len(shapes) / 10))

    if points:
        return apart()
    # Copies of one shape, such as a footprint per flat, are measured once.
    fingerprint = np.column_stack([xy, shapely.bounds(shapes), shapely.length(shapes)]).round(SPOT)
    first, place = classes(*fingerprint.T)
    unique = shapes[first]
    contacts = find_contacts(unique, xy[first])
    touching = distinct(contacts.exact, contacts.touching)
    if scattered(components(len(unique), touching)):
        return apart(linked(Places(place, touching)))

    seams = contacts.touching[:, more_than_corners(unique, contacts)]
    pairs = distinct(contacts.exact, seams)
    if scattered(components(len(unique), pairs)):  # a chequerboard, which only corners hold together
        pairs = touching
    joins = join_masses(unique, components(len(unique), pairs), contacts.shore, contacts.touching, barriers)
    links = distinct(linked(Places(place, distinct(pairs, joins))))
    return Neighbours(links, links[:, among(place[links], joins)], links[:, among(place[links], seams)])
