"""Which areas are neighbours where no streets are given."""

from typing import NamedTuple, Self

import numpy as np
import shapely

from geockm.core.problem import Bools, Floats
from geockm.geometry.arrays import Index, Pairs, Shapes, among, components, distinct, lengths
from geockm.geometry.barriers import Barriers
from geockm.geometry.contacts import find_contacts, more_than_corners
from geockm.geometry.delaunay import delaunay, unusual_length
from geockm.geometry.gaps import facing, join_masses
from geockm.geometry.voronoi import Sites

SCATTERED = 10
"""Shapes stand apart when they form more land masses than this, and more than one to this many shapes."""


class Neighbours(NamedTuple):
    """Pairs of shapes.

    Attributes
    ----------
    pairs
        The neighbours.
    leaps
        Those pairs that join land masses, or are unusually far apart for points.
    seams
        Those pairs whose shapes meet inexactly; None where the shapes stand apart.
    bordering, metres
        The pairs with a common border, neighbours or not, and its length.
    sites
        For points, their triangulation, which outlines can use again.
    """

    pairs: Pairs
    leaps: Pairs
    seams: Pairs | None
    bordering: Pairs
    metres: Floats
    sites: Sites | None = None

    def only(self, keep: Bools) -> Self:
        """These neighbours without some of the pairs."""
        pairs = self.pairs[:, keep]
        return self._replace(pairs=pairs, leaps=self.leaps[:, among(self.leaps, pairs)])


def find_neighbours(
    shapes: Shapes, xy: Floats, barriers: Barriers, max_gap: float | None, *, points: bool
) -> Neighbours:
    """Apply the rule for `points`, or the one that fits the distinct shapes. `max_gap` only adds pairs."""

    def apart(*touching: Pairs) -> Neighbours:
        bordering, metres, mesh, vertex = delaunay(xy)
        if max_gap and shapely.get_dimensions(shapes).max() > 0:
            # Centroids that are neighbours can be too far apart while the walls of others nearly touch.
            touching += (facing(shapes, max_gap),)
        pairs = distinct(bordering, *touching) if touching else bordering
        if barriers:
            pairs = barriers.reroute(barriers.anchors(shapes), pairs, barriers.separate(shapes, pairs))
        length = lengths(xy, pairs)
        sites = Sites(mesh, np.arange(len(xy)), vertex) if shapely.get_dimensions(shapes).max() == 0 else None
        return Neighbours(pairs, pairs[:, length > unusual_length(length)], None, bordering, metres, sites)

    def scattered(mass: Index) -> bool:
        return bool(mass.max() + 1 > max(SCATTERED, len(shapes) / SCATTERED))

    if points:
        return apart()
    contacts = find_contacts(shapes, xy)
    touching = distinct(contacts.exact, contacts.touching)
    if scattered(components(len(shapes), touching)):
        return apart(touching)

    linked, bordering, metres = more_than_corners(shapes, contacts)
    if contacts.heaped or shapely.get_dimensions(shapes).max() < 2:
        bordering, metres, *_ = delaunay(xy)
    seams = contacts.touching[:, linked]
    pairs = distinct(contacts.exact, seams)
    if scattered(components(len(shapes), pairs)):  # a chequerboard, which only corners hold together
        pairs = touching
    joins = join_masses(shapes, components(len(shapes), pairs), contacts.shore, contacts.touching, barriers)
    return Neighbours(
        distinct(pairs[:, ~barriers.separate(shapes, pairs)], joins), joins, seams, bordering, metres
    )
