"""Limits for which compact cells of equal load are a bad start, and time limits."""

from dataclasses import replace

import numpy as np
import pytest

from geockm import core
from tests.core import plain, towns
from tests.core.towns import solved

NORMAL = core.Settings(jobs=2)


def turned(problem, degrees):
    """The same problem on turned ground, so that nothing can rely on the axes."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return replace(problem, xy=problem.xy @ np.array([[cos, sin], [-sin, cos]]))


def test_one_strong_postman_is_nearly_full():
    rng = np.random.default_rng(0)
    roster = np.r_[np.full(400, 100.0), 6000][:, None]
    problem = towns.addresses(rng.uniform(0, 3000, (600, 2)), 6000, rng.integers(5, 60, 600), roster=roster)
    solution, verdict = solved(problem, NORMAL)
    assert verdict.load.max() > 5800
    assert len(verdict.labels) <= solution.lower_bound + 8


def test_a_balance_finds_the_count_at_which_an_island_fits():
    (xy, links), (far, far_links) = plain.lattice(20, 40), plain.lattice(5, 8)
    xy, links = np.r_[xy, far + 10_000], np.r_[links, far_links + 800]
    problem = core.Problem(xy, np.ones((840, 1)), np.array([100.0]), links, balance=0.1)
    assert len(solved(problem, NORMAL)[1].labels) == 19


@pytest.mark.parametrize("degrees", [0, 33])
def test_two_demands_that_lie_apart_are_served_in_strips(degrees):
    xy, links = plain.lattice(40, 20)
    demand = np.where(xy[:, 1:] < 2000, [9.0, 1.0], [1.0, 9.0])
    problem = core.Problem(xy, demand, np.array([210.0, 210.0]), links)
    assert len(solved(turned(problem, degrees), NORMAL)[1].labels) == 20


def test_heavy_areas_find_their_partners_across_empty_ground():
    demand = np.zeros((30, 30))
    demand[0], demand[-1] = 60, 40
    assert len(solved(turned(plain.grid_problem(demand, 100), 20), NORMAL)[1].labels) == 30


def test_a_radius_alone_tiles_a_grid():
    problem = turned(plain.grid_problem(np.ones((30, 30)), np.inf, max_radius=286), 10)
    assert len(solved(problem, replace(NORMAL, effort="fast"))[1].labels) <= 36


def test_whole_stretches_do_not_make_shared_work_uneven():
    problem = plain.grid_problem(np.ones((20, 30)), np.inf, territories=7, stretch=np.arange(600) // 15)
    assert solved(problem, NORMAL)[1].load.max() <= 87


def test_a_replan_that_cannot_be_mended_is_drawn_afresh_under_its_old_names():
    problem = plain.grid_problem(np.ones((4, 5)), 10, balance=0.01, home=np.arange(20) * 11 // 20)
    problem = replace(problem, max_radius=1000, together=np.arange(20) // 2)
    assert set(solved(problem, NORMAL)[0].labels) <= set(range(11))


def test_restarts_end_with_the_time_limit():
    seen = set()
    settings = replace(
        NORMAL, restarts=50, time_limit=1e-6, progress=lambda _, share: seen.add(int(share * 50))
    )
    solved(towns.squares(), settings)
    assert seen <= {0, 1}
