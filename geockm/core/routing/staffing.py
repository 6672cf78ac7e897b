"""Postmen more and fewer: a round is halved where the work is stuck, and two merge where there is room.

Annealing moves work from round to round, but hardly a whole round through the one road to a district.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian

from geockm.core import graph
from geockm.core.problem import Bools, Floats, Ints, Problem
from geockm.core.routing.cycles import Judged, touching
from geockm.core.routing.drafts import Drafts
from geockm.core.routing.fleet_tuning import STAFF
from geockm.core.routing.rounds import Routed


def hire(problem: Problem, drafts: Drafts, current: Judged, more: int) -> Judged:
    """The plan with so many rounds halved, if possible: those furthest beyond their limits."""
    verdict, plan = current.verdict, current.plan
    light = [fault.label for fault in verdict.faults if fault.value < fault.limit]
    beyond = current.breaches * ~np.isin(verdict.labels, light)
    for label in verdict.labels[np.lexsort((-verdict.minutes, -beyond))].tolist():
        if more > 0 and (halved := drafts.halved(plan, label)):
            plan, more = halved, more - 1
    return Judged.of(problem, plan)


def dismiss(
    problem: Problem, drafts: Drafts, current: Judged, fewer: int, stuck: Bools, rng: np.random.Generator
) -> Judged:
    """The plan with so many rounds merged into their nearest, if possible: those that are missed least.

    The `stuck` areas are spared, since their rounds broke a limit in an earlier attempt.
    """
    verdict, pairs = current.verdict, touching(problem, current)
    borders = graph.as_matrix(pairs, current.count, np.ones(len(pairs)))
    loads, limits = np.c_[verdict.minutes, verdict.load], np.c_[verdict.day, verdict.capacity]
    usage, seepage = (loads / limits.clip(1e-9)).max(axis=1), _seepage(borders)
    usage += STAFF.stuck * np.bincount(current.row, stuck) / np.bincount(current.row)
    is_free = ~np.isin(verdict.labels, [key for key in (problem.lock, problem.home) if key is not None])
    may_go, heir = is_free & (np.diff(borders.indptr) > 0), verdict.labels.copy()
    for _ in range(fewer):
        if not len(rows := np.flatnonzero(may_go)):
            break
        overflow = graph.lengths((seepage @ usage + usage[rows, None] * seepage[rows] - 1).clip(0)) + 1e-9
        row = rows[(overflow * rng.uniform(1, STAFF.chance, len(rows))).argmin()]
        around = borders[[row]].indices
        heir[row] = heir[around[graph.lengths(verdict.centre[around] - verdict.centre[row]).argmin()]]
        usage += usage[row] * seepage[row]
        may_go[np.r_[row, around]] = False
    labels = heir[current.row]
    has_grown = np.isin(labels, heir[heir != verdict.labels])
    stop = np.where(has_grown, problem.kept_stops(labels), current.plan.stop)
    postmen = drafts.postmen()
    return Judged.of(
        problem, Routed(_by_seniority(labels, postmen[np.isin(postmen, verdict.labels[is_free])]), stop)
    )


def _seepage(borders: sparse.csr_array) -> Floats:
    """Per round, the shares of its work that would end up with each, were it to spread like heat.

    It does so freely across a long border, and slowly along a single road.
    """
    return np.linalg.inv(np.eye(borders.shape[0]) + STAFF.reach * laplacian(np.sqrt(borders.toarray())))


def _by_seniority(labels: Ints, postmen: Ints) -> Ints:
    """The labels once those of these postmen who have no round have taken over from the last hired."""
    has_round, labels = np.isin(postmen, labels), labels.copy()
    stays = np.arange(len(postmen)) < has_round.sum()
    for leaving, freed in zip(postmen[has_round & ~stays], postmen[stays & ~has_round], strict=True):
        labels[labels == leaving] = freed
    return labels
