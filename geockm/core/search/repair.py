"""Reaching a valid plan, and then one with fewer territories."""

import itertools
import math

import numpy as np

from geockm.core.kernels.state import SearchState
from geockm.core.problem import Floats, Ints
from geockm.core.search.budget import Budget
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.packing import pack
from geockm.core.search.parameters import AUCTION, EFFORT, REPAIR
from geockm.core.search.regions import across_regions
from geockm.core.search.split_merge import dissolve, may_dissolve, relocate, rematch, split
from geockm.core.search.states import slack, violation


def repair(
    state: SearchState, limits: LoadLimits, most: int, budget: Budget, bearable: float = 0
) -> SearchState | None:
    """Bring the violation down to `bearable`, adding territories where it sticks.

    Once there are `most`, territories are moved there instead, for as long as the budget lasts.
    """
    for attempt in itertools.count():
        full = len(state.territory) >= most
        state, cornered = pack(state, budget.work * (REPAIR.share / (1 if full else 1 + attempt)), budget)
        if violation(state) <= bearable:
            return state
        faulty = np.flatnonzero((state.territory["violation"] > 0) & (state.territory["count"] > 1))
        # Splitting more and more at once is what makes this end, as soon none is left to split.
        haste = 1 if budget.is_late else min(1, max(0, attempt / REPAIR.patience - 1) / 3)
        needed = np.minimum(REPAIR.splits * state.territory["violation"], 1).sum()
        wanted = math.ceil(max(needed, haste * len(faulty)))
        worst = faulty[np.argsort(-state.territory["violation"][faulty])[:wanted]]
        if not full and len(worst):
            state = _grow(state, limits, worst[: most - len(state.territory)], budget)
        elif budget.used >= 1 or budget.is_late:
            break
        elif cornered:
            crowded = worst[:1] if len(worst) else _heaviest(state)[:1]
            leaving = _lightest(state, 1, budget, but=crowded)
            if len(leaving) == len(crowded) == 1:
                state = relocate(state, leaving, crowded, budget.rng)
        if limits.has_roster and not state.rules["replan"][0]:
            state = rematch(state)
    return None


def resize(state: SearchState, limits: LoadLimits, count: int, budget: Budget) -> SearchState:
    """Dissolve light territories, or split heavy ones, until there are so many."""
    while (missing := count - len(state.territory)) != 0:
        before = len(state.territory)
        if missing > 0:
            # One that is lighter than a half of the heaviest waits for those halves.
            heaviest, load = _heaviest(state)[:missing], _fullness(state)
            state = _grow(
                state, limits, heaviest[load[heaviest] >= load[heaviest].max(initial=0) / 2], budget
            )
        else:
            state = dissolve(state, _lightest(state, -(missing // 2), budget))
        if len(state.territory) == before:  # they were all that their blocks had
            state = dissolve(state, _lightest(state, 1, budget))
    return state


def shrink(state: SearchState, goal: int, budget: Budget) -> SearchState:
    """Dissolve territories of a valid plan, down to `goal`, while the budget allows."""
    (size, growth), failures = REPAIR.drop_region, 0
    while (
        (surplus := len(state.territory) - goal) > 0
        and budget.used < REPAIR.drop_until
        and failures < REPAIR.patience
    ):
        before = len(state.territory)
        # A region needs a few territories' worth of room. Near the goal that is the whole state.
        roomy = 3 * before / min(surplus, max(slack(state), 1e-9))
        # But unequal areas have just failed to fit into all of a large plan. There, only the room that
        # a split has left around it can help.
        if state.rules["equal"][0] or not max(size, roomy) > before > AUCTION.many:
            size = max(size, roomy)
        elif size > AUCTION.many:
            break
        state = across_regions(state, size, _drop_one, REPAIR.drop_share * budget.work, budget)
        if before - len(state.territory) < 0.2 * before / size:
            size *= growth
        # Failing on a small state costs little, and is left to the budget.
        failures += size > before == len(state.territory) > AUCTION.many
    return state


def _drop_one(state: SearchState, budget: Budget) -> SearchState:
    """The plan with one territory fewer, if a valid one is found."""
    smaller = dissolve(state, _lightest(state, 1, budget))
    budget.spend(EFFORT.sweep * len(state.label))
    if len(smaller.territory) == len(state.territory) or slack(smaller) < 0:
        return state
    smaller, _ = pack(smaller, budget.work, budget)
    return state if violation(smaller) else smaller


def _grow(state: SearchState, limits: LoadLimits, which: Ints, budget: Budget) -> SearchState:
    return split(state, which, *limits.rows(limits.hire(len(which), state.territory["name"])), budget.rng)


def _fullness(state: SearchState) -> Floats:
    return np.asarray((state.account["load"] / state.account["high"]).max(axis=1))


def _heaviest(state: SearchState) -> Ints:
    """The territories that can be split, fullest first."""
    order = np.argsort(-_fullness(state)).astype(np.int32)
    return np.asarray(order[state.territory["count"][order] > 1])


def _lightest(state: SearchState, count: int, budget: Budget, but: Ints | None = None) -> Ints:
    """Up to `count` territories that could go: by chance, but mostly those with little capacity and load."""
    may = may_dissolve(state)
    if but is not None:
        may[but] = False
    high, load = state.account["high"].sum(axis=1), state.account["load"].sum(axis=1)
    key = 10 * high + load - 0.1 * budget.rng.gumbel(size=len(load))
    return np.flatnonzero(may)[np.argsort(key[may])[:count]].astype(np.int32)
