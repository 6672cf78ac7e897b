"""The search: restarts that each find a valid plan and make it compact, and the choice among them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import groupby

import numpy as np

from geockm.core.bounds.lower_bounds import Bound
from geockm.core.kernels.state import SearchState
from geockm.core.must_link import connect
from geockm.core.problem import Ints, Problem
from geockm.core.search.budget import Budget, Meter, allowance
from geockm.core.search.evening import even_out
from geockm.core.search.first_plan import first_valid
from geockm.core.search.instance import Instance
from geockm.core.search.narrowing import closed_gaps, whole_stretches
from geockm.core.search.objective import link_costs, priced_links
from geockm.core.search.parameters import (
    EFFORT,
)
from geockm.core.search.polishing import polish
from geockm.core.search.states import Links
from geockm.core.settings import Settings, Stage
from geockm.core.silhouettes import silhouette
from geockm.core.validity import judge


def search(
    problem: Problem, settings: Settings, tie: Ints, bound: Bound, counts: range, start: Ints | None
) -> tuple[Ints | None, tuple[Stage, ...]]:
    """The best valid plan of all restarts and `start`, with a number of territories in `counts`."""
    if settings.time_limit is not None:
        _compile_kernels()
    began, restarts = time.monotonic(), settings.restarts or 1
    rng = np.random.default_rng(settings.seed)
    links = priced_links(problem, settings, counts.start)
    instances = _instances(problem, settings, links, connect(problem, tie, rng), bound, counts, rng)
    plans = [plan for plan in (start, problem.home) if plan is not None and judge(problem, plan).valid]
    work, stages = allowance(settings, len(tie)), list[Stage]()
    persistence = min(allowance(settings, EFFORT.least_areas) / 2, 10 * work) * (
        len(tie) < EFFORT.least_areas
    )
    with ThreadPoolExecutor(settings.jobs) as pool:
        for restart, stream in enumerate(rng.spawn(restarts)):
            if plans and restart and settings.time_limit and time.monotonic() > began + settings.time_limit:
                break
            meter = Meter(work, partial(_report, settings, restart), stages=stages)
            if settings.time_limit is not None:
                meter.period = time.monotonic(), began + settings.time_limit * (restart + 1) / restarts
            budget = Budget(meter.work, stream, meter, pool if settings.jobs > 1 else None, is_whole=True)
            try:
                meter.stage = "Finding the fewest territories" if len(counts) > 1 else "Drawing territories"
                if found := _first_of(instances, budget, persistence):
                    meter.stage = (
                        "Making territories compact" if problem.home is None else "Moving fewer areas"
                    )
                    plans.append(_finished(*found, budget))
            finally:
                meter.cancelled = True  # after an interrupt, this is what stops the other threads
    rank = partial(_rank, problem, settings, links)
    return plans[0] if len(plans) == 1 else min(plans, key=rank, default=None), _totals(stages)


def _instances(
    problem: Problem,
    settings: Settings,
    links: Links | None,
    tie: Ints,
    bound: Bound,
    counts: range,
    rng: np.random.Generator,
) -> list[Callable[[], Instance]]:
    """The narrower instance if there is one, then the whole. Each is built when it is first needed."""
    practical = settings.objective == "practical"
    choices = [(links, tie, bound)]
    if practical and links is not None:
        whole = whole_stretches(problem, tie, counts.start, rng)
        fewer, blocks = closed_gaps(problem, links, whole, bound, counts.start)
        if whole is not tie or fewer is not links:
            choices.insert(0, (fewer, whole, blocks))
    return [cache(partial(Instance, problem, *choice, counts, practical)) for choice in choices]


def _first_of(
    instances: list[Callable[[], Instance]], budget: Budget, persistence: float
) -> tuple[Instance, SearchState] | None:
    """The first valid plan that meets the goal, or else the first with the fewest territories."""
    found = []
    for instance in (build() for build in instances):
        if instance.counts and (state := first_valid(instance, budget, persistence)):
            found.append((instance, state))
            if len(state.territory) <= instance.goal or budget.is_late:
                break
    return min(found, key=lambda pair: len(pair[1].territory), default=None)


def _finished(instance: Instance, state: SearchState, budget: Budget) -> Ints:
    if instance.evens(state):
        state = budget.within(
            0.3,
            lambda share: share.record("even", partial(even_out, block=instance.block, budget=share), state),
        )
    return instance.labels(polish(state, budget))


def _totals(stages: list[Stage]) -> tuple[Stage, ...]:
    runs = groupby(sorted(stages), key=lambda stage: stage.name)
    return tuple(Stage(name, *map(sum, list(zip(*run, strict=True))[1:])) for name, run in runs)


@cache
def _compile_kernels() -> None:
    """Compile or load the kernels by a search of their own, so that a time limit is spent on searching."""
    areas = np.arange(99, dtype=np.int32)
    row = Problem(
        areas[:, None].astype(np.float64), np.ones((99, 1)), np.array([50.0]), np.c_[areas[1:], areas[:-1]]
    )
    search(row, Settings("fast"), areas, Bound(2, areas * 0, areas[2:3], ()), range(2, 99), None)


def _report(settings: Settings, restart: int, stage: str, share: float) -> None:
    settings.progress(stage, (restart + share) / (settings.restarts or 1))


def _rank(problem: Problem, settings: Settings, links: Links | None, labels: Ints) -> tuple[float, ...]:
    """Lower is better."""
    verdict = judge(problem, labels)
    heaviest = verdict.load[:, 0].max() if problem.shares_work else 0
    moved = 0 if problem.home is None else int((labels != problem.home).sum())
    blur = -(silhouette(problem.xy, labels)[0] or 0) if settings.select == "silhouette" else 0
    shapes = link_costs(links, labels) if settings.select == "objective" else 0
    return len(verdict.labels), heaviest, moved, blur, verdict.distance + shapes
