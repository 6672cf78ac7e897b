"""First plans, from the search for territories with each area's minutes as one more demand."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Floats, Ints, Problem, Solution, UnsolvedError
from geockm.core.routing.fleet_tuning import DRAFTS
from geockm.core.routing.ordering import order_rounds
from geockm.core.routing.rounds import Routed, closed_up, share_minutes, trip_minutes
from geockm.core.routing.tasks import Tasks, cut_streets
from geockm.core.routing.trading import fullness
from geockm.core.routing.tuning import ORDER
from geockm.core.settings import Settings


class Drafts:
    """Plans that keep every limit, except perhaps those on minutes.

    Attributes
    ----------
    minutes
        Per area, its share of a round's minutes, as last estimated.
    """

    def __init__(
        self, problem: Problem, settings: Settings, solve: Callable[[Problem, Settings], Solution]
    ) -> None:
        self._problem, self._solve = problem, solve
        self._careful = replace(
            settings, progress=lambda stage, _: settings.progress(stage, None), restarts=None
        )
        if settings.time_limit is not None:
            self._careful = replace(self._careful, effort="fast", time_limit=None)
        self._quick = replace(self._careful, effort="fast", objective="distance", select="distance")
        self.minutes = self._first_estimate()

    def postmen(self) -> Ints:
        """The labels in the order of hiring: those with areas of their own first, then the strongest."""
        problem = self._problem
        if problem.roster is None:
            return np.arange(len(problem.xy))
        labels = np.arange(len(problem.roster))
        limits = np.c_[problem.days(labels), problem.roster]
        strength = (limits / np.r_[self.minutes.sum(), problem.demand.sum(axis=0)].clip(1e-9)).min(axis=1)
        lacks = [~np.isin(labels, key) for key in (problem.home, problem.lock) if key is not None]
        return np.lexsort((-strength, *lacks))

    def regardless(self) -> Routed:
        """The best plan if minutes did not count."""
        return self._ordered(self._solve(self._problem.untimed(), self._careful).labels, 1)

    def draft(self, count: int, seed: int) -> Routed | None:
        """A plan with so many territories, whose minutes are about right."""
        problem, hired = self._problem, self.postmen()[:count]
        quick, careful = replace(self._quick, seed=seed), replace(self._careful, seed=seed)
        for room in (*DRAFTS.room, np.inf):
            additive = self._additive(hired, room)
            with suppress(UnsolvedError):
                # Whole tasks are quicker, but a replan counts the areas moved, and tight limits need them.
                if problem.home is None and room < np.inf:
                    share, keys = (
                        DRAFTS.tasks * fullness(problem, self.minutes, count),
                        [problem.lock, problem.together],
                    )
                    tasks = cut_streets(problem.route, share, keys, links=problem.links)
                    labels = self._solve(_merged(additive, tasks), quick).labels[tasks.of]
                else:
                    labels = self._solve(additive, careful).labels
                return self._ordered(labels if problem.roster is None else hired[labels], ORDER.sketch)
        return None

    def halved(self, plan: Routed, label: int) -> Routed | None:
        """The plan with half of a territory given to one more postman, if that is possible."""
        problem, inside = self._problem, plan.labels == label
        free = [max(problem.named, int(plan.labels.max()) + 1)]
        if problem.roster is not None:
            free = [postman for postman in self.postmen() if postman not in plan.labels]
        part = problem.untimed().only(inside)
        lock = None if part.lock is None else np.where(part.lock == NONE, NONE, 0)
        part = replace(part, demand=self.minutes[inside, None], capacity=np.full(1, np.inf), territories=2)
        part = replace(part, lock=lock, home=None, max_radius=None, roster=None)
        with suppress(UnsolvedError):
            if free:
                half = self._solve(part, self._quick).labels
                stays = 0 if lock is not None and lock.max() == 0 else np.bincount(half).argmax()
                labels = plan.labels.copy()
                labels[inside] = np.where(half == stays, label, free[0])
                return Routed(labels, closed_up(labels, plan.stop))
        return None

    def _ordered(self, labels: Ints, effort: float) -> Routed:
        return Routed(
            labels, order_rounds(self._problem.route, labels, self._problem.kept_stops(labels), effort)
        )

    def _first_estimate(self) -> Floats:
        """From the earlier rounds, or else from loops through all the areas, part by part."""
        problem, travel = self._problem, self._problem.route
        labels = np.argsort(graph.spatial_order(problem.xy)) // DRAFTS.rough_round
        known = np.zeros(len(labels), bool) if problem.home is None else problem.home != NONE
        loops = replace(travel, depot=NONE)
        minutes = share_minutes(loops, labels, order_rounds(loops, labels, None, ORDER.sketch))
        # The trip to the depot leaves less of the day for the areas far from it.
        trip = trip_minutes(travel)
        day = min(problem.longest_day, minutes.sum() / (problem.territories or 1) + trip.mean()) or 1.0
        minutes /= (1 - trip / day).clip(0.1)
        if problem.home is not None:
            minutes[known] = share_minutes(travel, *self._ordered(problem.home, ORDER.sketch))[known]
        return minutes

    def _additive(self, hired: Ints, room: float) -> Problem:
        """The problem for these postmen, whose minutes may be `room` times their share of all."""
        problem = self._problem
        size = problem.sizes(hired)
        most = min(room, size.sum() / size.min()) * (self.minutes.sum() or 1) / size.sum() * size
        if problem.home is not None and not problem.shares_work:
            days = problem.days(hired) if problem.balance is None else most
            most = np.maximum(most / DRAFTS.room[0] * DRAFTS.replan_room, days).clip(max=2 * most.sum())
        demand = np.c_[self.minutes.clip(max=most.max()), problem.demand]
        limits = np.c_[most, problem.capacities(hired)]
        additive = replace(
            problem.untimed(), demand=demand, capacity=limits.max(axis=0), territories=len(hired)
        )
        if problem.roster is None:
            return additive
        row = np.full(problem.named + 1, NONE)
        row[hired] = np.arange(len(hired))
        lock, home = (None if key is None else row[key] for key in (problem.lock, problem.home))
        return replace(additive, roster=limits, lock=lock, home=home)


def _merged(problem: Problem, tasks: Tasks) -> Problem:
    """The problem with each task as one area."""
    links = problem.links
    if links is not None:
        links = np.transpose(graph.as_matrix(tasks.of[links], tasks.count).nonzero()).astype(np.int32)
        links = links[links[:, 0] < links[:, 1]]
    lock, together = (None if key is None else key[tasks.first] for key in (problem.lock, problem.together))
    xy, demand = graph.means(tasks.of, problem.xy), graph.sums(tasks.of, problem.demand)
    limits = {name: getattr(problem, name) for name in ("territories", "max_radius", "roster")}
    return Problem(xy, demand, problem.capacity, links, lock=lock, together=together, **limits)
