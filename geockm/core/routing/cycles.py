"""Annealing at a given number of postmen: of the whole plan, or zone by zone, keeping the gains."""

from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from geockm.core import graph
from geockm.core.problem import Problem
from geockm.core.routing.aims import Aims, breaches
from geockm.core.routing.parameters import AIMS, FLEET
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
    def count(self) -> int:
        """Its number of territories."""
        return len(self.verdict.labels)


def reshape(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal the whole plan, so that work can flow from one end of it to the other."""
    cycle = FLEET.whole if problem.home is None else FLEET.replan
    return Judged.of(problem, trade(problem, current.plan, aims, cycle, None, budget))


def refine(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal each zone by itself, and keep those that came out better.

    One long annealing ends wherever chance had it freeze. Many short ones do better, if each part of
    town keeps its best.
    """
    verdict = current.verdict
    row = verdict.labels.searchsorted(current.plan.labels)
    touching = row[graph.nearby_links(problem.xy) if problem.links is None else problem.links]
    zone = grow_zones(touching, verdict.centre, breaches(verdict) > 0, budget.rng)
    cycle = FLEET.zonal if problem.home is None else FLEET.replan
    tried = Judged.of(problem, trade(problem, current.plan, aims, cycle, zone, budget))

    (was_over, was), (over, cost) = (
        (
            np.bincount(zone, breaches(each.verdict)),
            np.bincount(zone, aims.costs(problem, each.plan, each.verdict)),
        )
        for each in (current, tried)
    )
    gain = was - cost + AIMS.breach * verdict.minutes.mean() * (was_over - over)
    better = np.where((over > 0) == (was_over > 0), gain > 0, over == 0)[zone[row]]
    return Judged.of(problem, Routed(*np.where(better, tried.plan, current.plan)))
