"""Shorthand for preparing shapes that are written down in metres."""

import geopandas as gpd
import numpy as np
import shapely

from geockm.core import contiguity
from geockm.geometry import near, prepare, select_walkable
from geockm.inputs.street_tags import with_street_tags
from tests.support import EAST, NORTH, UTM


def layer(*shapes, **columns):
    """Shapes, or lines given as lists of points, in metres from a fixed spot."""
    shapes = [shapely.LineString(shape) if isinstance(shape, list) else shape for shape in shapes]
    moved = shapely.transform(np.array(shapes, object), lambda xy: xy + np.array([EAST, NORTH]))
    return gpd.GeoDataFrame(columns, geometry=moved, crs=UTM)


def box(x, y, width=100, height=100):
    return shapely.box(x, y, x + width, y + height)


def ground(areas, **options):
    shapes_of = {
        "streets": lambda frame: select_walkable(with_street_tags(frame))[0],
        "barriers": lambda frame: frame.geometry,
    }
    layers = {name: shapes(options[name]) for name, shapes in shapes_of.items() if name in options}
    return prepare(areas.geometry, **options | near(layers, areas.geometry))


def links(areas, **options):
    return {tuple(pair) for pair in ground(areas, **options).links.tolist()}


def accepted_pieces(areas, labels, **options):
    """How many pieces the judge sees in each territory."""
    problem = ground(areas, **options).problem(np.zeros((len(areas), 1)), np.ones(1))
    piece = contiguity.pieces(problem, labels)
    return [len(set(piece[labels == label])) for label in np.unique(labels)]


def pieces(pairs, members):
    """How many connected pieces the members make."""
    leader = {member: member for member in members}

    def find(member):
        while leader[member] != member:
            leader[member] = leader[leader[member]]
            member = leader[member]
        return member

    for a, b in pairs:
        if a in leader and b in leader:
            leader[find(a)] = find(b)
    return len({find(member) for member in leader})
