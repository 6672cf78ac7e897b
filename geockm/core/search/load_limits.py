"""The territories that a state may have: their names, and the limits on their loads."""

from dataclasses import dataclass, replace

import numpy as np

from geockm.core.kernels.state import ACCOUNT, TERRITORY, Records, SearchState
from geockm.core.problem import TOLERANCE, Floats, Ints, Problem
from geockm.core.search.states import UNNAMED, AreaGraph, with_limits


@dataclass(frozen=True)
class LoadLimits:
    """Limits on loads, in the state's unit of demand.

    Attributes
    ----------
    capacity
        A row for each postman of the roster, or one row for everybody.
    low, high
        Further limits on the first load of a postman of size 1.
    size
        Per row of `capacity`, what those limits are in proportion to.
    """

    capacity: Floats
    has_roster: bool
    size: Floats
    low: float = 0.0
    high: float = np.inf

    @classmethod
    def of(cls, problem: Problem, unit: Floats) -> LoadLimits:
        """The load limits of a problem. A capacity beyond all the demand is cut down, to keep sums finite."""
        capacity = problem.capacity[None] if problem.roster is None else problem.roster
        size = problem.sizes(np.arange(len(capacity)))
        capacity = np.minimum(capacity, 2 * problem.demand.sum(axis=0) + unit) / unit
        return cls(capacity, problem.roster is not None, size / size.max())

    def within(self, low: float, high: float) -> LoadLimits:
        """The same limits, with every first load between these."""
        return replace(self, low=low, high=high or np.inf)  # 0 only where there is no demand

    def balanced(self, areas: AreaGraph, names: Ints, spread: float) -> LoadLimits:
        """The same limits, with the shares of these postmen within `spread` of their mean."""
        mean = areas.demand[:, 0].sum() / self.size[names * self.has_roster].sum()
        return self.within(mean * (1 - spread), mean * (1 + spread))

    def imposed(self, state: SearchState) -> SearchState:
        """A copy of the state under these limits."""
        return with_limits(state, self.rows(state.territory["name"])[1])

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
        row = names * self.has_roster
        account["high"] = self.capacity[row]
        account["high"][:, 0] = np.minimum(account["high"][:, 0], self.high * self.size[row])
        # Half the tolerance, so that no order of adding up takes a load beyond the whole of it.
        account["high"] *= 1 + TOLERANCE / 2
        account["low"][:, 0] = self.low * self.size[row] * (1 - TOLERANCE / 2)
        return territory, account
