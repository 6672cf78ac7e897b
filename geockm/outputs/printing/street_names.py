"""Streets' names, written along them on a map."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from geockm.core.problem import Floats
from geockm.outputs.printing.enlargements import Window
from geockm.outputs.printing.label_space import LabelSpace
from geockm.outputs.printing.static_map import StaticMap

# In points on the paper.
NAME_SIZE = 6.5
_REPEAT = 300  # a long street is named again after this far
_STEP = 12  # between the places that are tried
_BEND = 3.5  # of a street from a straight line, which counts as none
_SERVED = 20  # a street this near a door is named before the others, and one ten times as far not at all

_LONGEST = 20  # times the size


def place_street_names(
    static: StaticMap, view: Window, space: LabelSpace, doors: Floats
) -> Iterator[tuple[str, Floats, float]]:
    """Each name that finds room, with its middle in points and its angle. Those beside `doors` come first."""
    found, lines = static.streets_within(view.bounds)
    names = pd.Series(static.layers.street_names[found]).replace("", None)
    lines = shapely.transform(shapely.clip_by_rect(lines, *view.bounds), view.points)
    streets = [
        (static.fonts.clean(str(name), _LONGEST), line)
        for name, at in names.groupby(names).indices.items()
        for line in shapely.get_parts(
            shapely.line_merge(shapely.multilinestrings(shapely.get_parts(lines[at])))
        )
    ]
    lines = np.array([line for _, line in streets], object)
    remoteness = shapely.distance(lines, shapely.multipoints(view.points(doors))) // _SERVED
    tree = KDTree(view.points(doors))
    written: dict[str, list[Floats]] = {}
    for at in np.lexsort((-shapely.length(lines), remoteness))[: np.count_nonzero(remoteness < 10)]:
        name, line = streets[at]
        width, earlier = NAME_SIZE * (static.fonts.width(name) + 0.6), written.setdefault(name, [])
        for middle, angle in _places(line, width, tree):
            alone = all(np.hypot(*(middle - other)) > _REPEAT for other in earlier)
            if alone and space.take(middle, width, NAME_SIZE * 1.3, angle):
                earlier.append(middle)
                yield name, middle, angle


def _places(line: shapely.LineString, width: float, doors: KDTree) -> Iterator[tuple[Floats, float]]:
    """Middles and angles for a name beside a `line`, first where it is straight and has `doors`."""
    if line.length < width / 4:
        return
    along = np.arange(0, max(line.length - width, 1) / 2, _STEP)
    along = line.length / 2 + np.column_stack([along, -along]).ravel()[1:]
    probes = np.clip(along[:, None] + np.linspace(-width / 2, width / 2, 5), 0, line.length)
    # As complex numbers, which turn by a product.
    xy = shapely.get_coordinates(shapely.line_interpolate_point(line, probes)).reshape(-1, 5, 2) @ [1, 1j]
    angle = (np.angle(xy[:, -1] - xy[:, 0]) + np.pi / 2) % np.pi - np.pi / 2  # never upside down
    turn = np.exp(1j * angle)
    bend = np.ptp((xy / turn[:, None]).imag, axis=1)
    middle = xy.mean(axis=1)
    remoteness = doors.query(np.column_stack([middle.real, middle.imag]))[0] // _SERVED
    order = np.argsort(bend // _BEND + remoteness, kind="stable")
    for at in order[bend[order] < 4 * _BEND]:
        for side in (1j, -1j):
            spot = middle[at] + side * turn[at] * (NAME_SIZE + 1.5 + bend[at] / 2)
            yield np.array([spot.real, spot.imag]), float(np.degrees(angle[at]))
