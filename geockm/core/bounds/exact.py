"""The best plan for a handful of areas, by dynamic programming over all their subsets."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from geockm.core.contiguity import sample_links
from geockm.core.kernels.traversals import add_territory
from geockm.core.problem import NONE, TOLERANCE, Bools, Floats, Ints, Problem
from geockm.core.routing.parameters import AIMS
from geockm.core.routing.proofs import subset_minutes

MOST_AREAS = 13
"""The work triples with each further area."""


class Subsets:
    """Every set of areas as a would-be territory. A set's number is its bit mask.

    Rounds have their shortest order, whatever is stored, and `balance` is only held where the mean load
    follows from the number of territories.
    """

    def __init__(self, problem: Problem) -> None:
        if problem.is_timed or problem.has_sizes:
            problem = replace(problem, balance=None)
        self.problem = problem
        n = len(problem.xy)
        self.masks = np.arange(2**n, dtype=np.int32)
        self.holds = (self.masks[:, None] >> np.arange(n) & 1).astype(bool)
        self.load = self.holds @ problem.demand
        centre = self.holds @ problem.xy / np.maximum(self.holds.sum(axis=1), 1)[:, None]
        distance = np.linalg.norm(problem.xy - centre[:, None], axis=2) * self.holds
        self.cost, self.work = distance.sum(axis=1), self.load[:, 0]
        if problem.is_timed:
            self.work = subset_minutes(problem.route)
            self.cost = self.work / problem.route.pace + AIMS.tiny * self.cost
        self.allowed = (self.masks > 0) & self._connected() & self._keeps_groups()
        if problem.max_radius is not None:
            self.allowed &= distance.max(axis=1) <= problem.max_radius * (1 + TOLERANCE)

    @cached_property
    def fewest(self) -> int | None:
        """The fewest territories of any valid plan, or None if there is no such plan."""
        least = int(self.problem.postmen_for(self.load[-1:])[0])
        return next((k for k in range(least, len(self.problem.xy) + 1) if self.best(k) is not None), None)

    def best(self, territories: int, heaviest: float = np.inf) -> Ints | None:
        """The valid plan with so many territories that moves the fewest areas, then is most compact."""
        problem = self.problem
        low, high = problem.band(territories)
        fits = self.allowed & (self.work >= low * (1 - TOLERANCE))
        fits &= self.work <= min(high, heaviest) * (1 + TOLERANCE)
        cost = np.full((territories + 1, len(self.masks)), np.inf)
        cost[0, 0] = 0
        choices = {}
        for label in self._labels():
            sets, costs = self._offers(label, fits)
            # A named territory is used once at most; new ones build on each other.
            before = cost if label == NONE else cost.copy()
            choices[label] = np.zeros(cost.shape, np.int32)
            for k in range(territories):
                add_territory(before[k], sets, costs, cost[k + 1], choices[label][k + 1])
        return self._trace(choices, territories) if np.isfinite(cost[-1, -1]) else None

    def lightest(self, territories: int) -> Ints | None:
        """The best plan with so many territories among those whose heaviest load is least."""
        loads, plan = np.unique(self.work[self.allowed]), None
        while len(loads):
            middle = len(loads) // 2
            found = self.best(territories, loads[middle])
            plan, loads = (plan, loads[middle + 1 :]) if found is None else (found, loads[:middle])
        return plan

    def _connected(self) -> Bools:
        if self.problem.links is None:
            return np.ones(len(self.masks), bool)
        around, places = self.masks.copy(), self.problem.places
        links = self.problem.links if places is None else sample_links(places, len(places.place) ** 2)
        for a, b in np.r_[links, links[:, ::-1]].tolist():
            around[self.holds[:, a]] |= 1 << b
        reached = self.masks & -self.masks
        for _ in self.problem.xy:
            reached = around[reached] & self.masks
        return np.asarray(reached == self.masks)

    def _keeps_groups(self) -> Bools:
        keeps, together = np.ones(len(self.masks), bool), self.problem.together
        for group in () if together is None else np.unique(together[together != NONE]):
            held = self.holds[:, together == group]
            keeps &= held.all(axis=1) | ~held.any(axis=1)
        return keeps

    def _labels(self) -> list[int]:
        """The named territories, then NONE if there may be new ones."""
        problem = self.problem
        if problem.roster is not None:
            return list(range(len(problem.roster)))
        named = {
            int(label) for labels in (problem.lock, problem.home) if labels is not None for label in labels
        }
        return [*sorted(named - {NONE}), NONE]

    def _offers(self, label: int, fits: Bools) -> tuple[Ints, Floats]:
        """The sets that could be the territory `label`, and their costs."""
        problem = self.problem
        capacity = problem.capacity if problem.roster is None else problem.roster[label]
        fits = fits & (self.load <= capacity * (1 + TOLERANCE)).all(axis=1)
        fits &= self.work <= problem.days(np.array([label]))[0] * (1 + TOLERANCE)
        if problem.lock is not None:
            fits &= ~self.holds[:, (problem.lock != NONE) & (problem.lock != label)].any(axis=1)
        cost = self.cost
        if problem.home is not None:
            move_penalty = len(problem.xy) * self.cost.max() + 1
            strangers = (problem.home != NONE) & (problem.home != label)
            cost = cost + move_penalty * self.holds[:, strangers].sum(axis=1)
        return self.masks[fits], cost[fits]

    def _trace(self, choices: dict[int, Ints], territories: int) -> Ints:
        """Read the plan back from the set that each territory chose."""
        labels, left = np.empty(len(self.problem.xy), np.int32), self.masks[-1]
        for label, choice in reversed(choices.items()):
            while chosen := choice[territories, left]:
                territories -= 1
                labels[self.holds[chosen]] = self.problem.named + territories if label == NONE else label
                left ^= chosen
                if label != NONE:
                    break
        return labels
