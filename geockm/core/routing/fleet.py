"""The search for the fewest postmen when minutes count: which numbers to try, and for how long."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from geockm.core.problem import Problem, Solution
from geockm.core.routing.aims import Aims
from geockm.core.routing.cycles import Judged, refine, reshape, spread
from geockm.core.routing.drafts import Drafts
from geockm.core.routing.rounds import Routed, share_minutes, trip_minutes
from geockm.core.routing.tuning import AIMS, FLEET, ZONES
from geockm.core.search.budget import Budget, Meter
from geockm.core.settings import Settings, Stage
from geockm.core.silhouettes import silhouette
from geockm.core.validity import Verdict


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
    areas, restarts, began = len(problem.xy), settings.restarts or 1, time.monotonic()
    work = getattr(FLEET, settings.effort) * max(areas, math.sqrt(areas * FLEET.few_areas))
    work /= math.hypot(1, areas / FLEET.most_areas)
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
        # A replan keeps the postmen that it has.
        self._counts = range(min(max(counts.start, problem.present), counts[-1]), counts.stop)
        self._door = float(problem.route.door_minutes.sum())
        self._trip = float(trip_minutes(problem.route).mean()) * FLEET.trip
        self._aims: Aims | None = None
        self._stalled = 0.0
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
        """Try the number that the minutes promise, add postmen until a plan is valid, and improve that."""
        current = self._try_counts(self._first(budget), budget)
        for _ in range(FLEET.hirings):
            if self.best is not None and self.best.count <= current.count + 1:
                break
            if (hired := self._hire(current, budget)) is current and budget.used >= 1:
                break
            current = self._mended(hired, budget)
        if self.best is not None and not self._suffices(self.best):
            self._polish(self.best, budget)

    def _try_counts(self, current: Judged, budget: Budget) -> Judged:
        """Go up to a number of postmen that has a valid plan, then down while the minutes give hope."""
        reached: dict[int, Judged] = {}
        least = self._counts.start
        while budget.used < FLEET.patience and not self._suffices(current):
            before, is_new = current, current.count not in reached
            current = self._cycle(reshape, current, budget) if is_new else self._mend(current, budget)
            reached[current.count] = current
            has_stalled = not is_new and current.breach > FLEET.stall * before.breach
            if has_stalled and current.breach > FLEET.hopeless:
                least = min(current.count + 1, self._counts[-1])
            is_anxious = has_stalled and self.best is None and budget.used > FLEET.anxious
            hoped = max(self._hoped(current.verdict), least, 0 if current.verdict.valid else current.count)
            if self.best is not None and hoped >= self.best.count:
                break
            if hoped == current.count + 1 or is_anxious:
                current = self._mended(self._hire(current, budget), budget)
                reached[current.count] = current
            elif hoped != current.count:
                following = reached.get(hoped) or self._draft(hoped, budget)
                if following is None and current.verdict.valid:
                    break
                current = following or current
        return current

    def _polish(self, valid: Judged, budget: Budget) -> None:
        """Improve the best plan; with time to spare, first its shape, which was made to reach a count."""
        until = budget.used + np.clip(1 - budget.used, *FLEET.polish)
        if until - budget.used > 2 * FLEET.whole.work and not budget.is_late:
            self._mended(self._cycle(reshape, valid, budget), budget)
        while budget.used < until and not budget.is_late:
            self._cycle(refine, self.best or valid, budget)

    def _mended(self, current: Judged, budget: Budget) -> Judged:
        """The plan after a short while of mending."""
        until = budget.spent + FLEET.mending * budget.work
        while not (current.verdict.valid or budget.is_late) and budget.spent < until:
            current = self._mend(current, budget)
        return current

    def _mend(self, current: Judged, budget: Budget) -> Judged:
        """Work on the zones that break a limit, and once that has stalled for a while, on the whole plan."""
        spent, mended = budget.spent, self._cycle(refine, current, budget)
        self._stalled += budget.spent - spent
        if mended.breach <= FLEET.stall * current.breach:
            self._stalled = 0
        if self._stalled < FLEET.gentle.work * budget.work:
            return mended
        self._stalled = 0
        if mended.count > ZONES.most or (draft := self._draft(mended.count, budget)) is None:
            other = self._cycle(spread, mended, budget)
        else:
            # A plan that is all one zone has nothing afar to draw on, and does better to begin again.
            other = self._cycle(reshape, draft, budget)
        return min(mended, other, key=lambda judged: judged.breach)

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
            self._counts = range(base.count, self._counts.stop)
        rough = round(self._drafts.minutes.sum() / problem.longest_day)
        hoped = self._needed(self._drafts.minutes.sum(), rough, FLEET.rough * (problem.home is None))
        if base is not None and (base.verdict.valid or (base.count == hoped and problem.home is None)):
            return base
        draft = self._draft(hoped, budget)
        if draft is None:
            return base or self.note(Judged.of(problem, self._drafts.regardless()))
        hoped = self._needed(draft.verdict.minutes.sum(), draft.count, FLEET.drafted)
        if problem.home is None and hoped != draft.count:
            self._drafts.minutes = share_minutes(problem.route, *draft.plan)
            return self._draft(hoped, budget) or draft
        return draft

    def _hoped(self, verdict: Verdict) -> int:
        """The number of postmen that a plan promises which has been annealed."""
        minutes, size = verdict.minutes, self._problem.sizes(verdict.labels)
        # Annealing fills every round that the ground allows it to, so what it leaves empty stays so; and
        # the overtime that it leaves can only be moved by detours. With a valid plan in hand, hope is free.
        empty = (FLEET.filled * minutes.sum() / size.sum() * size - minutes).clip(0).sum()
        lost = (empty + (minutes - verdict.day).clip(0).sum()) * (self.best is None)
        saving = FLEET.slack if verdict.valid else FLEET.pressed
        return self._needed(minutes.sum() + lost, len(minutes), saving)

    def _needed(self, minutes: float, count: int, saving: float) -> int:
        """The number of postmen for the minutes of so many rounds, if this share of their travel is saved."""
        days = self._problem.days(self._drafts.postmen()) * FLEET.fullest
        work = minutes - saving * (minutes - self._door) - count * self._trip
        needed = np.searchsorted(np.cumsum((days - self._trip).clip(0)), work) + 1
        return int(np.clip(needed, self._counts.start, self._counts[-1]))

    def _draft(self, count: int, budget: Budget) -> Judged | None:
        plan = self._drafts.draft(count, int(budget.rng.integers(2**31)))
        return plan and self.note(Judged.of(self._problem, plan))

    def _hire(self, current: Judged, budget: Budget) -> Judged:
        """Halve the round that is furthest beyond its limits, or more if it is late, and spread the work."""
        verdict, plan = current.verdict, current.plan
        beyond = current.breaches
        hurry = 1 if budget.is_late else min(budget.used - 1, 1)
        lacking = self._needed(verdict.minutes.sum(), current.count, 0) - current.count
        wanted = min(
            max(1, round(hurry * np.count_nonzero(beyond)), lacking), self._counts[-1] - current.count
        )
        for label in verdict.labels[np.lexsort((-verdict.minutes, -beyond))].tolist():
            if wanted and (halved := self._drafts.halved(plan, label)):
                plan, wanted = halved, wanted - 1
        if plan is current.plan:
            return current
        hired = self.note(Judged.of(self._problem, plan))
        halves = np.union1d(
            *(labels[plan.labels != current.plan.labels] for labels in (plan.labels, current.plan.labels))
        )
        return self._cycle(reshape, replace(hired, moored=halves), budget)

    def _cycle(
        self, cycle: Callable[[Problem, Judged, Aims, Budget], Judged], current: Judged, budget: Budget
    ) -> Judged:
        problem, began, spent = self._problem, time.monotonic(), budget.spent
        aims = self._aims_like(current)
        if self.best is None or self.best.count > current.count:
            aims = aims._replace(pull=aims.pull * AIMS.lean)
        found = self.note(cycle(problem, current, aims, budget))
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
        return max(judged.count, self._counts.start), float(cost)
