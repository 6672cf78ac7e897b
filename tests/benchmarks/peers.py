"""The methods that geockm is measured against."""

import numpy as np
import pymetis
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

from geockm import core
from geockm.core.graph import as_matrix, means


def metis(problem):
    """Contiguous METIS with three seeds for each K, rising from the plain bound until a plan is valid."""
    matrix = as_matrix(problem.links, len(problem.xy))
    graph = pymetis.CSRAdjacency(matrix.indptr, matrix.indices)
    demand, capacity = problem.demand[:, 0], problem.capacity[0]
    for count in range(int(np.ceil(demand.sum() / capacity)), len(demand)):
        leeway = max(1, int(1000 * (capacity * count / demand.sum() - 1)))
        verdicts = []
        for seed in range(3):
            options = pymetis.Options(contig=True, seed=seed, ufactor=leeway)
            parts = pymetis.part_graph(
                count, graph, vweights=np.rint(demand).astype(int), options=options, recursive=False
            )
            verdicts.append(core.judge(problem, np.asarray(parts.vertex_part)))
        if valid := [verdict for verdict in verdicts if verdict.valid]:
            return min(valid, key=lambda verdict: verdict.distance)
    return None


def plain_method(xy, demand, capacity, restarts=20):
    """Nearest-first k-means at the plain bound: the labels with the best silhouette, or None if none fit."""
    count, plans = int(np.ceil(demand.sum() / capacity)), []
    for seed in range(restarts):
        centres, seen = xy[np.random.default_rng(seed).choice(len(xy), count, replace=False)], set()
        while (labels := _nearest_first(cdist(xy, centres), demand, capacity)) is not None:
            if labels.tobytes() in seen or len(seen) == 30:
                plans.append(labels)
                break
            seen.add(labels.tobytes())
            centres = means(labels, xy)
    return max(plans, key=lambda labels: silhouette_score(xy, labels), default=None)


def _nearest_first(distance, demand, capacity):
    room, labels = np.full(distance.shape[1], float(capacity)), np.empty(len(demand), int)
    for area in np.argsort(distance.min(axis=1)):
        labels[area] = nearest = np.where(room >= demand[area], distance[area], np.inf).argmin()
        room[nearest] -= demand[area]
    return labels if room.min() >= 0 and len(set(labels)) == len(room) else None
