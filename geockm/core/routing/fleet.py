"""The search for the fewest postmen when minutes count: which numbers to try, and for how long."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import cast

import numpy as np

from geockm.core.problem import Problem, Solution
from geockm.core.routing.aims import Aims
from geockm.core.routing.cycles import Judged, refine, reshape, spread
from geockm.core.routing.drafts import Drafts
from geockm.core.routing.fleet_tuning import FLEET
from geockm.core.routing.headcount import Headcount
from geockm.core.routing.rounds import Routed, share_minutes
from geockm.core.routing.staffing import dismiss, hire
from geockm.core.routing.tasks import cut_streets
from geockm.core.search.budget import Budget, Meter
from geockm.core.settings import Settings, Stage
from geockm.core.silhouettes import silhouette
from geockm.core.validity import Verdict

_Cycle = Callable[[Problem, Judged, Aims, Budget], Judged]


def search_rounds(
    problem: Problem,
    settings: Settings,
    counts: range,
    start: Routed | None,
    solve: Callable[[Problem, Settings], Solution],
) -> tuple[Routed | None, tuple[Stage, ...]]:
    """The best valid plan that is found with one of these numbers of territories, and the search's stages.

    Parameters
    ----------
    start
        A plan to fall back on, if it is valid.
    solve
        Solves problems in which minutes do not count.
    """
    restarts, began = settings.restarts or 1, time.monotonic()
    tasks = cut_streets(problem.route, np.full(len(problem.xy), 1 / FLEET.task_areas), []).count
    work = getattr(FLEET, settings.effort) * max(tasks, math.sqrt(tasks * FLEET.few_tasks))
    work /= math.hypot(1, tasks / FLEET.most_tasks)
    if settings.time_limit is not None:
        work = FLEET.per_second * settings.time_limit / restarts
    drafts, stages, fleets = Drafts(problem, settings, solve), list[Stage](), list[_Fleet]()
    with ThreadPoolExecutor(settings.jobs) as pool:
        for restart, rng in enumerate(np.random.default_rng(settings.seed).spawn(restarts)):
            meter = Meter(work, partial(_report, settings, restart))
            meter.stage, meter.stages = "Planning the rounds", stages
            if settings.time_limit is not None:
                meter.period = time.monotonic(), began + settings.time_limit * (restart + 1) / restarts
            fleets.append(fleet := _Fleet(problem, settings, counts, drafts))
            if start is not None:
                fleet.note(Judged.of(problem, start))
            try:
                fleet.search(Budget(work, rng, meter, pool if settings.jobs > 1 else None, is_whole=True))
            finally:
                meter.cancelled = True
    found = [fleet for fleet in fleets if fleet.best is not None]
    if not found:
        return None, tuple(stages)
    plans = [cast(Judged, fleet.best) for fleet in found]
    return plans[0].plan if len(plans) == 1 else min(plans, key=found[0].selected).plan, tuple(stages)


def _report(settings: Settings, restart: int, stage: str, share: float) -> None:
    settings.progress(stage, (restart + share) / (settings.restarts or 1))


class _Fleet:
    """Cycles of annealing, between which the number of postmen may change."""

    def __init__(self, problem: Problem, settings: Settings, counts: range, drafts: Drafts) -> None:
        self._problem, self._settings, self._drafts = problem, settings, drafts
        self._headcount = Headcount(problem, counts, drafts)
        self._aims: Aims | None = None
        self._stuck = np.zeros(len(problem.xy), bool)
        self.best: Judged | None = None

    def note(self, judged: Judged) -> Judged:
        """Keep a plan if it is valid and the best so far."""
        if judged.verdict.valid and (self.best is None or self._rank(judged) < self._rank(self.best)):
            self.best = judged
        return judged

    def selected(self, judged: Judged) -> tuple[float, ...]:
        """The rank of a restart's plan; lower is better."""
        count, cost = self._rank(judged)
        if self._settings.select == "silhouette":
            return count, -(silhouette(self._problem.xy, judged.plan.labels)[0] or 0)
        return count, judged.verdict.distance if self._settings.select == "distance" else cost

    def search(self, budget: Budget) -> None:
        """Attempt numbers of postmen while the work lasts, make sure of a valid plan, and polish the best."""
        current = self._first(budget)
        if not self._suffices(current):
            current = self._attempt(reshape, current, budget)
        while self._has_time(current, budget, FLEET.gentle.work):
            if (following := self._following(current, budget)) is None:
                break
            current = self._attempt(*following, budget)
        self._secure(current, budget)
        until = budget.used + np.clip(1 - budget.used, *FLEET.polish) - FLEET.zonal.work / 2
        while self.best and not self._suffices(self.best) and budget.used < until and not budget.is_late:
            self._cycle(refine, self.best, budget)

    def _attempt(self, cycle: _Cycle, current: Judged, budget: Budget) -> Judged:
        """Anneal a plan, then refine the zones that break a limit for as long as that makes headway."""
        current = self._cycle(cycle, current, budget)
        breach, stalls = current.breach, 0
        while not current.verdict.valid and self._has_time(current, budget):
            most = 1 if current.breach > FLEET.hopeless * math.sqrt(current.count) else FLEET.stalls
            if stalls >= most or self._headcount.hoped(current.verdict) > current.count:
                break
            current = self._cycle(refine, current, budget, stalls)
            is_better = current.breach <= FLEET.headway * breach
            breach, stalls = (current.breach, 0) if is_better else (breach, stalls + 1)
        return current

    def _following(self, current: Judged, budget: Budget) -> tuple[_Cycle, Judged] | None:
        """How the next attempt begins, if one is worthwhile.

        A small plan hangs on a few choices that no zone can undo, so at the same count it is drafted anew.
        """
        best, count = self.best, self._next_count(current.verdict, budget.rng)
        is_settled = best is not None and count == best.count
        if best is not None and is_settled and (self._suffices(best) or budget.used > FLEET.redrafting):
            return None
        is_again = is_settled or count == current.count
        if is_again and count <= FLEET.few_rounds and (draft := self._draft(count, budget)):
            return reshape, draft
        return None if is_settled else (spread, self._restaffed(current, count, budget))

    def _next_count(self, last: Verdict, rng: np.random.Generator) -> int:
        """More postmen until a plan is valid, then half the way down from the best to the hoped for."""
        headcount = self._headcount
        if self.best is not None:
            gap = self.best.count - headcount.hoped(last)
            return self.best.count - max(gap // 2, gap > 0)
        is_uneven = all(fault.kind == "unbalanced" for fault in last.faults)
        more = not is_uneven or rng.random() < FLEET.evening
        return min(max(headcount.ample(last), len(last.labels) + more), headcount.most)

    def _restaffed(self, current: Judged, count: int, budget: Budget) -> Judged:
        """The plan with so many rounds. Even if that is no more, the worst gets a postman from elsewhere."""
        problem, drafts = self._problem, self._drafts
        self._stuck |= (current.breaches[current.row] > 0) & (self.best is not None)
        current = hire(problem, drafts, current, max(count - current.count, not current.verdict.valid))
        if current.count > count and not current.verdict.valid:
            current = self._cycle(refine, current, budget)
        if current.count > count:
            current = dismiss(
                problem, drafts, self.note(current), current.count - count, self._stuck, budget.rng
            )
        return self.note(current)

    def _has_time(self, current: Judged, budget: Budget, work: float = 0) -> bool:
        """Whether attempts may go on. They get longer if the alternative is no plan at all."""
        may_hire = current.count < self._headcount.most and self._problem.balance is None
        until = FLEET.patience if may_hire or self.best is not None else FLEET.cornered
        return budget.used + work < until and not budget.is_late

    def _secure(self, current: Judged, budget: Budget) -> None:
        """With no work left for attempts, halve ever more of the rounds that break a limit."""
        for hiring in range(1, FLEET.hirings + 1):
            share = 1 if budget.is_late else min(hiring * FLEET.hurry, 1)
            most = self._headcount.most if self.best is None else self.best.count - 1
            more = min(math.ceil(share * np.count_nonzero(current.breaches)), most - current.count)
            if more <= 0:
                return
            current = self._cycle(refine, self.note(hire(self._problem, self._drafts, current, more)), budget)

    def _suffices(self, judged: Judged) -> bool:
        """Whether annealing would only move areas that should stay, or pursue what is not wanted."""
        problem = self._problem
        untimed = self._settings.objective == "distance" and "day" not in problem.limits
        return judged.verdict.valid and not problem.shares_work and (untimed or problem.home is not None)

    def _first(self, budget: Budget) -> Judged:
        """A draft; but where other limits need as many postmen as the minutes do, the best plan for those."""
        problem, base = self._problem, None
        if np.isfinite(problem.largest).any() or {"max_radius", "lock"} & {*problem.limits}:
            base = self.note(Judged.of(problem, self._drafts.regardless()))
            self._headcount.least = base.count
        hoped = self._headcount.rough()
        if base is not None and (base.verdict.valid or (base.count == hoped and problem.home is None)):
            return base
        draft = self._draft(hoped, budget)
        if draft is None:
            return base or self.note(Judged.of(problem, self._drafts.regardless()))
        hoped = self._headcount.drafted(draft.verdict)
        if problem.home is None and hoped != draft.count:
            self._drafts.minutes = share_minutes(problem.route, *draft.plan)
            return self._draft(hoped, budget) or draft
        return draft

    def _draft(self, count: int, budget: Budget) -> Judged | None:
        plan = self._drafts.draft(count, int(budget.rng.integers(2**31)))
        return plan and self.note(Judged.of(self._problem, plan))

    def _cycle(self, cycle: _Cycle, current: Judged, budget: Budget, stalls: int = 0) -> Judged:
        problem, began, spent = self._problem, time.monotonic(), budget.spent
        aims = self._aims_like(current)
        if self.best is None or self.best.count > current.count:
            aims = aims.lean(stalls)
        found = self.note(cycle(problem, current, aims, budget))
        budget.spend(FLEET.judging * len(problem.xy))
        gain = (current.verdict.minutes.sum() - found.verdict.minutes.sum()) / problem.route.pace
        budget.meter.stages.append(
            Stage(cycle.__name__, time.monotonic() - began, budget.spent - spent, 0, gain)
        )
        if problem.home is None:
            self._drafts.minutes = share_minutes(problem.route, *found.plan)
        return found

    def _aims_like(self, judged: Judged) -> Aims:
        """The aims, which the first plan sets for good."""
        self._aims = self._aims or Aims.of(self._problem, self._settings, judged.verdict)
        return self._aims

    def _rank(self, judged: Judged) -> tuple[int, float]:
        """Lower is better."""
        cost = self._aims_like(judged).costs(self._problem, judged.plan, judged.verdict).sum()
        return max(judged.count, self._headcount.least), float(cost)
