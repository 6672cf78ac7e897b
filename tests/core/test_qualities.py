"""The practical objective: what it gains over the distance alone, at the same count."""

from dataclasses import replace

import numpy as np
import pytest

from geockm import core
from geockm.core.bounds.lower_bounds import Bound
from geockm.core.search.narrowing import closed_gaps, whole_stretches
from geockm.core.search.objective import priced_links
from tests.core import plain, towns
from tests.core.towns import solved

PRACTICAL = core.Settings(jobs=2)
DISTANCE = replace(PRACTICAL, objective="distance", effort="fast")


def blocks(problem, seed=0):
    """The problem with borders of uneven length, as a town's blocks have."""
    return replace(problem, border=np.random.default_rng(seed).uniform(20, 180, len(problem.links)))


def test_borders_are_shorter_for_little_distance():
    problem = blocks(towns.squares(24, 24, 600))
    (_, clean), (_, near) = solved(problem, PRACTICAL), solved(problem, DISTANCE)
    assert len(clean.labels) == len(near.labels)
    assert clean.border < 0.85 * near.border
    assert clean.distance < 1.08 * near.distance


def test_spare_capacity_is_shared():
    problem = replace(towns.filled(600, 14, 0.8), territories=14)
    assert np.ptp(solved(problem, DISTANCE)[1].load) > 0.25 * problem.capacity
    load = solved(problem, PRACTICAL)[1].load
    assert np.abs(load / load.mean() - 1).max() <= 0.06


def test_a_roster_shares_it_by_each_postmans_capacity():
    problem = replace(towns.filled(600, 14, 0.8), territories=14)
    roster = problem.capacity * np.linspace(0.6, 1.4, 14)[:, None]
    verdict = solved(replace(problem, roster=roster, capacity=roster.max(axis=0)), PRACTICAL)[1]
    assert np.abs(verdict.load / verdict.capacity / 0.8 - 1).max() <= 0.06


@pytest.mark.parametrize(("columns", "count", "crosses"), [(9, 5, False), (11, 5, True)])
def test_a_river_is_crossed_only_to_save_a_postman(columns, count, crosses):
    problem = plain.grid_problem(np.ones((10, 23)), 50)
    is_bridge = (problem.links % 23 == [columns - 1, columns]).all(axis=1)
    problem = replace(blocks(problem), gap=60.0 * is_bridge)
    labels = solved(problem, PRACTICAL)[0].labels
    assert len(set(labels)) == count
    assert np.equal(*labels[problem.links[is_bridge].T]).any() == crosses


@pytest.mark.parametrize(("capacity", "count", "most_splits"), [(70, 9, 0), (67, 9, 9)])
def test_stretches_are_split_only_to_save_a_postman(capacity, count, most_splits):
    problem = blocks(plain.grid_problem(np.ones((20, 30)), capacity, stretch=np.arange(600) // 5))
    verdict = solved(problem, PRACTICAL)[1]
    assert len(verdict.labels) == count
    assert verdict.split_stretches <= most_splits


def test_new_postmen_get_rounds_as_good_as_in_a_fresh_plan():
    problem = blocks(towns.squares(20, 20, 700))
    home, busier = solved(problem, PRACTICAL)[0].labels, replace(problem, demand=1.3 * problem.demand)
    solution, mended = solved(replace(busier, home=home), PRACTICAL)
    fresh = solved(busier, PRACTICAL)[1]
    assert len(mended.labels) == len(fresh.labels)
    assert mended.border < 1.1 * fresh.border
    assert mended.distance < 1.1 * fresh.distance
    assert np.mean(solution.labels == home) > 0.5


def test_the_narrower_problem_has_whole_stretches_and_only_the_gaps_that_it_needs():
    problem = blocks(plain.grid_problem(np.ones((2, 60)), 42, stretch=np.arange(120) // 5))
    column = problem.links % 60
    gap = np.select([(column == [x - 1, x]).all(axis=1) for x in (20, 30)], [80.0, 900.0])
    problem, areas = replace(problem, gap=gap), np.arange(120, dtype=np.int32)
    tie = whole_stretches(problem, areas, 3, np.random.default_rng(0))
    assert np.bincount(tie).tolist() == [5] * 24
    links, bound = priced_links(problem, PRACTICAL, 3), Bound(3, areas * 0, np.array([3]), ())
    links, bound = closed_gaps(problem, links, tie, bound, 3)
    assert bound.per_block.tolist() == [1, 2]
    assert len(links.ends) == len(problem.links) - 2
