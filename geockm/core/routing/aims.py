"""What makes one valid plan of rounds better than another."""

from typing import NamedTuple, Self

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Floats, Ints, Problem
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
    border, crossing
        A metre of border between territories, and a link across a gap within one.
    even
        Days are wanted within this share of their mean.
    """

    pull: float
    split: float
    away: float
    border: float
    crossing: float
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
            border=AIMS.border * travel / (verdict.border or np.inf) * practical,
            crossing=AIMS.crossing * travel / len(verdict.labels) * practical,
            even=AIMS.shared if problem.shares_work else AIMS.even if practical else np.inf,
        )

    def lean(self, stalls: int) -> Self:
        """The aims while a number of postmen has no valid plan yet: they give way, since that comes first."""
        left = AIMS.leaner**stalls
        # Borders are left to the polish, which a replan does not get.
        border = self.border * left * (self.away > 0)
        return self._replace(
            pull=self.pull * AIMS.lean * left, split=self.split * left, away=self.away * left, border=border
        )

    def bonds(self, problem: Problem) -> tuple[Ints, Floats]:
        """Pairs of areas, and the minutes that are gained if a pair shares a territory."""
        pairs, minutes = [np.empty((0, 2), np.int32)], [np.empty(0)]
        others, links = problem.other_borders or (None, None), problem.links
        gaps = None if problem.gap is None else problem.gap > 0
        for (ends, amount), worth in (
            ((links, problem.border), self.border),
            (others, self.border),
            ((links, gaps), -self.crossing),
        ):
            if ends is not None and amount is not None:
                counts = worth * amount != 0
                pairs.append(ends[counts])
                minutes.append(worth * amount[counts])
        return np.concatenate(pairs), np.concatenate(minutes)

    def costs(self, problem: Problem, plan: Routed, verdict: Verdict) -> Floats:
        """Per round: minutes + pull * distance + split * splits + away * moves - bonds + uneven minutes."""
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
        pairs, worth = self.bonds(problem)
        per_area -= np.bincount(pairs[:, 0], worth * np.equal(*row[pairs.T]), len(row))
        fair = minutes.sum() / size.sum() * size
        uneven = (np.abs(minutes - fair) - min(self.even, 1) * fair).clip(0)
        weight = AIMS.unshared if problem.shares_work else AIMS.uneven * (problem.home is None)
        return np.asarray(minutes + np.bincount(row, per_area) + weight * uneven)
