"""Neighbours given as places, held against the same neighbours listed in full."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from geockm import core
from geockm.core import contiguity
from geockm.core.bounds import exact
from geockm.core.must_link import connect, find_ties
from tests.core import plain


def thinned(seed):
    """A random problem with places and only half their links, and its twin with all of them."""
    rng = np.random.default_rng(seed)
    problem, place = plain.random_limits(rng), np.unique(rng.integers(0, 5, 6), return_inverse=True)[1]
    pairs = [pair for pair in combinations(range(place.max() + 1), 2) if rng.random() < 0.4]
    beside = {*pairs, *((p, p) for p in place)}
    links = [pair for pair in combinations(range(6), 2) if tuple(sorted(place[list(pair)])) in beside]
    links, pairs = (np.array(each, np.int32).reshape(-1, 2) for each in (links, pairs))
    return replace(problem, links=links[::2], places=core.Places(place, pairs)), replace(problem, links=links)


@pytest.mark.parametrize("seed", range(20))
def test_pieces_and_the_list_of_all_links_agree(seed):
    problem, twin = thinned(seed)
    assert sorted(np.sort(contiguity.sample_links(problem.places, 99)).tolist()) == twin.links.tolist()
    for labels in np.random.default_rng(seed).integers(0, 3, (10, 6)):
        assert contiguity.pieces(problem, labels).tolist() == contiguity.pieces(twin, labels).tolist()


@pytest.mark.parametrize("seed", range(100))
def test_bounds_hold_for_the_links_that_are_not_listed(seed, monkeypatch):
    problem, twin = thinned(seed)
    assert core.lower_bound(problem) == core.lower_bound(twin) or not any(plain.valid_plans(twin))
    monkeypatch.setattr(exact, "MOST_AREAS", 0)
    assert core.lower_bound(problem) <= min(map(len, plain.valid_plans(twin)), default=np.inf)


def test_another_order_of_joining_is_tried_only_before_the_deadline():
    # Joined first, the tie 0-1 takes area 4, which the tie 2-3 cannot do without.
    links = np.array([(0, 4), (4, 1), (0, 5), (5, 6), (6, 1), (2, 4), (4, 3)])
    together = np.array([0, 0, 1, 1, -1, -1, -1])
    problem = plain.grid_problem([1] * 7, 4, links=links, together=together)
    tie, outcomes = find_ties(problem), set()
    for seed in range(6):
        assert connect(problem, tie, np.random.default_rng(seed)).tolist() == [0, 0, 1, 1, 1, 0, 0]
        try:
            connect(problem, tie, np.random.default_rng(seed), deadline=0)
            outcomes.add("joined")
        except core.UnsolvedError as error:
            outcomes.add(error.proven)
    assert outcomes == {"joined", False}
