"""Annealing at a given number of postmen: of the whole plan, or zone by zone, keeping the gains."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from geockm.core import graph
from geockm.core.problem import Floats, Ints, Problem
from geockm.core.routing.aims import Aims
from geockm.core.routing.fleet_tuning import FLEET
from geockm.core.routing.pricing import Prices
from geockm.core.routing.rounds import Rounds, Routed
from geockm.core.routing.trading import trade
from geockm.core.routing.tuning import AIMS, PRICES, ZONES, Cycle
from geockm.core.routing.zones import grow_zones
from geockm.core.search.budget import Budget
from geockm.core.validity import Verdict, judge


@dataclass(frozen=True)
class Judged:
    """A plan, its verdict, and per round how far it is beyond its limits, each as a share of the limit."""

    plan: Routed
    verdict: Verdict
    breaches: Floats

    @classmethod
    def of(cls, problem: Problem, plan: Routed) -> Self:
        """Judge a plan."""
        verdict = judge(problem, *plan)
        breaches = np.zeros(len(verdict.labels))
        for fault in verdict.faults:
            breaches[verdict.labels == fault.label] += abs(fault.value / (fault.limit or 1) - 1) + PRICES.jump
        return cls(Routed(plan.labels, cast(Rounds, verdict.rounds).stop), verdict, breaches)

    @property
    def breach(self) -> float:
        """How far it is from being valid."""
        return float(self.breaches.sum())

    @property
    def count(self) -> int:
        """Its number of territories."""
        return len(self.verdict.labels)

    @cached_property
    def row(self) -> Ints:
        """Per area, its round's row in the verdict."""
        return self.verdict.labels.searchsorted(self.plan.labels)


def touching(problem: Problem, judged: Judged) -> Ints:
    """The rows of rounds that are neighbours, once for each link between them."""
    pairs = judged.row[graph.nearby_links(problem.xy) if problem.links is None else problem.links]
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]])


def reshape(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal the whole plan, so that work can flow from one end of it to the other."""
    return _annealed(problem, current, aims, FLEET.whole, None, budget)


def spread(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal the whole plan gently, so that work flows far but what has been solved stays so."""
    return _annealed(problem, current, aims, FLEET.gentle, None, budget)


def refine(problem: Problem, current: Judged, aims: Aims, budget: Budget) -> Judged:
    """Anneal each zone by itself, and keep those that came out better.

    One long annealing ends wherever chance had it freeze. Many short ones do better, if each part of
    town keeps its best.
    """
    verdict, row, urgent = current.verdict, current.row, current.breaches > 0
    zone = grow_zones(touching(problem, current), verdict.centre, urgent, budget.rng)
    # Zones are grown around the urgent rounds first. Balance is the one limit that needs all the others.
    busy = zone < (
        max(int(zone[urgent].max()) + 1, ZONES.busy)
        if urgent.any() and problem.balance is None
        else len(zone)
    )
    inside, part, before = busy[row], problem, current
    if not busy.all():
        part = replace(problem.only(inside), territories=problem.territories and int(busy.sum()))
        before = Judged.of(part, Routed(*np.array(current.plan)[:, inside]))
    cycle = FLEET.zonal._replace(work=FLEET.zonal.work * inside.mean())
    after = _annealed(part, before, aims, cycle, zone[busy], budget)

    weight = AIMS.breach * verdict.minutes.mean()
    costs = [aims.costs(part, each.plan, each.verdict) + weight * each.breaches for each in (before, after)]
    gain, was_over, over = graph.sums(
        zone[busy], np.c_[costs[0] - costs[1], before.breaches, after.breaches]
    ).T
    better = np.where((over > 0) == (was_over > 0), gain > 0, over == 0)
    plan = np.array(current.plan)
    plan[:, inside] = np.where(better[zone[row[inside]]], after.plan, before.plan)
    return Judged.of(problem, Routed(*plan))


def _annealed(
    problem: Problem, current: Judged, aims: Aims, cycle: Cycle, zone: Ints | None, budget: Budget
) -> Judged:
    if problem.home is not None:
        cycle = cycle._replace(passes=FLEET.replan)
    verdict = current.verdict
    prices = Prices(problem, verdict.labels, zone, verdict.minutes.mean(), aims.even)
    return Judged.of(problem, trade(problem, current.plan, aims, prices, cycle, zone, budget))
