"""The search: restarts that each find a valid plan and improve it, and the choice among them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

import numpy as np

from geockm.core.bounds.lower_bounds import Bound
from geockm.core.kernels.state import SearchState
from geockm.core.must_link import connect
from geockm.core.problem import NONE, Ints, Problem
from geockm.core.search.budget import Budget, Meter, allowance
from geockm.core.search.evening import even_out, hold
from geockm.core.search.first_plan import first_valid
from geockm.core.search.instance import Instance
from geockm.core.search.narrowing import closed_gaps, whole_stretches
from geockm.core.search.objective import priced_links, rank
from geockm.core.search.parameters import EFFORT, OBJECTIVE
from geockm.core.search.polishing import polish
from geockm.core.search.states import Links
from geockm.core.settings import Settings, Stage
from geockm.core.validity import judge

_Instances = list[Callable[[], Instance]]
"""The narrower instance if there is one, then the whole. Each is built when it is first needed."""


def search(
    problem: Problem, settings: Settings, tie: Ints, bound: Bound, counts: range, start: Ints | None
) -> tuple[Ints | None, tuple[Stage, ...]]:
    """The best valid plan of all restarts, `start` and the home plan, with its count in `counts`."""
    restarts, limit = settings.restarts or 1, settings.time_limit
    if limit is not None:
        _compile_kernels()
        # Restarts that would each get less than the least effort are no use.
        quickest = allowance(Settings("fast"), len(tie), counts.start) / EFFORT.per_second
        restarts = min(restarts, 1 + int(limit / quickest))
    settings, began = replace(settings, restarts=restarts), time.monotonic()
    rng, links = np.random.default_rng(settings.seed), priced_links(problem, settings, counts.start)
    joined = connect(problem, tie, rng, deadline=limit and began + limit)
    instances = _instances(problem, settings, links, joined, bound, counts, rng)
    plans = [plan for plan in (start, problem.home) if plan is not None and judge(problem, plan).valid]
    work, stages = allowance(settings, len(tie), counts.start), list[Stage]()
    least, most = (allowance(settings, areas, counts.start) for areas in EFFORT.retried_areas)
    with ThreadPoolExecutor(settings.jobs) as pool:
        for restart, stream in enumerate(rng.spawn(restarts)):
            meter = Meter(work, partial(_report, settings, restart), stages=stages)
            if limit is not None:
                meter.period = time.monotonic(), began + limit * (restart + 1) / restarts
            budget = Budget(work, stream, meter, pool if settings.jobs > 1 else None, is_whole=True)
            try:
                meter.stage = "Finding the fewest territories" if len(counts) > 1 else "Drawing territories"
                if found := _first_of(instances, budget, min(max(EFFORT.tries * work, least), most)):
                    plans.append(_finished(*found, budget))
            finally:
                meter.cancelled = True  # after an interrupt, this is what stops the other threads
    if not plans and problem.home is not None:
        fresh, statistics = search(replace(problem, home=None), settings, tie, bound, counts, None)
        return None if fresh is None else _renamed(problem, fresh, problem.home), statistics
    key = partial(rank, problem, settings, links)
    return plans[0] if len(plans) == 1 else min(plans, key=key, default=None), _totals(stages)


def _instances(
    problem: Problem,
    settings: Settings,
    links: Links | None,
    tie: Ints,
    bound: Bound,
    counts: range,
    rng: np.random.Generator,
) -> _Instances:
    practical = settings.objective == "practical"
    choices = [(links, tie, bound)]
    if practical and links is not None:
        whole = whole_stretches(problem, tie, counts.start, rng)
        fewer, blocks = closed_gaps(problem, links, whole, bound, counts.start)
        if whole is not tie or fewer is not links:
            choices.insert(0, (fewer, whole, blocks))
    return [cache(partial(Instance, problem, *choice, counts, practical)) for choice in choices]


def _first_of(
    instances: _Instances, budget: Budget, persistence: float
) -> tuple[Instance, SearchState] | None:
    """The first valid plan that meets its aim, or else the first that comes closest."""
    found: list[tuple[Instance, SearchState]] = []
    for build in instances:
        instance = build()
        if not instance.counts:
            continue
        if build is not instances[-1] and budget.meter.period is not None:
            state = budget.within(OBJECTIVE.narrow_time, partial(first_valid, instance, persistence=0))
        else:
            narrow = found[0][0].labels(found[0][1]) if found else None
            state = first_valid(instance, budget, persistence, narrow)
        if state:
            found.append((instance, state))
            if not instance.shortfall(state) or budget.is_late:
                break
    return min(found, key=lambda pair: pair[0].shortfall(pair[1]), default=None)


def _finished(instance: Instance, state: SearchState, budget: Budget) -> Ints:
    """The labels of a valid plan, once it is evened out and polished."""
    budget.meter.stage = "Moving fewer areas" if state.rules["keeps"][0] else "Making territories compact"

    def even(share: Budget) -> SearchState:
        return share.record("even", partial(even_out, block=instance.block, budget=share), state)

    if instance.evens(state):
        state = budget.within(EFFORT.evening, even)
    elif instance.practical and instance.problem.home is None:
        state = hold(state, instance.block)
    if budget.meter.period is None:
        left = max(instance.care - budget.used, instance.care * EFFORT.polishing)
        budget.work = budget.spent + left * budget.work
    return instance.labels(polish(state, budget))


def _renamed(problem: Problem, labels: Ints, home: Ints) -> Ints:
    """A fresh plan whose territories take the names that most of their areas had, where names are free."""
    if problem.roster is not None:
        return labels
    locked = set() if problem.lock is None else set(problem.lock.tolist())
    name = {label: label for label in locked}
    pairs, overlap = np.unique(np.c_[labels, home], axis=0, return_counts=True)
    taken = {NONE, *locked}
    for label, old in pairs[np.argsort(-overlap, kind="stable")].tolist():
        if label not in name and old not in taken:
            name[label] = old
            taken.add(old)
    return np.array([name.get(label, problem.named + label) for label in range(labels.max() + 1)], np.int32)[
        labels
    ]


def _totals(stages: list[Stage]) -> tuple[Stage, ...]:
    runs = groupby(sorted(stages), key=lambda stage: stage.name)
    return tuple(Stage(name, *map(sum, list(zip(*run, strict=True))[1:])) for name, run in runs)


@cache
def _compile_kernels() -> None:
    """Compile or load the kernels by a search of their own, so that a time limit is spent on searching."""
    areas = np.arange(99, dtype=np.int32)
    xy, links = areas[:, None].astype(np.float64), np.c_[areas[1:], areas[:-1]]
    row = Problem(xy, 1 + xy % 2, np.array([75.0]), links)
    search(row, Settings("fast"), areas, Bound(2, areas * 0, areas[2:3], ()), range(2, 99), None)


def _report(settings: Settings, restart: int, stage: str, share: float) -> None:
    settings.progress(stage, (restart + share) / (settings.restarts or 1))
