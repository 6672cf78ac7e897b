"""The three aims of a first valid plan: the fewest territories, balanced loads, or the lightest heaviest."""

from functools import partial

import numpy as np

from geockm.core.kernels.state import SearchState
from geockm.core.problem import TOLERANCE
from geockm.core.search.annealing import anneal, anneal_multilevel
from geockm.core.search.budget import Budget
from geockm.core.search.instance import Instance
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.parameters import (
    DRAFT,
    DRAFTING,
    EFFORT,
    KEEP,
    REPAIR,
)
from geockm.core.search.regions import across_regions, best
from geockm.core.search.repair import pack, repair, resize, shrink
from geockm.core.search.states import AreaGraph, build_state, violation


def first_valid(instance: Instance, budget: Budget, persistence: float) -> SearchState | None:
    """A valid plan that meets the aim as well as can be found.

    One that misses the goal is tried again until `persistence` work is done; only the last try is paid for.
    """
    problem, states, spent = instance.problem, list[SearchState](), 0.0
    aim = _lightest if problem.shares_work else _fewest if problem.balance is None else _balanced
    while True:
        budget.spent = 0
        states += filter(None, [aim(instance, budget)])
        spent += budget.spent
        met = any(len(state.territory) <= instance.goal for state in states)
        if met or budget.is_late or spent >= max(persistence, 0 if states else budget.work):
            return best(states) if states else None


def _fewest(instance: Instance, budget: Budget) -> SearchState | None:
    """Draft a plan at the goal, add the territories that it needs to be valid, then try to drop them."""
    attempts = 1 if _by_region(instance) else 2
    found = budget.map(partial(_attempt, instance), range(attempts), budget.work / 2 / attempts)
    drop = partial(shrink, goal=instance.goal, budget=budget)
    return budget.record("drop", drop, best([state for state in found if state])) if any(found) else None


def _attempt(instance: Instance, number: int, budget: Budget) -> SearchState | None:
    state = _draft(instance, instance.limits, instance.goal, budget, natural=number > 0)
    if instance.goal + 1 in instance.counts and instance.problem.home is None and not _by_region(instance):
        state, cornered = pack(state, REPAIR.share * budget.work, budget)
        # When the room is short everywhere, a new draft spreads one more territory's better than a split.
        if not cornered and violation(state) < 1:
            state = _draft(instance, instance.limits, instance.goal + 1, budget)
    return repair(state, instance.limits, instance.counts[-1], budget)


def _by_region(instance: Instance) -> bool:
    return len(instance.area_graph.xy) > DRAFTING.large and instance.goal >= 16


def _draft(
    instance: Instance, limits: LoadLimits, count: int, budget: Budget, natural: bool = False
) -> SearchState:
    """A plan with so many territories that is compact and nearly valid, for about half of the budget."""
    state = instance.start(limits, count, budget, natural)
    return budget.record("draft", partial(_settled, instance, limits, budget), state)


def _settled(instance: Instance, limits: LoadLimits, budget: Budget, state: SearchState) -> SearchState:
    areas, count = len(state.label), len(state.territory)
    replan = instance.problem.home is not None
    if replan or not _by_region(instance):
        sweeps = DRAFTING.sweeps * (1 if replan else areas / count)
        work = min(budget.work / 2, sweeps * EFFORT.sweep * areas)
        return anneal_multilevel(state, KEEP if replan else DRAFT, work, budget)

    def settle(part: SearchState, share: Budget) -> SearchState:
        part = anneal_multilevel(part, DRAFT, share.work * 0.7, share)
        if limits.has_roster or len(instance.counts) == 1:
            return part
        # Less than one territory's overload may yet find room in another region.
        return repair(part, limits, len(part.label), share, bearable=1) or part

    return across_regions(state, min(DRAFTING.region, count / 2), settle, budget.work, budget)


def _under(limits: LoadLimits, count: int, state: SearchState, budget: Budget) -> SearchState | None:
    """A valid plan with so many territories under other limits, starting from this one."""
    account = limits.rows(state.territory["name"])[1]
    account["price"] = state.account["price"]
    state = resize(
        build_state(AreaGraph.of(state), state.label, state.territory, account), limits, count, budget
    )
    anneal(state, DRAFT.heated(0.6), budget.work / 3, budget)
    return repair(state, limits, count, budget)


def _balanced(instance: Instance, budget: Budget) -> SearchState | None:
    """The band depends on the number of territories, so each number is tried by itself."""
    if len(instance.counts) == 1:
        limits = instance.limits.within(*instance.problem.band(instance.goal) / instance.unit[0])
        state: SearchState | None = budget.within(0.4, partial(_draft, instance, limits, instance.goal))
    else:
        state = budget.within(0.5, partial(_fewest, instance))
    if state is None:
        return None
    first = len(state.territory)
    for step in (0, 0, 1, 2, 3, 5, 8, 13):
        count = min(first + step * max(1, first // 200), instance.counts[-1])
        limits = instance.limits.within(*instance.problem.band(count) / instance.unit[0])
        if found := budget.within(0.15, partial(_under, limits, count, state)):
            return found
    return None


def _lightest(instance: Instance, budget: Budget) -> SearchState | None:
    """Search for the lightest limit on the heaviest load that still gives a valid plan."""
    demand = instance.area_graph.demand[:, 0]
    low, high = instance.problem.band(instance.goal) / instance.unit[0]
    floor = max(demand.sum() / instance.goal, demand.max())
    if not (instance.problem.demand[:, 0] % 1).any():
        floor = np.ceil(floor * instance.unit[0] * (1 - TOLERANCE)) / instance.unit[0]
    step = min(demand.mean() / 10, DRAFTING.precision * floor) + 1e-12
    failed, limit, found = floor, min(floor + step, high), None
    state = budget.within(0.4, partial(_draft, instance, instance.limits.within(low, limit), instance.goal))
    for _ in range(16):
        if valid := budget.within(
            0.08, partial(_under, instance.limits.within(low, limit), instance.goal, state)
        ):
            found = state = valid
        else:
            failed = limit
        reached = np.inf if found is None else found.account["load"][:, 0].max()
        if reached - failed <= 1.001 * step or failed >= high or (found and budget.used > 0.9):
            break
        limit = min(floor + 4 * max(failed - floor, step), (failed + reached) / 2, high)
    return found
