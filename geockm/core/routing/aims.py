"""What makes one valid plan of rounds better than another."""

from typing import NamedTuple, Self

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Floats, Problem
from geockm.core.routing.rounds import Routed
from geockm.core.routing.tuning import AIMS
from geockm.core.settings import Settings
from geockm.core.validity import Verdict


class Aims(NamedTuple):
    """What each quality is worth, in minutes of travel.

    Attributes
    ----------
    pull, split, away
        A metre from an area to its centre, a border within a stretch of street, and an area that is moved.
    even
        Days are wanted within this share of their mean.
    """

    pull: float
    split: float
    away: float
    even: float

    @classmethod
    def of(cls, problem: Problem, settings: Settings, verdict: Verdict) -> Self:
        """The aims in proportion to the figures of a first plan."""
        minutes, practical = float(verdict.minutes.sum()), settings.objective == "practical"
        # A little of the door time counts too, so that the aims have a scale where nobody travels.
        travel = minutes - 0.99 * float(problem.route.door_minutes.sum())
        return cls(
            pull=getattr(AIMS, settings.objective) * travel / (verdict.distance or 1),
            split=AIMS.split * travel / len(verdict.labels) * practical,
            away=AIMS.away * minutes / len(problem.xy) * (problem.home is not None),
            even=AIMS.shared if problem.shares_work else AIMS.even if practical else np.inf,
        )

    def costs(self, problem: Problem, plan: Routed, verdict: Verdict) -> Floats:
        """Per round: minutes + pull * distance + split * its splits + away * its moves + uneven minutes."""
        row, minutes, size = (
            verdict.labels.searchsorted(plan.labels),
            verdict.minutes,
            problem.sizes(verdict.labels),
        )
        per_area = self.pull * graph.lengths(problem.xy - verdict.centre[row])
        if problem.home is not None:
            per_area += self.away * (plan.labels != problem.home)
        if problem.stretch is not None:
            # Each round on a stretch pays for one border, and the stretch's first is the same in any plan.
            sharers = np.unique(problem.stretch.astype(np.int64) * len(size) + row, return_index=True)[1]
            per_area[sharers] += self.split * (problem.stretch[sharers] != NONE)
        fair = minutes.sum() / size.sum() * size
        uneven = (np.abs(minutes - fair) - min(self.even, 1) * fair).clip(0)
        weight = AIMS.unshared if problem.shares_work else AIMS.uneven * (problem.home is None)
        return np.asarray(minutes + np.bincount(row, per_area) + weight * uneven)
