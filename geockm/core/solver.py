"""From a problem to a solution: what is proven first, and which method does the rest."""

from dataclasses import replace

import numpy as np

from geockm.core import contiguity, graph
from geockm.core.bounds import exact, lower_bounds
from geockm.core.must_link import find_ties
from geockm.core.oversize import find_oversize, label_oversize, refuse_oversize
from geockm.core.problem import NONE, TOLERANCE, Ints, Problem, Solution, UnsolvedError
from geockm.core.routing import proofs
from geockm.core.routing.fleet import search_rounds
from geockm.core.routing.ordering import order_rounds
from geockm.core.routing.rounds import Routed, minutes_alone
from geockm.core.search.restarts import search
from geockm.core.settings import Settings, Stage
from geockm.core.shortcuts import packed_plan, with_shortcuts
from geockm.core.validity import Verdict, judge

UNEVEN = 0.06
"""Work is shared out again once the heaviest load is this far above the mean."""


def solve(
    problem: Problem, settings: Settings, start: Ints | None = None, start_stop: Ints | None = None
) -> Solution:
    """Find a valid plan with the fewest territories, then the fewest areas moved, then the least distance.

    Parameters
    ----------
    problem
        A valid `home` comes back as it is, unless work is to be shared and it is uneven.
    settings
        How much to search.
    start, start_stop
        A plan to fall back on, and its order: if it is valid, the answer has no more territories.

    Raises
    ------
    UnsolvedError
        If no valid plan is found.
    """
    if problem.home is not None and _needs_no_change(problem, verdict := judge(problem, problem.home)):
        return Solution(problem.home, lower_bound(problem), stop=verdict.rounds and verdict.rounds.stop)
    fallback = (
        None
        if start is None
        else Routed(start, np.full(len(start), NONE) if start_stop is None else start_stop)
    )
    found = _solve_all(problem if problem.is_timed else problem.untimed(), settings, fallback)
    if problem.travel is None:
        return found
    settings.progress("Ordering the rounds", None)
    stop = problem.kept_stops(found.labels) if found.stop is None else found.stop
    return found._replace(stop=order_rounds(problem.travel, found.labels, stop))


def _solve_all(problem: Problem, settings: Settings, start: Routed | None) -> Solution:
    """Set the oversize areas apart, and solve for the others."""
    alone, busy = find_oversize(problem)
    if not busy:
        return _solve_ordinary(problem, settings, start, busy)
    refuse_oversize(problem, alone, busy)
    labels, stop = np.full((2, len(alone)), NONE, np.int32)
    others = Solution(labels[:0], 0)
    if not alone.all():
        rest = replace(problem.only(~alone), territories=problem.territories and problem.territories - busy)
        start = start and Routed(start.labels[~alone], start.stop[~alone])
        try:
            others = _solve_ordinary(rest, settings, start, busy)
        except UnsolvedError as error:
            error.areas = np.flatnonzero(~alone)[error.areas].tolist()
            raise
    labels[~alone] = others.labels
    label_oversize(problem, labels)
    stop[~alone] = problem.kept_stops(labels)[~alone] if others.stop is None else others.stop
    return Solution(labels, others.lower_bound + busy, others.statistics, stop if problem.is_timed else None)


def _needs_no_change(problem: Problem, verdict: Verdict) -> bool:
    if not (verdict.valid and problem.shares_work):
        return verdict.valid
    load, alone = verdict.load[:, 0], problem.demand[:, 0]
    if problem.is_timed:
        load, alone = verdict.minutes, minutes_alone(problem.route)
    return bool(load.max() <= max(load.mean() * (1 + UNEVEN), alone.max()))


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
    additive = contiguity.for_proofs(proofs.without_streets(problem))
    try:
        tie = find_ties(additive)
    except UnsolvedError as error:
        error.limits = _with_day(problem, error.limits)
        raise
    bound = lower_bounds.bound(additive, tie)
    if "day" in problem.limits:
        total = proofs.fewest_rounds(problem, bound.total)
        bound = bound._replace(total=total, limits=_with_day(problem, bound.limits))
    if len(tie) <= exact.MOST_AREAS:
        fewest = exact.Subsets(replace(problem, home=None)).fewest
        if fewest is not None and fewest > bound.total:
            bound = bound._replace(total=fewest, limits=problem.limits)
    return additive, tie, bound


def _with_day(problem: Problem, limits: tuple[str, ...]) -> tuple[str, ...]:
    """The limits behind a proof for which the day stood among the capacities."""
    if "day" not in problem.limits or not {"capacity", "roster"} & {*limits}:
        return limits
    return ("day", *(name for name in limits if name != "capacity" or name in problem.limits))


def _counts(problem: Problem, tie: Ints, bound: lower_bounds.Bound, busy: int) -> range:
    """The numbers of territories that are not proven impossible. `busy` postmen serve oversize areas."""
    most = int(tie.max()) + 1
    cause = [name for name in problem.limits if name in ("together", "lock")]
    excess = f"the areas make at most {most + busy:,} territories"
    if problem.roster is not None and len(problem.roster) < most:
        most, cause = len(problem.roster), ["roster"]
        excess = f"the roster has {most:,} postmen"
    heaviest = graph.sums(tie, problem.demand)[:, 0].max()
    if not problem.has_sizes and heaviest * most > (room := problem.untimed().band(1)[1] * (1 + TOLERANCE)):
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


def _solve_ordinary(problem: Problem, settings: Settings, start: Routed | None, busy: int) -> Solution:
    """Solve a problem without oversize areas."""
    proven, tie, bound = _bound(problem)
    counts = _counts(problem, tie, bound, busy)
    if len(tie) <= exact.MOST_AREAS:
        subsets, present = exact.Subsets(problem, settings), problem.present
        order = sorted(counts, key=lambda k: (k < present, abs(k - present)))
        plans = map(subsets.lightest if problem.shares_work else subsets.best, order)
        if (exactly := next((plan for plan in plans if plan is not None), None)) is None:
            raise UnsolvedError("every way of dividing the areas breaks a limit", True, problem.limits)
        if judge(problem, exactly).valid:
            return Solution(exactly, bound.total)

    seen, seen_bound, stop = problem if problem.is_timed else proven, bound, None
    if problem.places is not None and proven.links is not None:
        # The search sees fewer neighbours than a proof does, and may need more territories for that.
        seen = with_shortcuts(problem, tie, proven.links)
        seen_bound = lower_bounds.bound(replace(seen.untimed(), places=None), tie)
        counts = range(max(counts.start, seen_bound.total), counts.stop)
    labels, statistics = None, tuple[Stage, ...]()
    if counts and problem.is_timed:
        found, statistics = search_rounds(seen, settings, counts, start, solve)
        labels, stop = found or (None, None)
    elif counts:
        known = (start and start.labels, packed_plan(problem))
        valid = [plan for plan in known if plan is not None and judge(problem, plan).valid]
        fewest = min(valid, key=lambda plan: len(np.unique(plan)), default=None)
        labels, statistics = search(seen, settings, tie, seen_bound, counts, fewest)
    if labels is None:
        raise UnsolvedError("every plan tried breaks a limit", False, problem.limits)
    return Solution(labels, bound.total, statistics, stop)
