"""From a problem to a solution: what is proven first, and which method does the rest."""

from dataclasses import replace

import numpy as np

from geockm.core import contiguity, graph
from geockm.core.bounds import exact, lower_bounds
from geockm.core.must_link import find_ties
from geockm.core.oversize import find_oversize, label_oversize, refuse_oversize
from geockm.core.problem import NONE, TOLERANCE, Ints, Problem, Solution, UnsolvedError
from geockm.core.search.restarts import search
from geockm.core.settings import Settings, Stage
from geockm.core.shortcuts import with_shortcuts
from geockm.core.validity import Verdict, judge

UNEVEN = 0.06
"""Work is shared out again once the heaviest load is this far above the mean."""


def solve(problem: Problem, settings: Settings, start: Ints | None = None) -> Solution:
    """Find a valid plan with the fewest territories, then the fewest areas moved, then the least distance.

    Parameters
    ----------
    problem
        A valid `home` comes back as it is, unless work is to be shared and it is uneven.
    settings
        How much to search.
    start
        A plan to fall back on: if it is valid, the answer has no more territories.

    Raises
    ------
    UnsolvedError
        If no valid plan is found.
    """
    if problem.home is not None and _needs_no_change(problem, judge(problem, problem.home)):
        return Solution(problem.home, lower_bound(problem))
    alone, busy = find_oversize(problem)
    if not busy:
        return _solve_ordinary(problem, settings, start, busy)
    refuse_oversize(problem, alone, busy)
    labels = np.full(len(alone), NONE, np.int32)
    others = Solution(labels[:0], 0)
    if not alone.all():
        rest = replace(problem.only(~alone), territories=problem.territories and problem.territories - busy)
        start = None if start is None else start[~alone]
        try:
            others = _solve_ordinary(rest, settings, start, busy)
        except UnsolvedError as error:
            error.areas = np.flatnonzero(~alone)[error.areas].tolist()
            raise
    labels[~alone] = others.labels
    label_oversize(problem, labels)
    return others._replace(labels=labels, lower_bound=others.lower_bound + busy)


def _needs_no_change(problem: Problem, verdict: Verdict) -> bool:
    if not (verdict.valid and problem.shares_work):
        return verdict.valid
    load = verdict.load[:, 0]
    return bool(load.max() <= max(load.mean() * (1 + UNEVEN), problem.demand[:, 0].max()))


def lower_bound(problem: Problem) -> int:
    """A number of postmen that no valid plan goes below, whatever `territories` and `home` say."""
    alone, busy = find_oversize(problem)
    # An area that no postman can carry leaves no valid plan at all; it is counted as if it stood alone.
    rest = replace(problem.only(~alone), territories=None, home=None)
    if alone.all():
        return busy
    try:
        return busy + _bound(rest)[2].total
    except UnsolvedError:
        return busy + _bound(replace(rest, lock=None, together=None))[2].total


def _bound(problem: Problem) -> tuple[Problem, Ints, lower_bounds.Bound]:
    """The problem as proofs see it, its ties and its bound, which is exact for a tiny one."""
    problem = contiguity.for_proofs(problem)
    tie = find_ties(problem)
    bound = lower_bounds.bound(problem, tie)
    if len(tie) <= exact.MOST_AREAS:
        fewest = exact.Subsets(replace(problem, home=None)).fewest
        if fewest is not None and fewest > bound.total:
            bound = bound._replace(total=fewest, limits=problem.limits)
    return problem, tie, bound


def _counts(problem: Problem, tie: Ints, bound: lower_bounds.Bound, busy: int) -> range:
    """The numbers of territories that are not proven impossible. `busy` postmen serve oversize areas."""
    most = int(tie.max()) + 1
    cause = [name for name in problem.limits if name in ("together", "lock")]
    excess = f"the areas make at most {most + busy:,} territories"
    if problem.roster is not None and len(problem.roster) < most:
        most, cause = len(problem.roster), ["roster"]
        excess = f"the roster has {most:,} postmen"
    heaviest = graph.sums(tie, problem.demand)[:, 0].max()
    if heaviest * most > (room := problem.band(1)[1] * (1 + TOLERANCE)):
        most, cause = int(room / heaviest), ["balance"]
        excess = f"a demand of {heaviest:,.10g} is too far above the mean load of more than {most:,}"
    needed = f"at least {bound.total + busy:,} territories are needed"
    wanted = problem.territories
    if wanted is not None and wanted < bound.total:
        raise UnsolvedError(needed, True, ("territories", *bound.limits))
    if wanted is not None and wanted > most:
        raise UnsolvedError(excess, True, ("territories", *cause))
    if bound.total > most:
        raise UnsolvedError(f"{needed}, but {excess}", True, (*bound.limits, *cause))
    return range(bound.total, most + 1) if wanted is None else range(wanted, wanted + 1)


def _solve_ordinary(problem: Problem, settings: Settings, start: Ints | None, busy: int) -> Solution:
    """Solve a problem without oversize areas."""
    proven, tie, bound = _bound(problem)
    counts = _counts(problem, tie, bound, busy)
    tiny = len(tie) <= exact.MOST_AREAS
    statistics: tuple[Stage, ...] = ()
    if tiny:
        subsets = exact.Subsets(problem)
        present = problem.present
        order = sorted(counts, key=lambda k: (k < present, abs(k - present)))
        plans = map(subsets.lightest if problem.shares_work else subsets.best, order)
        labels = next((plan for plan in plans if plan is not None), None)
    elif problem.places is None or proven.links is None:
        labels, statistics = search(proven, settings, tie, bound, counts, start)
    else:
        # The search sees fewer neighbours than a proof does, and may need more territories for that.
        problem = with_shortcuts(problem, tie, proven.links)
        seen = lower_bounds.bound(replace(problem, places=None), tie)
        counts = range(max(counts.start, seen.total), counts.stop)
        labels, statistics = search(problem, settings, tie, seen, counts, start) if counts else (None, ())
    if labels is None:
        tried = "way of dividing the areas" if tiny else "plan tried"
        raise UnsolvedError(f"every {tried} breaks a limit", tiny, problem.limits)
    return Solution(labels, bound.total, statistics)
