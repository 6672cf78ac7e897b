"""From a problem to a solution: what is proven first, and which method does the rest."""

from dataclasses import replace

import numpy as np

from geockm.core import bounds, exact, graph
from geockm.core.problem import NONE, TOLERANCE, Bools, Ints, Problem, Settings, Solution, UnsolvedError
from geockm.core.search import search
from geockm.core.ties import find_ties
from geockm.core.verdict import judge


def solve(problem: Problem, settings: Settings, start: Ints | None = None) -> Solution:
    """Find a valid plan with the fewest territories, then the fewest areas moved, then the least distance.

    Parameters
    ----------
    problem
        A valid `home` comes back as it is.
    settings
        How much to search.
    start
        A plan to fall back on: if it is valid, the answer has no more territories.

    Raises
    ------
    UnsolvedError
        If no valid plan is found.
    """
    if problem.home is not None and judge(problem, problem.home).valid:
        return Solution(problem.home, lower_bound(problem))
    alone, crew = _oversize(problem)
    labels, least = np.full(len(alone), NONE, np.int32), 0
    if problem.territories is not None and (
        problem.territories < crew or alone.all() != (problem.territories == crew)
    ):
        reason = f"the oversize areas need {crew:,} postmen" + (
            "" if alone.all() else ", and the others need more"
        )
        raise UnsolvedError(reason, True, ("territories", "capacity", "oversize_alone"))
    if not alone.all():
        rest = problem.only(~alone) if crew else problem
        rest = replace(rest, territories=problem.territories and problem.territories - crew)
        try:
            labels[~alone], least = _solve_ordinary(
                rest, settings, None if start is None else start[~alone], crew
            )
        except UnsolvedError as error:
            error.areas = np.flatnonzero(~alone)[error.areas].tolist()
            raise
    _label_oversize(problem, labels)
    return Solution(labels, least + crew)


def lower_bound(problem: Problem) -> int:
    """A number of postmen that no valid plan goes below, whatever `territories` and `home` say."""
    alone, crew = _oversize(replace(problem, lock=None, together=None))
    # An area that no postman can carry leaves no valid plan at all; it is counted as if it stood alone.
    rest = replace(problem.only(~alone), territories=None, home=None)
    if alone.all():
        return crew
    try:
        return crew + _bound(rest)[2].total
    except UnsolvedError:
        return crew + _bound(replace(rest, lock=None, together=None))[2].total


def _oversize(problem: Problem) -> tuple[Bools, int]:
    """The areas above the capacity, and the postmen that they need."""
    postmen = problem.postmen_for(problem.demand)
    alone = postmen > 1
    for name, key in (("lock", problem.lock), ("together", problem.together)):
        if key is not None and (shared := alone & (key != NONE) & (np.bincount(key + 1)[key + 1] > 1)).any():
            reason = "an area above the capacity must share its territory"
            raise UnsolvedError(reason, True, ("capacity", name), np.flatnonzero(shared).tolist())
    return alone, int(postmen[alone].sum())


def _label_oversize(problem: Problem, labels: Ints) -> None:
    """Give each area that is still without a label its lock, its home if that is free, or a new one."""
    if not (alone := np.flatnonzero(labels == NONE).tolist()):
        return
    if not problem.oversize_alone or problem.roster is not None:
        limit = "capacity" if problem.roster is None else "roster"
        raise UnsolvedError("an area would overload any postman", True, (limit,), alone)
    if problem.lock is not None:
        labels[alone] = problem.lock[alone]
    taken, fresh = {NONE, *labels.tolist()}, max(problem.named, int(labels.max()) + 1)
    for a in alone:
        if labels[a] == NONE:
            home = NONE if problem.home is None else int(problem.home[a])
            labels[a], fresh = (fresh, fresh + 1) if home in taken else (home, fresh)
            taken.add(home)


def _bound(problem: Problem) -> tuple[Problem, Ints, bounds.Bound]:
    """The problem without its useless links, its ties and its bound, which is exact for a tiny one."""
    problem = replace(problem, links=bounds.usable_links(problem))
    tie = find_ties(problem)
    bound = bounds.bound(problem, tie)
    if (
        len(tie) <= exact.MOST_AREAS
        and (fewest := exact.Subsets(replace(problem, home=None)).fewest or 0) > bound.total
    ):
        bound = bound._replace(total=fewest, limits=_limits(problem))
    return problem, tie, bound


def _limits(problem: Problem) -> tuple[str, ...]:
    """The fields of the problem that restrict its plans."""
    names = ("roster", "territories", "balance", "max_radius", "lock", "together", "links")
    capacity = ("capacity",) if problem.roster is None and np.isfinite(problem.capacity).any() else ()
    return capacity + tuple(name for name in names if getattr(problem, name) is not None)


def _counts(problem: Problem, tie: Ints, bound: bounds.Bound, crew: int) -> range:
    """The numbers of territories that are not proven impossible. `crew` postmen are busy elsewhere."""
    most, cause = (
        int(tie.max()) + 1,
        ["together"] * (problem.together is not None) + ["lock"] * (problem.lock is not None),
    )
    excess = f"the areas make at most {most + crew:,} territories"
    if problem.roster is not None and len(problem.roster) < most:
        most, cause, excess = (
            len(problem.roster),
            ["roster"],
            f"the roster has {len(problem.roster):,} postmen",
        )
    heaviest = graph.sums(tie, problem.demand)[:, 0].max()
    if heaviest * most > (room := problem.band(1)[1] * (1 + TOLERANCE)):
        most, cause = int(room / heaviest), ["balance"]
        excess = f"a demand of {heaviest:,.10g} is too far above the mean load of more than {most:,}"
    needed = f"at least {bound.total + crew:,} territories are needed"
    wanted = problem.territories
    if wanted is not None and wanted < bound.total:
        raise UnsolvedError(needed, True, ("territories", *bound.limits))
    if wanted is not None and wanted > most:
        raise UnsolvedError(excess, True, ("territories", *cause))
    if bound.total > most:
        raise UnsolvedError(f"{needed}, but {excess}", True, (*bound.limits, *cause))
    return range(bound.total, most + 1) if wanted is None else range(wanted, wanted + 1)


def _solve_ordinary(problem: Problem, settings: Settings, start: Ints | None, crew: int) -> Solution:
    """Solve a problem without oversize areas."""
    problem, tie, bound = _bound(problem)
    counts = _counts(problem, tie, bound, crew)
    tiny = len(tie) <= exact.MOST_AREAS
    if tiny:
        subsets = exact.Subsets(problem)
        present = problem.present
        order = sorted(counts, key=lambda k: (k < present, abs(k - present)))
        plans = map(subsets.lightest if problem.shares_work else subsets.best, order)
        labels = next((plan for plan in plans if plan is not None), None)
    else:
        labels = search(problem, settings, tie, bound, counts, start)
    if labels is None:
        reason = (
            "every way of dividing the areas breaks a limit" if tiny else "every plan tried breaks a limit"
        )
        raise UnsolvedError(reason, tiny, _limits(problem))
    return Solution(labels, bound.total)
