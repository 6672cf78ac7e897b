"""The search: restarts that each find a valid plan and make it compact, and the choice among them."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import groupby

import numpy as np

from geockm.core.bounds.lower_bounds import Bound
from geockm.core.must_link import connect
from geockm.core.problem import Ints, Problem
from geockm.core.search.budget import Budget, Meter, allowance
from geockm.core.search.first_plan import first_valid
from geockm.core.search.instance import Instance
from geockm.core.search.parameters import (
    EFFORT,
)
from geockm.core.search.polishing import polish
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
    instance = Instance(problem, connect(problem, tie, rng), bound, counts)
    plans = [start] if start is not None and judge(problem, start).valid else []
    work, stages = allowance(settings, len(tie)), list[Stage]()
    persistence = min(allowance(settings, EFFORT.least_areas), 10 * work) * (
        len(tie) < 2 * EFFORT.least_areas
    )
    with ThreadPoolExecutor(settings.jobs) as pool:
        for restart, stream in enumerate(rng.spawn(restarts) if instance.counts else ()):
            meter = Meter(work, partial(_report, settings, restart), stages=stages)
            if settings.time_limit is not None:
                meter.period = time.monotonic(), began + settings.time_limit * (restart + 1) / restarts
            budget = Budget(meter.work, stream, meter, pool if settings.jobs > 1 else None, is_whole=True)
            try:
                meter.stage = "Finding the fewest territories" if len(counts) > 1 else "Drawing territories"
                if state := first_valid(instance, budget, persistence):
                    meter.stage = (
                        "Making territories compact" if problem.home is None else "Moving fewer areas"
                    )
                    plans.append(instance.labels(polish(state, budget)))
            finally:
                meter.cancelled = True  # after an interrupt, this is what stops the other threads
    rank = partial(_rank, problem, settings)
    return plans[0] if len(plans) == 1 else min(plans, key=rank, default=None), _totals(stages)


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


def _rank(problem: Problem, settings: Settings, labels: Ints) -> tuple[float, ...]:
    """Lower is better."""
    verdict = judge(problem, labels)
    heaviest = verdict.load[:, 0].max() if problem.shares_work else 0
    moved = 0 if problem.home is None else int((labels != problem.home).sum())
    blur = -(silhouette(problem.xy, labels)[0] or 0) if settings.select == "silhouette" else 0
    return len(verdict.labels), heaviest, moved, blur, verdict.distance
