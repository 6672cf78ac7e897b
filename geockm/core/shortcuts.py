"""The neighbours beyond `links` that a search needs to reach the best plans."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from geockm.core import contiguity, graph
from geockm.core.must_link import connect
from geockm.core.problem import NONE, TOLERANCE, Bools, Floats, Ints, Places, Problem, UnsolvedError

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
        more.append(contiguity.missing_links(links, places, problem.home))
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
                more.append(
                    contiguity.missing_links(links, places, connect(rich, tie, np.random.default_rng(0)))
                )
    added = np.vstack(more).astype(np.int32)
    return _adding(problem, links, places, added[contiguity.could_share(problem, added)])


def packed_plan(problem: Problem) -> Ints | None:
    """A plan to fall back on where bulky areas have very many neighbours, which is nearly bin packing.

    The largest free area takes its largest neighbours that fit, of equal ones the nearest. The plan heeds
    no limit but capacity and contiguity, so it is for the judge to say whether it will do.
    """
    shares = _shares(problem)
    size = shares.max(axis=1)
    if problem.places is None or problem.home is not None or size[size > _BULKY].sum() <= size.sum() / 2:
        return None
    around = graph.as_matrix(contiguity.sample_links(problem.places, _CANDIDATES), len(size))
    labels, count = np.full(len(size), NONE, np.int32), 0
    for seed in np.lexsort([problem.xy[:, 0], -size]):
        if labels[seed] != NONE:
            continue
        labels[seed], room = count, 1 + TOLERANCE - shares[seed]
        pool = around.indices[around.indptr[seed] : around.indptr[seed + 1]]
        pool = pool[np.lexsort([graph.lengths(problem.xy[pool] - problem.xy[seed]), -size[pool]])]
        while len(pool := pool[(labels[pool] == NONE) & (shares[pool] <= room).all(axis=1)]):
            labels[pool[0]], room = count, room - shares[pool[0]]
        count += 1
    return labels


def _shares(problem: Problem) -> Floats:
    """Each demand as a share of what a territory takes of it: the capacity, or else the mean load."""
    most = problem.demand.sum(axis=0) / (problem.territories or 1) if problem.shares_work else problem.largest
    return np.asarray(problem.demand / np.where(most > 0, most, np.inf))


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
