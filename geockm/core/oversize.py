"""Areas above the capacity or the day, which stand alone with several postmen, outside the search."""

import numpy as np

from geockm.core.problem import NONE, Bools, Ints, Problem, UnsolvedError
from geockm.core.routing.proofs import day_shares, least_trip
from geockm.core.routing.rounds import trip_minutes


def postmen_alone(problem: Problem) -> Ints:
    """Per area, the postmen that it needs. Each makes the trip to it, and they share its door time."""
    postmen = problem.postmen_for(problem.demand)
    if np.isinf(problem.longest_day):
        return postmen
    several = (postmen > 1) | (day_shares(problem, least_trip(problem.route)) > 1)
    needed = np.nan_to_num(np.ceil(day_shares(problem, trip_minutes(problem.route))), posinf=2)
    return np.asarray(np.maximum(postmen, needed * several), np.int32)


def find_oversize(problem: Problem) -> tuple[Bools, int]:
    """The areas that are too much for one postman, and the postmen that they need."""
    postmen = postmen_alone(problem)
    return postmen > 1, int(postmen[postmen > 1].sum())


def out_of_reach(problem: Problem) -> Ints:
    """The areas that cannot be served within a day, even if nothing else is."""
    if np.isinf(problem.longest_day):
        return np.empty(0, int)
    if problem.oversize_alone and problem.roster is None:
        late = np.isinf(day_shares(problem, trip_minutes(problem.route))) & find_oversize(problem)[0]
    else:
        late = day_shares(problem, least_trip(problem.route)) > 1
    return np.flatnonzero(late)


def refuse_oversize(problem: Problem, alone: Bools, postmen: int) -> None:
    """Raise if these areas may not stand alone, or leave no fitting number of postmen for the others."""
    if len(late := out_of_reach(problem)):
        reason = "an area cannot be served within a day, even if nothing else is"
        raise UnsolvedError(reason, True, ("day",), late.tolist())
    if not problem.oversize_alone or problem.roster is not None:
        limit = "capacity" if problem.roster is None else "roster"
        raise UnsolvedError(
            "an area would overload any postman", True, (limit,), np.flatnonzero(alone).tolist()
        )
    for name, key in (("lock", problem.lock), ("together", problem.together)):
        if key is not None and (shared := alone & (key != NONE) & (np.bincount(key + 1)[key + 1] > 1)).any():
            reason = "an area above the capacity must share its territory"
            raise UnsolvedError(reason, True, ("capacity", name), np.flatnonzero(shared).tolist())
    if problem.territories is not None:
        left, limits = problem.territories - postmen, ("territories", "capacity", "oversize_alone")
        if alone.all() and left != 0:
            raise UnsolvedError(f"the oversize areas need {postmen:,} postmen", True, limits)
        if not alone.all() and left <= 0:
            raise UnsolvedError(
                f"the oversize areas need {postmen:,} postmen, and the others need more", True, limits
            )


def label_oversize(problem: Problem, labels: Ints) -> None:
    """Give each area that is still without a label its lock, its home if that is free, or a new one."""
    alone, fresh = np.flatnonzero(labels == NONE), max(problem.named, int(labels.max()) + 1)
    if problem.lock is not None:
        # The search has not seen these locks, and may have used their labels.
        for lock in np.setdiff1d(problem.lock[alone], NONE):
            labels[labels == lock], fresh = fresh, fresh + 1
        labels[alone] = problem.lock[alone]
    taken = {NONE, *np.unique(labels).tolist()}
    for a in alone:
        if labels[a] == NONE:
            home = NONE if problem.home is None else int(problem.home[a])
            labels[a], fresh = (fresh, fresh + 1) if home in taken else (home, fresh)
            taken.add(home)
