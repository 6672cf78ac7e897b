"""Simulated annealing along the borders, with prices that steer load to where there is room."""

import math
from typing import NamedTuple

from geockm.core.kernels.borders import estimate_move, gather_border, pack_bundles
from geockm.core.kernels.compiling import inline, kernel
from geockm.core.kernels.costs import (
    estimate_shift,
    measure,
    penalty_after,
    shadow_price,
    typical_load,
    update_penalty,
)
from geockm.core.kernels.moves import exchange, shift, undo
from geockm.core.kernels.state import BUNDLES, EMPTY, QUEUE, SMALL, SearchState, uniform
from geockm.core.problem import Ints

_CAUTION = 3.0
"""How much faster the price of a violated territory moves, so that most end within their limits."""

_LEAST_STIFFNESS = 1.6
"""Times the mean. Prices in town must keep up with those in the country, where every move costs far more."""

_STRIDE = 0.7
"""A price heeds at most this many areas of overload in one sweep. More makes loads swing."""

_FROZEN = 8.0
"""Temperatures that a move must cost for its chance not to be worth a random number."""

_SHIFTS = 3
"""Sweeps of single areas between two looks at the prices and centres."""

_LONE = 1
"""The bundle that a shifting area borrows."""

_PARTNERS = 2
"""Equal areas fit in any exchange, so each is offered against just so many, and never in a bundle."""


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
    depth
        The most areas in a bundle. At 0 nothing is exchanged, and single areas shift. That is several times
        as quick, but needs limits so soft that a load may stray by a few areas.
    reach
        What a bundle of several may cost beyond the whole exchange, as the other may make up for it.
    surge
        A narrow way, such as a bridge, may begin with areas that are dear and empty, and prices dam up before
        it. Beyond the usual difference, they push a shifting area as if so many average ones followed.
    """

    temperature: tuple[float, float]
    firmness: tuple[float, float]
    stiffness: tuple[float, float]
    learning: tuple[float, float]
    depth: int = 1
    reach: float = 0.0
    surge: float = 0.0

    def part(self, start: float, end: float) -> Schedule:
        """The part of the schedule between these shares of its work."""
        temperature, firmness, stiffness, learning = (
            (first ** (1 - start) * last**start, first ** (1 - end) * last**end) for first, last in self[:4]
        )
        return Schedule(temperature, firmness, stiffness, learning, *self[4:])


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
        least += _LEAST_STIFFNESS * state.territory[t].unit / len(state.territory)
    for t in range(len(state.territory)):
        territory, load = state.territory[t], typical_load(state, t)
        # A territory that has shrunk must not go soft as well, or it would never grow back.
        emptiness = 1 - state.account[t, 0].load / state.account[t, 0].high
        count = max(territory.count, emptiness * len(state.label) / len(state.territory))
        unit = territory.unit * count / territory.count
        territory.weight = firmness * unit
        territory.stiffness = stiffness * max(unit, least) * math.sqrt(count) / load
        stride = _STRIDE * territory.stiffness * load / count
        step = learning * (_CAUTION if territory.violation > 0 else 1.0)
        for j in range(state.demand.shape[1]):
            account = state.account[t, j]
            account.price += step * min(max(shadow_price(state, t, j) - account.price, -stride), stride)
        update_penalty(state, t)


@inline
def _propose(
    state: SearchState, s: int, segment: int, out: int, back: int, allowance: float, doubt: float
) -> bool:
    """Exchange two bundles if the estimate, less `doubt`, and then the outcome stay below `allowance`."""
    t = state.segment[segment].other
    giver, taker = state.territory[s], state.territory[t]
    cost, ours, theirs = estimate_move(state, s, segment, out, back)
    penalty = giver.penalty + taker.penalty
    allowance -= state.bundle[out].nudge + state.bundle[back].nudge
    state.rules[0].work += 2
    if cost + ours[0] + theirs[0] - penalty - doubt >= allowance:
        return False
    before = giver.cost + taker.cost + penalty
    moved = exchange(state, s, segment, state.bundle[out].seats | state.bundle[back].seats)
    if moved and giver.cost + taker.cost + giver.penalty + taker.penalty - before >= allowance:
        undo(state, s, t, moved)
        return False
    return moved > 0


@inline
def _sweep_segment(state: SearchState, s: int, segment: int, schedule: Schedule, temperature: float) -> None:
    """Offer each bundle on one segment to the other side, for nothing or for one in return.

    By Metropolis's rule, an exchange may cost -heat · log(uniform). Most are ruled out at a glance, since

    change ≥ reduced costs + weights · (overloads of the first demand after - violations before)
    """
    t = state.segment[segment].other
    giver, taker = state.territory[s], state.territory[t]
    giving, taking = state.account[s, 0], state.account[t, 0]
    heat = temperature * min(giver.scale, taker.scale)
    # Estimates leave out that a centre follows its areas, which matters in a small territory.
    doubt = 0.0
    if min(giver.count, taker.count) <= SMALL:
        doubt = 2 * (giver.scale / giver.count + taker.scale / taker.count)
    allowance = -heat * math.log(uniform(state))
    most = allowance + doubt + giver.weight * giver.violation + taker.weight * taker.violation
    ours, theirs = pack_bundles(
        state, s, segment, 1 if state.rules[0].equal else schedule.depth, most + schedule.reach * heat
    )
    partners, gone = min(theirs - 1, _PARTNERS if state.rules[0].equal else BUNDLES), 0
    state.rules[0].work += (ours - 1) * (partners + 3) // 3
    partner = int(uniform(state) * (theirs - 1))
    for out in range(1, ours):
        if state.bundle[out].seats & gone:
            continue
        for attempt in range(partners + 1):
            partner = partner + 1 if partner + 1 < theirs else 1
            back = BUNDLES + (partner if attempt else 0)
            flow = state.bundle_demand[out, 0] - state.bundle_demand[back, 0]
            least = state.bundle[out].reduced + state.bundle[back].reduced
            least += giver.weight * max(giving.load - giving.high - flow, 0.0)
            least += taker.weight * max(taking.load - taking.high + flow, 0.0)
            if least >= most or state.bundle[back].seats & gone:
                continue
            if _propose(state, s, segment, out, back, allowance, doubt):
                gone |= state.bundle[out].seats | state.bundle[back].seats
                allowance = -heat * math.log(uniform(state))
                most = allowance + doubt + giver.weight * giver.violation + taker.weight * taker.violation
                break


@inline
def _offer_area(state: SearchState, a: int, s: int, t: int, temperature: float, surge: float) -> None:
    """Move area `a` to `t` if Metropolis's rule accepts the estimate and, with a branch, the outcome."""
    giver, taker = state.territory[s], state.territory[t]
    cost, overreach_before, overreach_after = estimate_shift(state, a, s, t)
    for j in range(state.demand.shape[1]):
        state.bundle_demand[_LONE, j] = state.demand[a, j]
    cost += penalty_after(state, s, _LONE, EMPTY, giver.overreach - overreach_before)[0] - giver.penalty
    cost += penalty_after(state, t, EMPTY, _LONE, taker.overreach + overreach_after)[0] - taker.penalty
    rise = state.account[t, 0].price - state.account[s, 0].price
    nudge = surge * math.copysign(max(abs(rise) - max(giver.unit, taker.unit), 0.0), rise)
    heat = temperature * min(giver.scale, taker.scale)
    state.rules[0].work += 3
    if cost + nudge >= _FROZEN * heat:
        return
    allowance = -heat * math.log(uniform(state)) - nudge
    if cost < allowance:
        before = giver.cost + taker.cost + giver.penalty + taker.penalty
        moved = shift(state, a, s, t)
        if moved > 1 and giver.cost + taker.cost + giver.penalty + taker.penalty - before >= allowance:
            undo(state, s, t, moved)


@inline
def _sweep_areas(state: SearchState, schedule: Schedule, temperature: float) -> None:
    """Offer each area on a border to the territory across one of its links."""
    label = state.label
    surge = schedule.surge * len(state.territory) / len(label) * state.rules[0].connected
    for a in range(len(label)):
        across = 0
        for link in range(state.area[a].first, state.area[a].last):
            state.scratch[QUEUE, across] = label[state.adjacent[link]]
            across += label[state.adjacent[link]] != label[a]
        if across:
            t = state.scratch[QUEUE, int(uniform(state) * across)]
            _offer_area(state, a, label[a], t, temperature, surge)
    state.rules[0].work += len(label)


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
        for _ in range(0 if schedule.depth else _SHIFTS):
            _sweep_areas(state, schedule, temperature)
        for s in range(len(state.territory) if schedule.depth else 0):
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
