"""Outlines of polygons that tile the ground."""

from contextlib import suppress

import numpy as np
import shapely

from geockm.geometry.arrays import Index, Shapes
from geockm.geometry.shapes import collect, polygonal, rings

CRACK = 1.5
"""Cracks up to this many metres wide, or a twentieth of an area, are closed."""

INTRICATE = 10_000
"""Around an area with more vertices, closing cracks takes longer than their look is worth."""

_BATCH = 200
"""Territories that are dissolved in one call, and redone if any of them is no clean tiling."""


def dissolve(given: Shapes, metres: Shapes, labels: Index, cracked: Index) -> Shapes:
    """The union of each territory's polygons, in their `given` coordinates so that the two match.

    Labels run from 0 without gaps, and -1 is no territory. The areas in `cracked` meet others
    inexactly, and their territories have such cracks closed.
    """
    used, count = labels >= 0, int(labels.max()) + 1
    groups = collect(polygonal(shapely.force_2d(given[used])), labels[used], count)
    outlines = np.empty_like(groups)
    clean = np.setdiff1d(np.arange(count), labels[cracked])
    for batch in np.split(clean, range(_BATCH, len(clean), _BATCH)):
        with suppress(shapely.GEOSException):
            outlines[batch] = shapely.coverage_union_all(groups[batch, None], axis=1)
    left = ~shapely.is_valid(outlines)
    outlines[left] = shapely.union_all(groups[left, None], axis=1)

    # Half a crack in the given unit, which comparing an area with its image in metres reveals.
    side, side_m = np.sqrt(shapely.area([given[cracked], metres[cracked]]))
    half = np.zeros(count)
    np.maximum.at(half, labels[cracked], side * CRACK / side_m.clip(20 * CRACK) / 2)
    half[labels[used & (shapely.get_num_coordinates(given) > INTRICATE)]] = 0
    mend = (half > 0) & (np.bincount(rings(outlines)[1], minlength=count) > 1)
    grown = shapely.buffer(outlines[mend], half[mend], join_style="mitre")
    outlines[mend] = shapely.buffer(grown, -half[mend], join_style="mitre")
    return outlines
