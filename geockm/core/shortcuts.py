"""The neighbours beyond `links` that a search needs to reach the best plans."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from geockm.core import contiguity, graph
from geockm.core.must_link import connect
from geockm.core.problem import Bools, Floats, Ints, Places, Problem, UnsolvedError

_CANDIDATES = 1_000_000
"""The most pairs of neighbours that shortcuts are chosen from."""

_BULKY = 1 / 8
"""An area with more than this share of a territory may find nothing that fits among its nearest."""

_PARTNERS = 8
"""An area that is hard to fit gets so many links to its best fits, and as many to any that fit."""


def with_shortcuts(problem: Problem, tie: Ints, proof_links: Ints) -> Problem:
    """The problem with its usable links, and those that `home`, the ties and tight packing call for."""
    problem = contiguity.without_useless_links(problem)
    links, places = problem.links, problem.places
    if links is None or places is None:
        return problem
    block = graph.components(links, len(tie))
    more = [proof_links[block[proof_links[:, 0]] != block[proof_links[:, 1]]]]
    if problem.home is not None:
        more.append(_missing(links, places, problem.home))
    shares, tied = _shares(problem), tie.max() + 1 < len(tie)
    awkward = _awkward(shares, places)
    if tied or awkward.any():
        candidates = contiguity.sample_links(places, _CANDIDATES)
        candidates = candidates[contiguity.could_share(problem, candidates)]
        more.append(_partners(candidates, shares, awkward))
        if tied:
            more.append(contiguity.links_within(places, tie))
            with suppress(UnsolvedError):  # the search says so, if its own attempt fails too
                rich = replace(problem, links=np.vstack([links, candidates, *more]))
                more.append(_missing(links, places, connect(rich, tie, np.random.default_rng(0))))
    added = np.vstack(more).astype(np.int32)
    return _adding(problem, links, places, added[contiguity.could_share(problem, added)])


def _missing(links: Ints, places: Places, label: Ints) -> Ints:
    """The links to add, so that they connect whatever each label has in one piece."""
    piece, more = graph.pieces(links, label), contiguity.links_within(places, label)
    return np.asarray(more[piece[more[:, 0]] != piece[more[:, 1]]])


def _shares(problem: Problem) -> Floats:
    """Each demand as a share of what a territory takes of it."""
    mean = problem.demand.sum(axis=0) / problem.territories if problem.territories else np.inf
    return np.asarray(problem.demand / np.minimum(problem.largest, np.where(mean > 0, mean, np.inf)))


def _awkward(shares: Floats, places: Places) -> Bools:
    """The areas that are bulky, or that could balance the mix of demands in their crowd."""
    mix = shares / shares.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    usual = graph.sums(places.place, mix)[places.place] / np.bincount(places.place)[places.place, None]
    crowded = np.bincount(places.place)[places.place] > _PARTNERS
    unusual = (abs(mix - usual).max(axis=1) > _BULKY) & (shares.shape[1] > 1)
    return np.asarray((shares.max(axis=1) > _BULKY) | crowded & unusual)


def _partners(candidates: Ints, shares: Floats, awkward: Bools) -> Ints:
    """For each awkward area, the links that fill a territory best, and some others."""
    ends = np.r_[candidates, candidates[:, ::-1]]
    ends = np.random.default_rng(0).permutation(ends[awkward[ends[:, 0]]])
    chosen = []
    for preference in (-shares[ends].sum(axis=(1, 2)), np.zeros(len(ends))):
        ranked = ends[np.lexsort([preference, ends[:, 0]])]
        rank = np.arange(len(ends)) - np.searchsorted(ranked[:, 0], ranked[:, 0])
        chosen.append(ranked[rank < _PARTNERS])
    return np.vstack(chosen)


def _adding(problem: Problem, links: Ints, places: Places, added: Ints) -> Problem:
    """The problem with more links, which have no border, and the gap of other links between their places."""
    border = None if problem.border is None else np.r_[problem.border, np.zeros(len(added))]
    gap = problem.gap
    if gap is not None:
        ends = np.sort(places.place[np.r_[links[gap > 0], added]]).astype(np.int64)
        pair = np.unique(ends[:, 0] << 32 | ends[:, 1], return_inverse=True)[1]
        known = np.count_nonzero(gap)
        widest = np.zeros(len(pair))
        widest[pair[:known]] = gap[gap > 0]
        gap = np.r_[gap, widest[pair[known:]]]
    return replace(problem, links=np.r_[links, added], border=border, gap=gap)
