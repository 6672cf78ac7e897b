"""Which areas are neighbours where no streets are given."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.geometry.arrays import NO_PAIRS, Floats, Pairs, Shapes, classes, components, distinct
from geockm.geometry.barriers import Barriers
from geockm.geometry.contacts import find_contacts, more_than_corners
from geockm.geometry.delaunay import SPOT, delaunay_places
from geockm.geometry.gaps import join_masses
from geockm.geometry.places import Places


class Neighbours(NamedTuple):
    """The neighbours of areas, by the rule that suits their shapes.

    Attributes
    ----------
    near
        Neighbours by that rule, in one or more graphs.
    apart
        Whether the areas are points, or shapes that stand apart like points.
    joins
        Pairs of areas that join land masses.
    seams
        Pairs of areas that meet, but not vertex for vertex.
    """

    near: tuple[Places, ...]
    apart: bool
    joins: Pairs = NO_PAIRS
    seams: Pairs = NO_PAIRS


def find_neighbours(shapes: Shapes, xy: Floats, barriers: Barriers, *, points: bool) -> Neighbours:
    """Apply the rule for points if there are any `points`, else the one that fits the shapes."""
    if points:
        return Neighbours((delaunay_places(xy),), apart=True)
    # Copies of one shape, such as a footprint per flat, are measured once.
    first, place = classes(*np.column_stack([xy, shapely.bounds(shapes), shapely.length(shapes)]).round(SPOT).T)
    unique = shapes[first]
    contacts = find_contacts(unique, xy[first])
    touching = distinct(contacts.exact, contacts.touching)

    def scattered(pairs: Pairs) -> bool:
        return bool(components(len(unique), pairs).max() + 1 > max(10, len(shapes) / 10))

    if scattered(touching):
        return Neighbours((delaunay_places(xy), Places(place, touching)), apart=True)
    seams = contacts.touching[:, more_than_corners(unique, contacts)]
    pairs = distinct(contacts.exact, seams)
    if scattered(pairs):  # a chequerboard, which only its corners hold together
        pairs = touching
    joins = join_masses(unique, components(len(unique), pairs), contacts.shore, contacts.touching, barriers)
    return Neighbours((Places(place, pairs),), apart=False, joins=first[joins], seams=first[seams])
