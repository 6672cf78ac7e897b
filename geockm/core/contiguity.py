"""Which areas hang together, among all the neighbours and not just those that `links` lists."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from geockm.core import graph
from geockm.core.problem import NONE, TOLERANCE, Bools, Floats, Ints, Places, Problem


def pieces(problem: Problem, label: Ints) -> Ints:
    """Number the connected pieces of all territories, from 0."""
    if problem.links is None:
        return np.unique(label, return_inverse=True)[1]
    piece = graph.pieces(problem.links, label)
    torn = np.isin(label, label[~graph.in_main_piece(piece, label)])
    if problem.places is None or not torn.any():
        return piece
    more = links_within(problem.places, np.where(torn, label, NONE))
    return graph.components(piece[more], int(piece.max()) + 1)[piece]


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


def missing_links(links: Ints, places: Places, label: Ints) -> Ints:
    """The links to add, so that they connect whatever each label has in one piece."""
    piece, more = graph.pieces(links, label), links_within(places, label)
    return np.asarray(more[piece[more[:, 0]] != piece[more[:, 1]]])


def areas_at(places: Places, areas: Ints, asked: Ints) -> tuple[Ints, Ints]:
    """Those of the `areas` that are at each place `asked` for: the position in `asked`, and the area."""
    shape = places.place.max() + 1, len(places.place)
    found = sparse.csr_array((np.ones(len(areas), bool), (places.place[areas], areas)), shape)[asked].tocoo()
    return found.row, found.col


def sample_links(places: Places, most: int) -> Ints:
    """Every pair of neighbours, or if there are more than about `most`, a fixed random sample of so many."""
    size, member = np.bincount(places.place), np.argsort(places.place, kind="stable")
    start = np.cumsum(size) - size
    one, other = np.r_[places.pairs, np.flatnonzero(size > 1)[:, None].repeat(2, axis=1)].T
    count = size[one] * size[other]
    total, ends = count.sum(), np.cumsum(count)
    drawn = np.arange(total) if total <= most else np.sort(np.random.default_rng(0).choice(total, most))
    pair = np.searchsorted(ends, drawn, "right")
    row, column = np.divmod(drawn - (ends - count)[pair], size[other[pair]])
    links = member[np.c_[start[one[pair]] + row, start[other[pair]] + column]]
    return np.asarray(links[(one[pair] != other[pair]) | (row < column)], np.int32)


def could_share(problem: Problem, links: Ints, slack: Floats | None = None) -> Bools:
    """Whether the two ends of each link could be in one territory, were each `slack` metres nearer."""
    a, b = links.T
    usable = np.ones(len(links), bool)
    for demand, most in zip(problem.demand.T, problem.largest * (1 + TOLERANCE), strict=True):
        if 2 * demand.max() > most:
            usable &= demand[a] + demand[b] <= most
    if problem.max_radius is not None:
        span = graph.lengths(problem.xy[a] - problem.xy[b]) - (0 if slack is None else slack[a] + slack[b])
        usable &= span <= 2 * problem.max_radius * (1 + TOLERANCE)
    if problem.lock is not None:
        one, other = problem.lock[a], problem.lock[b]
        usable &= (one == other) | (one == NONE) | (other == NONE)
    return usable


def without_useless_links(problem: Problem) -> Problem:
    """The problem with only those links whose two ends could share a territory."""
    return problem if problem.links is None else problem.only_links(could_share(problem, problem.links))


def for_proofs(problem: Problem) -> Problem:
    """The problem with links that connect all the areas that could be in one piece together.

    Each area links to a stand-in for each place around it, which is as light, free and near as any area
    there. An area that has its place to itself thus gets all its links.
    """
    if problem.links is None or problem.places is None:
        return without_useless_links(problem)
    place, pairs = problem.places
    every = np.arange(len(place))
    stand_in = np.zeros(place.max() + 1, np.int32)
    order = np.argsort(-problem.demand[:, 0], kind="stable")
    stand_in[place[order]] = order
    own = stand_in[place]
    others = every[own != every]
    directed = np.r_[pairs, pairs[:, ::-1]]
    pair, area = areas_at(problem.places, others, directed[:, 0])
    links = np.vstack([stand_in[pairs], np.c_[others, own[others]], np.c_[area, stand_in[directed[pair, 1]]]])

    demand, slack = problem.demand.copy(), np.zeros(len(place))
    np.minimum.at(demand, own[others], problem.demand[others])
    np.maximum.at(slack, own, graph.lengths(problem.xy - problem.xy[own]))
    lock = None if problem.lock is None else np.where(np.isin(every, own[others]), NONE, problem.lock)
    usable = could_share(replace(problem, demand=demand, lock=lock), links, slack)
    return replace(problem, links=links[usable], border=None, gap=None)
