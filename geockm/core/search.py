"""The heuristic search: first a valid plan, then fewer territories, then a shorter distance."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from geockm.core import graph
from geockm.core.board import Terrain, lay, merge, relabel
from geockm.core.bounds import Bound
from geockm.core.budget import Budget, allowance
from geockm.core.counting import grow, lightest, repair, shrink
from geockm.core.crew import Crew
from geockm.core.kernels.state import AREA, RULES, Board
from geockm.core.polishing import finish, polish
from geockm.core.problem import NONE, TOLERANCE, Floats, Ints, Problem, Settings
from geockm.core.regions import across_regions, best
from geockm.core.separation import silhouette
from geockm.core.settling import FIRM, SHAPE, WORK_PER_SWEEP, cool, shape
from geockm.core.surgery import board_from, dissolve, first_board
from geockm.core.ties import connect
from geockm.core.verdict import judge

_REGION = 500
"""On a board of several times this many territories, regions of this size are shaped side by side."""


def search(
    problem: Problem, settings: Settings, tie: Ints, bound: Bound, counts: range, start: Ints | None
) -> Ints | None:
    """The best valid plan of all restarts and `start`, with a number of territories in `counts`."""
    began, restarts = time.monotonic(), settings.restarts or 1
    rng = np.random.default_rng(settings.seed)
    job = _Job(problem, connect(problem, tie, rng), bound, counts)
    plans = [start] if start is not None and judge(problem, start).valid else []
    pool = ThreadPoolExecutor(settings.jobs)
    try:
        for restart, stream in enumerate(rng.spawn(restarts)):

            def report(stage: str, share: float | None, done: int = restart) -> None:
                settings.progress(stage, (done + (share or 0)) / restarts)

            budget = Budget(
                allowance(settings.effort, len(tie)), stream, report, pool if settings.jobs > 1 else None
            )
            if settings.time_limit is not None:
                budget.period = time.monotonic(), began + settings.time_limit * (restart + 1) / restarts
            if (board := job.run(budget)) is not None:
                plans.append(job.labels(board))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return (
        min(plans, key=lambda labels: _rank(problem, settings, labels), default=None)
        if len(plans) != 1
        else plans[0]
    )


def _rank(problem: Problem, settings: Settings, labels: Ints) -> tuple[float, ...]:
    """Lower is better."""
    verdict = judge(problem, labels)
    heaviest = verdict.load[:, 0].max() if problem.shares_work else 0
    moved = 0 if problem.home is None else np.count_nonzero(labels != problem.home)
    spread = -(silhouette(problem.xy, labels)[0] or 0) if settings.select == "silhouette" else 0
    return len(verdict.labels), heaviest, moved, spread, verdict.distance


class _Job:
    """A problem as boards hold it: tied areas merged, in spatial order, with demands in typical loads."""

    def __init__(self, problem: Problem, tie: Ints, bound: Bound, counts: range) -> None:
        self.problem, self.least = problem, bound.per_block
        centre = graph.sums(tie, problem.xy) / np.bincount(tie)[:, None]
        self.node = np.argsort(graph.spatial_order(centre)).astype(np.int32)[tie]
        self.block = np.empty(len(centre), np.int32)
        self.block[self.node] = bound.block
        self.counts = range(counts.start, min(counts.stop, len(centre) + 1))
        self.unit = np.minimum(problem.largest, 1.2 * problem.demand.sum(axis=0) / counts.start)
        self.unit = np.where(np.isfinite(problem.largest), problem.largest, self.unit + (self.unit == 0))
        self.crew = Crew.of(problem, self.unit)
        self.terrain = _terrain(problem, self.node, self.unit)

    def labels(self, board: Board) -> Ints:
        """The board's plan, with the problem's labels."""
        names = board.territory["name"]
        return np.where(names >= 0, names, self.problem.named + np.cumsum(names < 0) - 1).astype(np.int32)[
            board.label[self.node]
        ]

    def run(self, budget: Budget) -> Board | None:
        """One whole search."""
        if not self.counts:
            return None
        budget.stage = "Finding the fewest territories"
        if self.problem.shares_work:
            board = self._share_work(budget)
        elif self.problem.balance is not None:
            board = self._balance(budget)
        else:
            board = self._fewest(self.crew, self.counts, budget)
        if board is None:
            return None
        budget.stage = "Making territories compact"
        return polish(
            finish(board, min(30, budget.work / 20 / WORK_PER_SWEEP / len(board.label)), budget), budget
        )

    def _fewest(self, crew: Crew, counts: range, budget: Budget) -> Board | None:
        """A valid plan with as few territories in `counts` as are found."""
        goal = self._goal(counts)

        def attempt(_: int, share: Budget) -> Board | None:
            return repair(self._draft(crew, goal, share), crew, counts[-1], share)

        while True:
            if len(self.terrain.xy) > 50_000:
                budget.spent += 0
                share = replace(budget, work=budget.work * 0.6, spent=0.0, parent=budget)
                found = [attempt(0, share)]
                budget.spend(share.spent)
            else:
                found = budget.map(attempt, range(2), budget.work * 0.2)
            if boards := [board for board in found if board is not None]:
                return shrink(best(boards), goal, 0.7, budget)
            if budget.used >= 1:
                return None

    def _goal(self, counts: range) -> int:
        """The number of territories to aim for: the least, but a replan keeps those it has."""
        home = self.terrain.area["home"]
        present = 0 if self.problem.home is None else len(np.unique(home[home != NONE]))
        return min(max(present, counts.start), counts[-1])

    def _draft(self, crew: Crew, count: int, budget: Budget) -> Board:
        """A plan with so many territories that is nearly valid."""
        if self.problem.home is not None:
            return self._from_home(crew, count, budget)
        board = first_board(self.terrain, crew, self.block, self.least, count, budget.rng)
        board.rules["random"] = budget.rng.integers(2**63)
        if count < 3 * _REGION:
            return _shaped(board, budget, 0.5)
        return across_regions(
            board, _REGION, lambda part, share: _shaped(part, share, 1), budget.work / 2, budget
        )

    def _from_home(self, crew: Crew, count: int, budget: Budget) -> Board:
        board = board_from(self.terrain, crew, self.terrain.area["home"])
        # Keeping one area at home must outweigh any distance that moving it could save.
        board.rules["toll"] = (
            4 * (board.territory["cost"] / np.bincount(board.label, board.area["size"])).max() or 1
        )
        board.rules["random"] = budget.rng.integers(2**63)
        board = relabel(board, board.label)
        for _ in range(len(board.territory) - count):
            board = dissolve(board, lightest(board, 1, budget))
        while (missing := count - len(board.territory)) > 0:
            load = (board.account["load"] / board.account["high"]).max(axis=1)
            which = np.argsort(-load)
            board = grow(board, crew, which[board.territory["count"][which] > 1][:missing], budget)
        return board

    def _balance(self, budget: Budget) -> Board | None:
        """The band depends on the number of territories, so each number is tried by itself."""
        first = self._goal(self.counts)
        for step in range(6):
            count = first + (step if step < 3 else round(step * max(1, first / 100) * (step - 2)))
            if count not in self.counts:
                break
            low, high = self.problem.band(count) / self.unit[0]
            share = replace(budget, work=budget.work * 0.5, spent=0.0, parent=budget)
            board = self._fewest(self.crew.within(low, high), range(count, count + 1), share)
            budget.spend(share.spent / 2)
            if board is not None:
                return board
        return None

    def _share_work(self, budget: Budget) -> Board | None:
        """Bisect for the lightest heaviest load that still gives a valid plan."""
        count, demand = self.counts.start, self.terrain.demand[:, 0]
        low, high = self.problem.band(count) / self.unit[0]
        floor = max(demand.sum() / count, demand.max())
        if (self.problem.demand[:, 0] % 1 == 0).all():
            floor = np.ceil(floor * self.unit[0] * (1 - TOLERANCE)) / self.unit[0]
        # The very last fraction of one area's demand would cost much in shape, and is not pursued.
        gap = min(0.12 * demand.mean(), 0.003 * floor) + 1e-12
        share = replace(budget, work=budget.work * 0.3, spent=0.0, parent=budget)
        draft = self._draft(self.crew.within(low, min(floor + gap, high)), count, share)
        failed, found, limit = floor, None, min(floor + gap, high)
        for _ in range(12):
            crew = self.crew.within(low, limit)
            board = lay(
                Terrain.of(draft), draft.label, draft.territory, crew.rows(draft.territory["name"])[1]
            )
            trial = replace(share, work=budget.work * 0.08, spent=0.0)
            board = repair(cool(board, FIRM, 30, trial), crew, count, trial)
            share.spent += trial.spent
            if board is None:
                failed = limit
            else:
                found = draft = board
            reached = np.inf if found is None else found.account["load"][:, 0].max()
            if reached - failed <= max(1.001 * gap, 0.1 * (failed - floor)) or failed >= high:
                break
            limit = min(floor + 4 * (failed - floor), (failed + reached) / 2, high)
        budget.spend(share.spent)
        return found


def _shaped(board: Board, budget: Budget, share: float) -> Board:
    sweeps = share * budget.work / WORK_PER_SWEEP / len(board.label)
    return shape(board, (SHAPE, FIRM), max(sweeps, 30), budget)


def _terrain(problem: Problem, node: Ints, unit: Floats) -> Terrain:
    """The terrain on which input row i is part of area ``node[i]``."""
    area = np.zeros(len(node), AREA)
    area["size"], area["home"] = 1, NONE if problem.home is None else problem.home
    if problem.lock is not None:
        area["pinned"] = locked = problem.lock != NONE
        area["home"][locked] = problem.lock[locked]
    rules = np.zeros(1, RULES)
    rules["radius"] = (problem.max_radius or 1e300) * (1 + TOLERANCE / 2)
    rules["connected"], rules["exact"] = problem.links is not None, 12
    return merge(
        area, problem.xy - problem.xy.mean(axis=0), problem.demand / unit, problem.links, rules, node
    )
