"""The territories that a state may have: their names, and the limits on their loads."""

from dataclasses import dataclass, replace

import numpy as np

from geockm.core.kernels.state import ACCOUNT, TERRITORY, Records
from geockm.core.problem import TOLERANCE, Floats, Ints, Problem
from geockm.core.search.states import UNNAMED


@dataclass(frozen=True)
class LoadLimits:
    """Limits on loads, in the state's unit of demand.

    Attributes
    ----------
    capacity
        A row for each postman of the roster, or one row for everybody.
    low, high
        Further limits on every first load.
    """

    capacity: Floats
    has_roster: bool
    low: float = 0.0
    high: float = np.inf

    @classmethod
    def of(cls, problem: Problem, unit: Floats) -> "LoadLimits":
        """The load limits of a problem. A capacity beyond all the demand is cut down, to keep sums finite."""
        capacity = problem.capacity[None] if problem.roster is None else problem.roster
        return cls(
            np.minimum(capacity, 2 * problem.demand.sum(axis=0) + unit) / unit, problem.roster is not None
        )

    def within(self, low: float, high: float) -> "LoadLimits":
        """The same limits, with every first load between these."""
        return replace(self, low=low, high=high or np.inf)  # 0 only where there is no demand

    def hire(self, count: int, busy: Ints) -> Ints:
        """Names for up to `count` more territories: the strongest postmen who are not `busy`."""
        if not self.has_roster:
            return np.full(count, UNNAMED, np.int32)
        strongest = np.argsort(-self.capacity.sum(axis=1), kind="stable").astype(np.int32)
        return np.asarray(strongest[~np.isin(strongest, busy)][:count])

    def rows(self, names: Ints) -> tuple[Records, Records]:
        """The `territory` and `account` rows of a state."""
        territory = np.zeros(len(names), TERRITORY)
        territory["name"], territory["stiffness"] = names, 1
        account = np.zeros((len(names), self.capacity.shape[1]), ACCOUNT)
        account["high"] = self.capacity[names if self.has_roster else 0]
        account["high"][:, 0] = np.minimum(account["high"][:, 0], self.high)
        # Half the tolerance, so that no order of adding up takes a load beyond the whole of it.
        account["high"] *= 1 + TOLERANCE / 2
        account["low"][:, 0] = self.low * (1 - TOLERANCE / 2)
        return territory, account
