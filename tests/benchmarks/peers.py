"""METIS, which geockm is measured against."""

import multiprocessing

import numpy as np
import pymetis
from scipy import sparse

from geockm import core, geometry

SECONDS = 20
NO_PLAN = f"none in {SECONDS} s"


def metis(areas, town, *, borders=False):
    """The labels of METIS's plan on geockm's neighbours, and their verdict; None if `SECONDS` do not suffice.

    With `borders`, each link weighs its metres of common border.
    """
    demand, capacity = areas[[town.demand]].to_numpy(float), np.array([town.capacity], float)
    problem = geometry.prepare(areas.geometry).problem(demand, capacity)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(_start)
        try:
            return pool.apply_async(_fewest, (problem, borders)).get(SECONDS)
        except multiprocessing.TimeoutError:
            for worker in multiprocessing.active_children():
                worker.kill()  # METIS catches the signal that the pool would end it with
            return None


def _start():
    """Have the process import this module before the clock runs."""


def _fewest(problem, borders):
    """Contiguous METIS with three seeds for each K, rising from the plain bound until a plan is valid."""
    weight = np.rint(problem.border).clip(1).astype(int) if borders else np.ones(len(problem.links), int)
    one_way = sparse.csr_array((weight, tuple(problem.links.T)), (len(problem.xy),) * 2)
    matrix = one_way + one_way.T
    graph = pymetis.CSRAdjacency(matrix.indptr, matrix.indices)
    demand, capacity = problem.demand[:, 0], problem.capacity[0]
    weights = {"vweights": np.rint(demand).astype(int), "eweights": matrix.data}
    for count in range(int(np.ceil(demand.sum() / capacity)), len(demand)):
        leeway = max(1, int(1000 * (capacity * count / demand.sum() - 1)))
        plans = []
        for seed in range(3):
            options = pymetis.Options(contig=True, seed=seed, ufactor=leeway)
            labels = np.asarray(
                pymetis.part_graph(count, graph, options=options, recursive=False, **weights)[1]
            )
            plans.append((labels, core.judge(problem, labels)))
        if valid := [plan for plan in plans if plan[1].valid]:
            return min(valid, key=lambda plan: plan[1].border if borders else plan[1].distance)
    return None
