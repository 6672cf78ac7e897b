"""Generated towns for the search, as problems."""

import numpy as np
from scipy.spatial import Delaunay

from geockm import core
from tests.core import plain

FAST = core.Settings(effort="fast", objective="distance", jobs=2)


def squares(rows=20, columns=20, capacity=400, **limits):
    """A grid with demands from 0 to 39."""
    return plain.grid_problem(np.random.default_rng(0).integers(0, 40, (rows, columns)), capacity, **limits)


def addresses(xy, capacity, demand=1.0, **limits):
    corners = Delaunay(xy, qhull_options="QJ").simplices
    links = np.unique(np.sort(np.r_[corners[:, :2], corners[:, 1:], corners[:, ::2]]), axis=0)
    demand = np.broadcast_to(demand, len(xy)).astype(float)[:, None]
    return core.Problem(xy, demand, np.array([float(capacity)]), **{"links": links, **limits})


def villages(n, seed=0):
    """Positions in a dozen villages of unequal size, a tenth of them in open country."""
    rng = np.random.default_rng(seed)
    size = rng.pareto(1.5, 12) + 1
    village = rng.choice(12, n, p=size / size.sum())
    xy = rng.uniform(0, 8000, (12, 2))[village] + rng.normal(0, 200, (n, 2)) * size[village, None] ** 0.5
    return np.where(rng.random((n, 1)) < 0.1, rng.uniform(0, 8000, (n, 2)), xy)


def filled(n, territories, fullness, seed=0, **limits):
    """Villages with skewed, fractional demands that fill so many territories to this share."""
    demand = np.random.default_rng(seed).lognormal(0, 0.5, n)
    return addresses(villages(n, seed), demand.sum() / territories / fullness, demand, **limits)


def solved(problem, settings=FAST, **keywords):
    solution = core.solve(problem, settings, **keywords)
    verdict = core.judge(problem, solution.labels)
    assert verdict.valid
    return solution, verdict
