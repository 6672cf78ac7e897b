"""The best plan for a handful of areas, by dynamic programming over all their subsets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from geockm.core.contiguity import sample_links
from geockm.core.kernels.traversals import add_territory
from geockm.core.problem import NONE, TOLERANCE, Bools, Floats, Ints, Problem
from geockm.core.routing.proofs import subset_minutes
from geockm.core.routing.tuning import AIMS
from geockm.core.search.objective import priced_links
from geockm.core.search.parameters import OBJECTIVE
from geockm.core.settings import Settings

MOST_AREAS = 13
"""The work triples with each further area."""

_PLAIN = Settings(objective="distance")

_MOST_POSTMEN = 8
"""In a roster of which every choice of postmen is tried."""

_MOVE = 10
"""Times the number of areas squared and the dearest set's distance, this outweighs the cost of any plan."""


class Subsets:
    """Every set of areas as a would-be territory. A set's number is its bit mask.

    Rounds have their shortest order, whatever is stored, and `balance` is not held where it goes by minutes
    or by the shares of a long roster.
    """

    def __init__(self, problem: Problem, settings: Settings = _PLAIN) -> None:
        self._settings = settings
        if problem.is_timed or (problem.has_sizes and problem.named > _MOST_POSTMEN):
            problem = replace(problem, balance=None)
        self.problem = problem
        n = len(problem.xy)
        self.masks = np.arange(2**n, dtype=np.int32)
        self.holds = (self.masks[:, None] >> np.arange(n) & 1).astype(bool)
        self.load = self.holds @ problem.demand
        centre = self.holds @ problem.xy / np.maximum(self.holds.sum(axis=1), 1)[:, None]
        distance = np.linalg.norm(problem.xy - centre[:, None], axis=2) * self.holds
        self.cost: Floats = distance.sum(axis=1)
        self.work = self.load[:, 0]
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
        """The valid plan with so many territories that moves the fewest areas, then costs least."""
        fits, price = self.allowed & (self.work <= heaviest * (1 + TOLERANCE)), self._price(territories)
        plans = (self._best_of(crew, territories, fits, price) for crew in self._crews(territories))
        return min(plans, key=lambda plan: plan[0], default=(np.inf, None))[1]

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

    def _price(self, territories: int) -> Floats:
        """Each set's cost with its links': half of each that it cuts, and each crossing that it uses."""
        if (
            self.problem.is_timed
            or (links := priced_links(self.problem, self._settings, territories)) is None
        ):
            return self.cost
        one, other = self.holds[:, links.ends[:, 0]], self.holds[:, links.ends[:, 1]]
        cut, used = (one ^ other) @ links.cut_cost.clip(0), (one & other) @ -links.cut_cost.clip(max=0)
        return np.asarray(self.cost + cut / 2 + used)

    def _crews(self, territories: int) -> list[Sequence[int]]:
        """The labels to choose from: the named ones, then NONE if there may be new ones.

        Where `balance` depends on who is in use, each choice of postmen is listed by itself.
        """
        problem = self.problem
        if problem.roster is None:
            keys = [key for key in (problem.lock, problem.home) if key is not None]
            return [[*np.setdiff1d(keys, NONE).tolist(), NONE]]
        every = range(len(problem.roster))
        return (
            list(combinations(every, territories))
            if problem.has_sizes and problem.balance is not None
            else [every]
        )

    def _best_of(
        self, crew: Sequence[int], territories: int, fits: Bools, price: Floats
    ) -> tuple[float, Ints | None]:
        """The best plan of these labels, and its cost."""
        cost = np.full((territories + 1, len(self.masks)), np.inf)
        cost[0, 0] = 0
        choices, sizes = {}, self.problem.sizes(np.array(crew))
        for label, size in zip(crew, sizes, strict=True):
            sets, costs = self._offers(label, fits, price, size / sizes.mean() / territories)
            # A named territory is used once at most; new ones build on each other.
            before = cost if label == NONE else cost.copy()
            choices[label] = np.zeros(cost.shape, np.int32)
            for k in range(territories):
                add_territory(before[k], sets, costs, cost[k + 1], choices[label][k + 1])
        return cost[-1, -1], self._trace(choices, territories) if np.isfinite(cost[-1, -1]) else None

    def _offers(self, label: int, fits: Bools, cost: Floats, share: float) -> tuple[Ints, Floats]:
        """The sets that could be the territory `label`, which has this even share, and their costs."""
        problem, own = self.problem, np.array([label])
        fits = fits & (self.load <= problem.capacities(own) * (1 + TOLERANCE)).all(axis=1)
        fits &= self.work <= problem.days(own) * (1 + TOLERANCE)
        fair = share * self.work[-1]
        if problem.balance is not None:
            fits &= self.work >= fair * (1 - problem.balance) * (1 - TOLERANCE)
            fits &= self.work <= fair * (1 + problem.balance) * (1 + TOLERANCE)
        if problem.lock is not None:
            fits &= ~self.holds[:, (problem.lock != NONE) & (problem.lock != label)].any(axis=1)
        if self._settings.objective == "practical" and fair > 0:
            # A load that is twice its share costs as much as a whole territory of the usual size.
            cost = (
                cost + (np.abs(self.work / fair - 1) - OBJECTIVE.spread).clip(0) * self.cost[-1] * share**1.5
            )
        if problem.home is not None:
            strangers = (problem.home != NONE) & (problem.home != label)
            move_penalty = len(problem.xy) ** 2 * (self.cost.max() + 1) * _MOVE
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
