"""From the neighbours among distinct shapes to links between areas, with what a search weighs them by."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.core import Borders
from geockm.core.problem import Floats, Ints
from geockm.geometry.arrays import NO_PAIRS, Index, Shapes, find_among
from geockm.geometry.colocated import divide, list_links
from geockm.geometry.neighbours import Neighbours
from geockm.geometry.shapes import TOUCH, gap_lines


class AreaLinks(NamedTuple):
    """The fields of `core.Problem` that have these names."""

    links: Ints
    border: Floats
    other_borders: Borders
    gap: Floats


def link_areas(found: Neighbours, shapes: Shapes, spot: Index, *, contiguity: bool) -> AreaLinks:
    """Link the areas, of which several may be on the `spot` of one of the shapes."""
    links = list_links(spot, found.pairs) if contiguity else NO_PAIRS
    ends = spot[links]
    source = find_among(ends, found.bordering)
    unlinked = np.bincount(source + 1, minlength=len(found.metres) + 1)[1:] == 0
    member = np.empty(len(shapes), np.int32)
    member[spot] = np.arange(len(spot))
    others = Borders(member[found.bordering[:, unlinked]].T, found.metres[unlinked])

    border = divide(found.metres, source)
    # To share a spot is to cut its ground in two, so the links within it hold half the way round.
    inner = np.flatnonzero(ends[0] == ends[1])
    if len(inner):
        around = np.bincount(found.bordering.ravel(), np.tile(found.metres, 2), len(shapes))
        border[inner] = divide(around / 2, ends[0, inner])

    width = shapely.length(gap_lines(shapes, found.leaps))
    gap = np.append(np.where(width > TOUCH, width, 0), 0)[find_among(ends, found.leaps)]
    return AreaLinks(np.ascontiguousarray(links.T, np.int32), border, others, gap)
