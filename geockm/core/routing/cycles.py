"""Annealing at a given number of postmen: of the whole plan, or zone by zone, keeping the gains."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from geockm.core import graph
from geockm.core.problem import Problem
from geockm.core.routing.aims import Aims, breaches
from geockm.core.routing.parameters import AIMS, FLEET, ZONES
from geockm.core.routing.rounds import Rounds, Routed
from geockm.core.routing.trading import trade
from geockm.core.routing.zones import grow_zones
from geockm.core.search.budget import Budget
from geockm.core.validity import Verdict, judge


@dataclass(frozen=True)
class Judged:
    """A plan with its verdict."""

    plan: Routed
    verdict: Verdict

    @classmethod
    def of(cls, problem: Problem, plan: Routed) -> Self:
        """Judge a plan."""
        verdict = judge(problem, *plan)
        return cls(Routed(plan.labels, cast(Rounds, verdict.rounds).stop), verdict)

    @property
    def breach(self) -> float:
        """How far it is from being valid."""
        return float(breaches(self.verdict).sum())

    @property
    def count(self) -> int:
        """Its number of territories."""
        return len(self.verdict.labels)


def reshape(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal the whole plan, so that work can flow from one end of it to the other."""
    cycle = FLEET.whole if problem.home is None else FLEET.replan
    return Judged.of(problem, trade(problem, current.plan, aims, cycle, None, budget))


def spread(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal the whole plan gently, to bring room from afar to where zones cannot help themselves."""
    cycle = FLEET.gentle if problem.home is None else FLEET.replan
    tried = Judged.of(problem, trade(problem, current.plan, aims, cycle, None, budget))
    return tried if tried.breach < FLEET.setback * current.breach else current


def refine(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal each zone by itself, and keep those that came out better.

    One long annealing ends wherever chance had it freeze. Many short ones do better, if each part of
    town keeps its best.
    """
    verdict = current.verdict
    row = verdict.labels.searchsorted(current.plan.labels)
    touching = row[graph.nearby_links(problem.xy) if problem.links is None else problem.links]
    urgent = breaches(verdict) > 0
    zone = grow_zones(touching, verdict.centre, urgent, budget.rng)
    # Zones are grown around the urgent rounds first. Balance is the one limit that needs all the others.
    busy = max(zone[urgent].max() + 1, ZONES.busy) if urgent.any() and problem.balance is None else len(zone)
    inside, zone = zone[row] < busy, zone[zone < busy]
    part = replace(problem.only(inside), territories=problem.territories and len(zone))
    before = Judged.of(part, Routed(current.plan.labels[inside], current.plan.stop[inside]))
    cycle = FLEET.zonal if problem.home is None else FLEET.replan
    cycle = cycle._replace(work=cycle.work * inside.mean())
    after = Judged.of(part, trade(part, before.plan, aims, cycle, zone, budget))

    (was_over, was), (over, cost) = (
        (
            np.bincount(zone, breaches(each.verdict)),
            np.bincount(zone, aims.costs(part, each.plan, each.verdict)),
        )
        for each in (before, after)
    )
    gain = was - cost + AIMS.breach * verdict.minutes.mean() * (was_over - over)
    better = np.where((over > 0) == (was_over > 0), gain > 0, over == 0)
    plan = np.array(current.plan)
    plan[:, inside] = np.where(
        better[zone[before.verdict.labels.searchsorted(before.plan.labels)]], after.plan, before.plan
    )
    return Judged.of(problem, Routed(*plan))
