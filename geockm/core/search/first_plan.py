"""The three aims of a first valid plan: the fewest territories, balanced loads, or the lightest heaviest."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from geockm.core.kernels.metropolis import Schedule
from geockm.core.kernels.state import SearchState
from geockm.core.problem import TOLERANCE, Ints
from geockm.core.search.annealing import anneal_in_regions, anneal_multilevel
from geockm.core.search.budget import Budget
from geockm.core.search.coarsening import sweep_work
from geockm.core.search.evening import banded
from geockm.core.search.instance import Instance
from geockm.core.search.load_limits import LoadLimits
from geockm.core.search.packing import pack
from geockm.core.search.parameters import DRAFT, DRAFTING, EFFORT, KEEP, MEND, REPAIR, REPLAN, WIDE_DRAFT
from geockm.core.search.regions import across_regions, best
from geockm.core.search.repair import repair, resize, shrink
from geockm.core.search.states import slack

_STEPS = (0, 0, 1, 2, 3, 5, 8, 13)
"""The numbers of territories that a balance is tried with, in steps from the fewest."""

_HALVINGS = 16
"""The most limits on the heaviest load that are tried."""


def first_valid(
    instance: Instance, budget: Budget, persistence: float, narrow: Ints | None = None
) -> SearchState | None:
    """A valid plan that meets the aim as well as can be found.

    One that misses the goal is tried again until `persistence` work is done; only the last try is paid for.
    The first drops territories from the labels of a `narrow` instance's plan, and so keeps most of it.
    """
    problem, states, spent = instance.problem, list[SearchState](), 0.0
    aim = _lightest if problem.shares_work else _fewest if problem.balance is None else _balanced
    if narrow is not None and aim is _fewest and problem.home is None:
        budget.spent = 0
        states.append(_dropped(instance, instance.adopt(narrow), budget))
        if not instance.shortfall(states[0]) or _is_large(states[0]):
            return states[0]
    while True:
        budget.spent = 0
        states += filter(None, [aim(instance, budget)])
        spent += budget.spent + EFFORT.overhead
        met = any(len(state.territory) <= instance.goal for state in states)
        if met or budget.is_late or spent >= max(persistence, 0 if states else budget.work):
            return best(states) if states else None


def _fewest(instance: Instance, budget: Budget) -> SearchState | None:
    """Draft a plan at the goal, add the territories that it needs to be valid, then try to drop them."""
    attempts = _attempts(instance, budget)
    found = [*filter(None, budget.map(partial(_attempt, instance), range(attempts), budget.work / attempts))]
    if not budget.is_late and all(len(state.territory) > instance.goal for state in found):
        for start in instance.special_starts(budget):
            mended = partial(repair, start, instance.limits, instance.counts[-1])
            if all(len(start.territory) < len(state.territory) for state in found):
                found += filter(None, [budget.within(REPAIR.drop_share, mended)])
    return _dropped(instance, best(found), budget) if found else None


def _dropped(instance: Instance, state: SearchState, budget: Budget) -> SearchState:
    """The plan with as few territories as a whole budget finds, however much is spent already."""

    def drop(share: Budget) -> SearchState:
        return share.record("drop", partial(shrink, goal=instance.goal, budget=share), state)

    return budget.within(1, drop)


def _attempts(instance: Instance, budget: Budget) -> int:
    """Few territories make no regions, and much hangs on their layout, so they get pairs of attempts."""
    if instance.goal >= 2 * DRAFTING.territories:
        return 1
    pair = 2 * DRAFTING.least[0] * sweep_work(len(instance.block), instance.goal)
    return 2 * int(np.clip(DRAFTING.share * instance.care * budget.work / pair, 1, DRAFTING.pairs))


def _attempt(instance: Instance, number: int, budget: Budget) -> SearchState | None:
    state = _draft(instance, instance.limits, instance.goal, budget, natural=number % 2 == 1)
    if instance.goal + 1 in instance.counts and instance.problem.home is None and not _is_large(state):
        state, cornered = pack(state, REPAIR.share * budget.work, budget)
        # When the room is short everywhere, annealing spreads one more territory's better than an auction.
        if not cornered and slack(state) >= 0:
            state = resize(state, instance.limits, instance.goal + 1, budget)
            state = anneal_multilevel(state, MEND, DRAFTING.share * budget.work / 2, budget)
    return repair(state, instance.limits, instance.counts[-1], budget)


def _is_large(state: SearchState) -> bool:
    return len(state.label) > 4 * DRAFTING.region and len(state.territory) >= DRAFTING.territories


def _draft(
    instance: Instance, limits: LoadLimits, count: int, budget: Budget, natural: bool = False
) -> SearchState:
    """A plan with so many territories that is compact and nearly valid."""
    state = instance.start(limits, count, budget, natural)
    # Even where the plan is too full to be held to it, the band keeps room from being trapped in dead ends.
    if instance.practical and (instance.problem.home is None or instance.evens(state)):
        state = banded(state, instance.block)
    if state.rules["keeps"][0] or not _is_large(state):
        schedule = KEEP if state.rules["keeps"][0] else DRAFT
        return limits.imposed(budget.within(instance.care, partial(_settled, state, schedule)))

    def settle(part: SearchState, share: Budget) -> SearchState:
        part = limits.imposed(share.within(2 * instance.care, partial(_settled, part, WIDE_DRAFT)))
        if limits.has_roster or len(instance.counts) == 1:
            return part
        # A little overload may yet find room in another region.
        bearable = max(1, REPAIR.bearable * len(part.territory))
        return repair(part, limits, len(part.label), share, bearable) or part

    size = min(count / 2, max(DRAFTING.territories, count * 4 * DRAFTING.region / len(state.label)))
    return across_regions(
        state, min(size, DRAFTING.region / DRAFTING.territories), settle, budget.work / 2, budget
    )


def _settled(state: SearchState, schedule: Schedule, budget: Budget) -> SearchState:
    areas, keeps = len(state.label), state.rules["keeps"][0]
    sweeps = DRAFTING.least[0] if keeps else DRAFTING.sweeps * areas / len(state.territory)
    least = min(DRAFTING.least[0] * sweep_work(areas, len(state.territory)), DRAFTING.least[1] * budget.work)
    work = min(max(DRAFTING.share * budget.work, least), sweeps * EFFORT.sweep * areas)
    anneal = partial(anneal_multilevel, schedule=schedule, work=work, budget=budget)
    return budget.record("draft", anneal, state)


def _under(limits: LoadLimits, state: SearchState, budget: Budget) -> SearchState | None:
    """A valid plan with as many territories under other limits, starting from this one."""
    schedule = KEEP if state.rules["keeps"][0] else MEND
    state = anneal_in_regions(limits.imposed(state), schedule, budget.work / 3, budget)
    return repair(state, limits, len(state.territory), budget)


def _balanced(instance: Instance, budget: Budget) -> SearchState | None:
    """The band depends on the postmen in use, so each number of territories is tried by itself."""
    limits, spread = instance.limits, instance.problem.balance or 0.0
    if len(instance.counts) == 1:
        expected = limits.balanced(
            instance.area_graph, limits.hire(instance.goal, instance.block[:0]), spread
        )
        state: SearchState | None = budget.within(1, partial(_draft, instance, expected, instance.goal))
    else:
        state = budget.within(0.5, partial(_fewest, instance))
    if state is None:
        return None
    for count in _counts_to_balance(instance, len(state.territory), spread):
        resized = resize(state, limits, count, budget)
        banded_limits = limits.balanced(instance.area_graph, resized.territory["name"], spread)
        found = budget.within(DRAFTING.per_limit, partial(_under, banded_limits, resized))
        if found or budget.is_late:
            return found
    return None


def _counts_to_balance(instance: Instance, fewest: int, spread: float) -> Iterator[int]:
    """Rising numbers of territories, among those at which every block can have a whole number of them."""
    counts = np.arange(fewest, min(instance.counts.stop, 20 * fewest + 100))
    share = np.bincount(instance.block, instance.area_graph.demand[:, 0])
    if not instance.limits.has_roster and share.any() and len(counts) * len(share) < 10**7:
        loads = counts[:, None] * share / share.sum()
        least = np.maximum(np.ceil(loads / (1 + spread) - TOLERANCE), 1)
        most = np.floor(loads / (1 - spread) + TOLERANCE) if spread < 1 else least + counts[:, None]
        fits = (least <= most).all(axis=1) & (least.sum(axis=1) <= counts) & (counts <= most.sum(axis=1))
        counts = counts[fits]
    for step in _STEPS if len(counts) else ():
        yield int(counts[min(step * max(1, fewest // 200), len(counts) - 1)])


def _lightest(instance: Instance, budget: Budget) -> SearchState | None:
    """Search for the lightest limit on the heaviest load that still gives a valid plan."""
    demand, problem = instance.area_graph.demand[:, 0], instance.problem
    low, high = problem.band(instance.goal) / instance.unit[0]
    floor = max(demand.sum() / instance.goal, demand.max())
    if not (problem.demand[:, 0] % 1).any():
        floor = np.ceil(floor * instance.unit[0] * (1 - TOLERANCE)) / instance.unit[0]
    step = min(demand.mean() / 10, DRAFTING.precision * floor) + 1e-12
    if problem.home is not None:
        step = REPLAN.precision * floor + 1e-12
    failed, limit, found = floor, min(floor + step, high), None
    state = _draft(instance, instance.limits.within(low, limit), instance.goal, budget)
    for _ in range(_HALVINGS):
        if valid := budget.within(
            DRAFTING.per_limit, partial(_under, instance.limits.within(low, limit), state)
        ):
            found = state = valid
        else:
            failed = limit
        reached = np.inf if found is None else found.account["load"][:, 0].max()
        if reached - failed <= 1.001 * step or failed >= high or (found and budget.used > 0.9):
            break
        limit = min(floor + 4 * max(failed - floor, step), (failed + reached) / 2, high)
    return found
