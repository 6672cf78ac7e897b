"""Which areas hang together, among all the neighbours and not just those that `links` lists."""

import numpy as np
from scipy import sparse

from geockm.core import graph
from geockm.core.problem import NONE, Ints, Places, Problem


def pieces(problem: Problem, label: Ints) -> Ints:
    """Number the connected pieces of all territories, from 0."""
    if problem.links is None:
        return np.unique(label, return_inverse=True)[1]
    piece = graph.pieces(problem.links, label)
    torn = np.isin(label, label[~graph.in_main_piece(piece, label)])
    if problem.places is None or not torn.any():
        return piece
    more = links_within(problem.places, np.where(torn, label, NONE))
    return graph.components(piece[more], piece.max() + 1)[piece]


def links_within(places: Places, label: Ints) -> Ints:
    """A few links that connect whatever each label has in one piece. NONE is no label."""
    key = places.place.astype(np.int64) << 32 | label
    areas = np.flatnonzero(label != NONE)
    areas = areas[np.argsort(key[areas], kind="stable")]
    again = np.diff(key[areas], prepend=-1) == 0
    first = areas[~again]
    pair, one = areas_at(places, first, places.pairs[:, 0])
    wanted = places.pairs[pair, 1].astype(np.int64) << 32 | label[one]
    other = first[np.searchsorted(key[first], wanted).clip(max=len(first) - 1)]
    return np.vstack([np.c_[np.roll(areas, 1), areas][again], np.c_[one, other][key[other] == wanted]])


def areas_at(places: Places, areas: Ints, asked: Ints) -> tuple[Ints, Ints]:
    """Those of the `areas` that are at each place `asked` for: the position in `asked`, and the area."""
    shape = max(places.place.max(), places.pairs.max(initial=0)) + 1, len(places.place)
    found = sparse.csr_array((np.ones(len(areas), bool), (places.place[areas], areas)), shape)[asked].tocoo()
    return found.row, found.col
