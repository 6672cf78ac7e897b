"""The search: restarts that each find a valid plan and make it compact, and the choice among them."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from geockm.core.bounds.lower_bounds import Bound
from geockm.core.kernels.state import Board
from geockm.core.must_link import connect
from geockm.core.problem import Ints, Problem
from geockm.core.search.annealing import compile_kernels
from geockm.core.search.budget import Budget, Meter, allowance
from geockm.core.search.first_plan import first_valid
from geockm.core.search.instance import Job
from geockm.core.search.polishing import polish
from geockm.core.search.regions import best
from geockm.core.settings import Settings, Stage
from geockm.core.silhouettes import silhouette
from geockm.core.validity import judge

_SMALL = 800
"""A smaller input that misses its goal is tried again, for as long as one of this size would take."""


def search(
    problem: Problem, settings: Settings, tie: Ints, bound: Bound, counts: range, start: Ints | None
) -> tuple[Ints | None, tuple[Stage, ...]]:
    """The best valid plan of all restarts and `start`, with a number of territories in `counts`."""
    compile_kernels()
    began, restarts = time.monotonic(), settings.restarts or 1
    rng = np.random.default_rng(settings.seed)
    job = Job(problem, connect(problem, tie, rng), bound, counts)
    plans = [start] if start is not None and judge(problem, start).valid else []
    work = allowance(settings, len(tie), counts.start)
    tries = int(np.clip(allowance(settings, _SMALL, counts.start) / work, 1, 20))
    with ThreadPoolExecutor(settings.jobs) as pool:
        for restart, stream in enumerate(rng.spawn(restarts) if job.counts else ()):
            meter = Meter(work, partial(_report, settings, restart))
            if settings.time_limit is not None:
                meter.period = time.monotonic(), began + settings.time_limit * (restart + 1) / restarts
            budget = Budget(meter.work, stream, meter, pool if settings.jobs > 1 else None, is_whole=True)
            try:
                meter.stage = "Finding the fewest territories" if len(counts) > 1 else "Drawing territories"
                if board := _persist(job, budget, tries):
                    meter.stage = (
                        "Making territories compact" if problem.home is None else "Moving fewer areas"
                    )
                    plans.append(job.labels(polish(board, budget)))
            finally:
                meter.cancelled = True  # after an interrupt, this is what stops the other threads
    rank = partial(_rank, problem, settings)
    return plans[0] if len(plans) == 1 else min(plans, key=rank, default=None), ()


def _persist(job: Job, budget: Budget, tries: int) -> Board | None:
    """The best first plan of up to so many tries, which stop at the goal. Only the last is paid for."""
    boards: list[Board] = []
    for _ in range(tries):
        budget.spent = 0
        if board := first_valid(job, budget):
            boards.append(board)
            if len(board.territory) <= job.goal:
                break
    return best(boards) if boards else None


def _report(settings: Settings, restart: int, stage: str, share: float) -> None:
    settings.progress(stage, (restart + share) / (settings.restarts or 1))


def _rank(problem: Problem, settings: Settings, labels: Ints) -> tuple[float, ...]:
    """Lower is better."""
    verdict = judge(problem, labels)
    heaviest = verdict.load[:, 0].max() if problem.shares_work else 0
    moved = 0 if problem.home is None else int((labels != problem.home).sum())
    blur = -(silhouette(problem.xy, labels)[0] or 0) if settings.select == "silhouette" else 0
    return len(verdict.labels), heaviest, moved, blur, verdict.distance
