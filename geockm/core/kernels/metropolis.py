"""Simulated annealing along the borders, with prices that steer load to where there is room."""

import math
from typing import NamedTuple

from geockm.core.kernels.borders import estimate_move, gather_border, pack_bundles
from geockm.core.kernels.compiling import inline, kernel
from geockm.core.kernels.moves import exchange, undo
from geockm.core.kernels.state import BUNDLES, OTHER, SMALL, SearchState, measure, uniform, update_penalty
from geockm.core.problem import Ints

_CAUTION = 3.0
"""How much faster the price of a violated territory moves, so that most end within their limits."""

_LEAST_STIFFNESS = 1.6
"""Times the mean. Prices in town must keep up with those in the country, where every move costs far more."""

_STRIDE = 0.7
"""A price heeds at most this many areas of overload in one sweep. More makes loads swing."""

_HOPELESS = 6.0
"""A move that costs this many times the temperature is not worth a random number."""


class Schedule(NamedTuple):
    """How one annealing runs. A pair is the first and the last value, in each territory's `scale`.

    Attributes
    ----------
    temperature
        What a move may usually cost.
    firmness
        The penalty for one area too many.
    stiffness
        How steeply a territory's price follows its load at once.
    learning
        And how far it follows for good, in each sweep.
    partners
        How many bundles each bundle is offered against.
    pairs
        Whether bundles may hold two areas.
    """

    temperature: tuple[float, float]
    firmness: tuple[float, float]
    stiffness: tuple[float, float]
    learning: tuple[float, float]
    partners: int = 2
    pairs: bool = False

    def heated(self, factor: float) -> "Schedule":
        """The same schedule, starting at this multiple of its temperature."""
        return self._replace(temperature=(factor * self.temperature[0], self.temperature[1]))


@inline
def _between(ends: tuple[float, float], share: float) -> float:
    return float(ends[0] ** (1 - share) * ends[1] ** share)


@inline
def _reprice(state: SearchState, schedule: Schedule, share: float) -> None:
    """Set the penalties, and move each price towards the one at which its load just fits.

    price += learning / stiffness · (max(price + stiffness · over, 0) - price), within a stride
    """
    firmness, stiffness = _between(schedule.firmness, share), _between(schedule.stiffness, share)
    learning = min(_between(schedule.learning, share) / stiffness, 0.5)
    least = 0.0
    for t in range(len(state.territory)):
        least += _LEAST_STIFFNESS * state.territory[t].scale * state.territory[t].count / len(state.territory)
    for t in range(len(state.territory)):
        territory = state.territory[t]
        # A territory that has shrunk must not go soft as well, or it would never grow back.
        emptiness = 1 - state.account[t, 0].load / state.account[t, 0].high
        count = max(territory.count, emptiness * len(state.label) / len(state.territory))
        territory.weight = firmness * territory.scale * count
        territory.stiffness = stiffness * max(territory.scale * count, least) * math.sqrt(count)
        stride = _STRIDE * territory.stiffness / count
        step = learning * (_CAUTION if territory.violation > 0 else 1.0)
        for j in range(state.demand.shape[1]):
            account = state.account[t, j]
            above = max(account.price + territory.stiffness * (account.load - account.high), 0.0)
            below = min(account.price + territory.stiffness * (account.load - account.low), 0.0)
            account.price += step * min(max(above + below - account.price, -stride), stride)
        update_penalty(state, t)


@inline
def _propose(state: SearchState, s: int, t: int, out: int, back: int, heat: float, doubt: float) -> bool:
    """Exchange two bundles if Metropolis's rule accepts the estimate, less `doubt`, and the outcome.

    accepted if the change in cost and penalty < -heat · log(uniform)
    """
    giver, taker = state.territory[s], state.territory[t]
    cost, ours, theirs = estimate_move(state, s, t, out, back)
    penalty = giver.penalty + taker.penalty
    estimate = cost + ours[0] + theirs[0] - penalty - doubt
    if estimate > _HOPELESS * heat:
        return False
    allowance = -heat * math.log(uniform(state))
    if estimate >= allowance:
        return False
    before = giver.cost + taker.cost + penalty
    moved = exchange(state, s, t, out, back)
    if moved and giver.cost + taker.cost + giver.penalty + taker.penalty - before >= allowance:
        undo(state, s, t, moved)
        return False
    return moved > 0


@inline
def _sweep_segment(state: SearchState, s: int, segment: int, schedule: Schedule, temperature: float) -> None:
    """Offer each bundle on one segment of border to the other side, for nothing or for one in return."""
    t = state.scratch[OTHER, segment]
    giver, taker = state.territory[s], state.territory[t]
    ours, theirs = pack_bundles(state, s, segment, schedule.pairs)
    heat = temperature * min(giver.scale, taker.scale)
    # Estimates leave out that a centre follows its areas, which matters in a small territory.
    doubt = 0.0
    if min(giver.count, taker.count) <= SMALL:
        doubt = 2 * (giver.scale / giver.count + taker.scale / taker.count)
    partners = min(theirs - 1, schedule.partners)
    state.rules[0].work += (ours - 1) * (partners + 1)
    for out in range(1, ours):
        partner = int(uniform(state) * (theirs - 1))
        for attempt in range(partners + 1):
            partner = partner + 1 if partner + 1 < theirs else 1
            if _propose(state, s, t, out, BUNDLES + (partner if attempt else 0), heat, doubt):
                break


@kernel
def sweep_borders(
    state: SearchState, schedule: Schedule, whole: int, pause: int, best: Ints, record: float
) -> float:
    """Sweep until the state's count of work reaches `pause`, on a schedule that ends at `whole`.

    Each valid plan that costs less than `record` is copied to `best`. Returns the new record.
    """
    while state.rules[0].work < pause:
        share = state.rules[0].work / whole
        temperature = _between(schedule.temperature, share)
        _reprice(state, schedule, share)
        for s in range(len(state.territory)):
            for segment in range(gather_border(state, s)):
                _sweep_segment(state, s, segment, schedule, temperature)
        cost = violation = 0.0
        for t in range(len(state.territory)):
            measure(state, t)
            cost += state.territory[t].cost
            violation += state.territory[t].violation
        if violation == 0 and cost < record:
            record = cost
            for a in range(len(best)):
                best[a] = state.label[a]
    return record
