"""From the neighbours among distinct shapes to links between areas, with what a search weighs them by."""

from typing import NamedTuple

import numpy as np
import shapely

from geockm.core import Borders
from geockm.core.problem import Ints
from geockm.geometry.arrays import NO_PAIRS, Floats, Index, Shapes, locate
from geockm.geometry.colocated import list_links, share_out
from geockm.geometry.neighbours import Neighbours
from geockm.geometry.shapes import TOUCH, gap_lines


class Links(NamedTuple):
    """The fields of `core.Problem` that have these names."""

    links: Ints
    border: Floats
    other_borders: Borders
    gap: Floats


def link_areas(found: Neighbours, shapes: Shapes, spot: Index, *, contiguity: bool) -> Links:
    """Link the areas, of which several may be on the `spot` of one of the shapes."""
    links = list_links(spot, found.pairs) if contiguity else NO_PAIRS
    ends = spot[links]
    source = locate(ends, found.bordering)
    unlinked = np.bincount(source + 1, minlength=len(found.metres) + 1)[1:] == 0
    member = np.empty(len(shapes), np.int32)
    member[spot] = np.arange(len(spot))
    others = Borders(member[found.bordering[:, unlinked]].T, found.metres[unlinked])

    border = share_out(found.metres, source)
    # To share a spot is to cut its ground in two, so the links within it hold half the way round.
    inner = np.flatnonzero(ends[0] == ends[1])
    if len(inner):
        around = np.bincount(found.bordering.ravel(), np.tile(found.metres, 2), len(shapes))
        border[inner] = share_out(around / 2, ends[0, inner])

    width = shapely.length(gap_lines(shapes, found.leaps))
    gap = np.append(np.where(width > TOUCH, width, 0), 0)[locate(ends, found.leaps)]
    return Links(np.ascontiguousarray(links.T, np.int32), border, others, gap)
