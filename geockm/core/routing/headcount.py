"""How many postmen the minutes of a plan promise."""

import numpy as np

from geockm.core.problem import Problem
from geockm.core.routing.drafts import Drafts
from geockm.core.routing.fleet_tuning import HEADCOUNT
from geockm.core.routing.rounds import trip_minutes
from geockm.core.validity import Verdict


class Headcount:
    """Estimates, which always lie between the `least` and the `most` postmen that are worth a try."""

    def __init__(self, problem: Problem, counts: range, drafts: Drafts) -> None:
        self._problem, self._drafts = problem, drafts
        # A replan keeps the postmen that it has.
        self.least, self.most = min(max(counts.start, problem.present), counts[-1]), counts[-1]
        self._door = float(problem.route.door_minutes.sum())
        self._trip = float(trip_minutes(problem.route).mean()) * HEADCOUNT.trip

    def rough(self) -> int:
        """Before there is any plan."""
        minutes, problem = self._drafts.minutes.sum(), self._problem
        saving = HEADCOUNT.rough * (problem.home is None)
        return self._needed(minutes, round(minutes / problem.longest_day), saving)

    def drafted(self, draft: Verdict) -> int:
        """Once a draft will have been annealed."""
        return self._needed(draft.minutes.sum(), len(draft.labels), HEADCOUNT.drafted)

    def hoped(self, annealed: Verdict) -> int:
        """If all goes well with a plan that has been annealed."""
        return self._needed(annealed.minutes.sum(), len(annealed.labels), HEADCOUNT.annealed)

    def ample(self, failed: Verdict) -> int:
        """If the overtime that annealing has left above the mean can only be moved by detours and waste."""
        minutes, day = failed.minutes, failed.day
        stuck = (minutes - day * max(1, minutes.sum() / day.sum())).clip(0).sum()
        return self._needed(minutes.sum() + HEADCOUNT.waste * stuck, len(minutes), 0)

    def _needed(self, minutes: float, count: int, saving: float) -> int:
        """The number of postmen for the minutes of so many rounds, if this share of their travel is saved."""
        days = self._problem.days(self._drafts.postmen()) * HEADCOUNT.fullest
        work = minutes - saving * (minutes - self._door) - count * self._trip
        needed = np.searchsorted(np.cumsum((days - self._trip).clip(0)), work) + 1
        return int(np.clip(needed, self.least, self.most))
