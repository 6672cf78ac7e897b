"""Simulated annealing along the borders, with prices that steer load to where there is room."""

import math
from typing import NamedTuple

from geockm.core.kernels.borders import foresee, gather_border, pack_parcels
from geockm.core.kernels.compiling import inline, kernel
from geockm.core.kernels.moves import exchange, undo
from geockm.core.kernels.state import OTHER, PARCELS, SMALL, Board, measure, reckon, uniform
from geockm.core.problem import Ints

_CAUTION = 3.0
"""How much faster the price of a violated territory moves, so that most end within their limits."""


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
        How many parcels each parcel is offered against.
    pairs
        Whether parcels may hold two areas.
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
def _reprice(board: Board, schedule: Schedule, share: float) -> None:
    """Set the penalties, and move each price towards the one at which its load just fits."""
    firmness, stiffness = _between(schedule.firmness, share), _between(schedule.stiffness, share)
    learning = min(_between(schedule.learning, share) / stiffness, 0.5)
    # Prices in town must keep up with those in the country, where every move costs far more.
    least = 0.0
    for t in range(len(board.territory)):
        least += 1.6 * board.territory[t].scale * board.territory[t].count / len(board.territory)
    for t in range(len(board.territory)):
        territory = board.territory[t]
        # A territory that has shrunk must not go soft as well, or it would never grow back.
        emptiness = 1 - board.account[t, 0].load / board.account[t, 0].high
        count = max(territory.count, emptiness * len(board.label) / len(board.territory))
        territory.weight = firmness * territory.scale * count
        territory.stiffness = stiffness * max(territory.scale * count, least) * math.sqrt(count)
        stride = 0.7 * territory.stiffness / count  # longer ones make loads swing
        step = learning * (_CAUTION if territory.violation > 0 else 1.0)
        for j in range(board.demand.shape[1]):
            account = board.account[t, j]
            above = max(account.price + territory.stiffness * (account.load - account.high), 0.0)
            below = min(account.price + territory.stiffness * (account.load - account.low), 0.0)
            account.price += step * min(max(above + below - account.price, -stride), stride)
        reckon(board, t)


@inline
def _propose(board: Board, s: int, t: int, out: int, back: int, heat: float, doubt: float) -> bool:
    """Exchange two parcels if Metropolis's rule accepts the estimate, less `doubt`, and the outcome."""
    giver, taker = board.territory[s], board.territory[t]
    cost, ours, theirs = foresee(board, s, t, out, back)
    burden = giver.burden + taker.burden
    estimate = cost + ours[0] + theirs[0] - burden - doubt
    if estimate > 6 * heat:
        return False
    allowance = -heat * math.log(uniform(board))
    if estimate >= allowance:
        return False
    before = giver.cost + taker.cost + burden
    moved = exchange(board, s, t, out, back)
    if moved and giver.cost + taker.cost + giver.burden + taker.burden - before >= allowance:
        undo(board, s, t, moved)
        return False
    return moved > 0


@inline
def _work_stretch(board: Board, s: int, stretch: int, schedule: Schedule, temperature: float) -> None:
    """Offer each parcel on one stretch of border to the other side, for nothing or for one in return."""
    t = board.scratch[OTHER, stretch]
    giver, taker = board.territory[s], board.territory[t]
    ours, theirs = pack_parcels(board, s, stretch, schedule.pairs)
    heat = temperature * min(giver.scale, taker.scale)
    # Estimates leave out that a centre follows its areas, which matters in a small territory.
    doubt = 0.0
    if min(giver.count, taker.count) <= SMALL:
        doubt = 2 * (giver.scale / giver.count + taker.scale / taker.count)
    partners = min(theirs - 1, schedule.partners)
    board.rules[0].work += (ours - 1) * (partners + 1)
    for out in range(1, ours):
        partner = int(uniform(board) * (theirs - 1))
        for attempt in range(partners + 1):
            partner = partner + 1 if partner + 1 < theirs else 1
            if _propose(board, s, t, out, PARCELS + (partner if attempt else 0), heat, doubt):
                break


@kernel
def anneal(board: Board, schedule: Schedule, whole: int, pause: int, best: Ints, record: float) -> float:
    """Sweep until the board's count of work reaches `pause`, on a schedule that ends at `whole`.

    Each valid plan that costs less than `record` is copied to `best`. Returns the new record.
    """
    while board.rules[0].work < pause:
        share = board.rules[0].work / whole
        temperature = _between(schedule.temperature, share)
        _reprice(board, schedule, share)
        for s in range(len(board.territory)):
            for stretch in range(gather_border(board, s)):
                _work_stretch(board, s, stretch, schedule, temperature)
        cost = violation = 0.0
        for t in range(len(board.territory)):
            measure(board, t)
            cost += board.territory[t].cost
            violation += board.territory[t].violation
        if violation == 0 and cost < record:
            record = cost
            for a in range(len(best)):
                best[a] = board.label[a]
    return record
