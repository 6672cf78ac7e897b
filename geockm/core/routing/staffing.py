"""Postmen more and fewer: a round is halved where the work is stuck, and two merge where there is room.

Annealing moves work from round to round, but hardly a whole round through the one road to a district.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian

from geockm.core import graph
from geockm.core.problem import Floats, Problem
from geockm.core.routing.cycles import Judged, touching
from geockm.core.routing.drafts import Drafts
from geockm.core.routing.fleet_tuning import STAFF
from geockm.core.routing.rounds import Routed
from geockm.core.validity import Verdict


def hire(problem: Problem, drafts: Drafts, current: Judged, more: int) -> Judged:
    """The plan with so many rounds halved, if possible: those furthest beyond their limits."""
    verdict, plan = current.verdict, current.plan
    light = [fault.label for fault in verdict.faults if fault.value < fault.limit]
    beyond = current.breaches * ~np.isin(verdict.labels, light)
    for label in verdict.labels[np.lexsort((-verdict.minutes, -beyond))].tolist():
        if more > 0 and (halved := drafts.halved(plan, label)):
            plan, more = halved, more - 1
    return Judged.of(problem, plan)


def dismiss(problem: Problem, drafts: Drafts, current: Judged, rng: np.random.Generator) -> Judged:
    """The plan with one round merged into the nearest, if possible: the one that is missed least."""
    verdict, labels = current.verdict, current.plan.labels.copy()
    pairs = touching(problem, current)
    borders = graph.as_matrix(pairs, current.count, np.ones(len(pairs)))
    is_free = ~np.isin(verdict.labels, [key for key in (problem.lock, problem.home) if key is not None])
    rows = np.flatnonzero(is_free & (np.diff(borders.indptr) > 0))
    if not len(rows):
        return current
    row = rows[(_overflow(verdict, borders)[rows] * rng.uniform(1, STAFF.chance, len(rows))).argmin()]
    others = borders[[row]].indices
    heir = verdict.labels[others[graph.lengths(verdict.centre[others] - verdict.centre[row]).argmin()]]
    labels[current.row == row] = heir
    stop = np.where(labels == heir, problem.kept_stops(labels), current.plan.stop)
    # It is the postman hired last who leaves, and the one who was freed takes that round.
    postmen = drafts.postmen()
    labels[labels == postmen[np.isin(postmen, verdict.labels[is_free])][-1]] = verdict.labels[row]
    return Judged.of(problem, Routed(labels, stop))


def _overflow(verdict: Verdict, borders: sparse.csr_array) -> Floats:
    """Per round, how far the others would be over their limits if its work seeped through the borders.

    It spreads like heat, freely across a long border and slowly along a single road.
    """
    loads, limits = np.c_[verdict.minutes, verdict.load], np.c_[verdict.day, verdict.capacity]
    usage = (loads / limits.clip(1e-9)).max(axis=1)
    seepage = np.linalg.inv(np.eye(len(usage)) + STAFF.reach * laplacian(np.sqrt(borders.toarray())))
    return np.asarray(graph.lengths((seepage @ usage + usage[:, None] * seepage - 1).clip(0)) + 1e-9)
