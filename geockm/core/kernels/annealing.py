"""Simulated annealing along the borders, with prices that steer load to where there is room."""

import math
from typing import NamedTuple

from geockm.core.compiling import inline, kernel
from geockm.core.kernels.borders import foresee, gather_border, pack_parcels
from geockm.core.kernels.moves import exchange, undo
from geockm.core.kernels.state import EMPTY, OTHER, PARCELS, Board, measure, reckon, uniform
from geockm.core.problem import Floats, Ints


class Schedule(NamedTuple):
    """How one annealing runs. Pairs go from the first sweep to the last, in each territory's `scale`."""

    sweeps: int
    hot: float
    cold: float
    soft: float  # penalty for one area too many
    firm: float
    stiffness: float = 1.0
    learning: float = 0.2  # share of the way that a price moves in a sweep
    caution: float = 1.0  # how much faster a price rises than falls
    deep: float = 0.0
    tries: float = 2.0
    focus: float = 1.0


@inline
def _reprice(board: Board, t: int, schedule: Schedule, firmness: float) -> None:
    """Move the prices of `t` towards those at which its loads just fit."""
    territory = board.territory[t]
    unit = territory.scale * territory.count
    territory.weight = firmness * unit
    territory.stiffness = schedule.stiffness * unit * math.sqrt(territory.count)
    for j in range(board.demand.shape[1]):
        account = board.account[t, j]
        above = max(account.price + territory.stiffness * (account.load - account.high), 0.0)
        below = min(account.price + territory.stiffness * (account.load - account.low), 0.0)
        step = schedule.learning * (above + below - account.price)
        account.price += step * (schedule.caution if territory.violation > 0 else 1.0)
    reckon(board, t)


@inline
def _propose(board: Board, s: int, t: int, out: int, back: int, heat: float) -> bool:
    """Exchange two parcels if Metropolis's rule accepts first the estimate and then the outcome."""
    giver, taker = board.territory[s], board.territory[t]
    cost, ours, theirs = foresee(board, s, t, out, back)
    burden = giver.burden + taker.burden
    estimate = cost + ours[0] + theirs[0] - burden
    if min(giver.count, taker.count) <= board.rules[0].exact:
        # The estimate leaves out that a centre follows its areas, which matters in a small territory.
        estimate -= 2.0 * (giver.scale / giver.count + taker.scale / taker.count)
    if estimate > 8 * heat:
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
def _work_stretch(board: Board, s: int, stretch: int, schedule: Schedule, temperature: float) -> int:
    """Offer each parcel on one stretch of border to the other side, for nothing or for one in return."""
    t = board.scratch[OTHER, stretch] + EMPTY
    ours, theirs = pack_parcels(board, s, stretch, schedule.deep > 0)
    heat = temperature * min(board.territory[s].scale, board.territory[t].scale)
    tries = min(theirs - 1, int(schedule.tries))
    for out in range(1, ours):
        partner = int(uniform(board) * (theirs - 1))
        for attempt in range(tries + 1):
            partner = partner + 1 if partner + 1 < theirs else 1
            if _propose(board, s, t, out, PARCELS + (partner if attempt else 0), heat):
                break
    return (ours - 1) * (tries + 1) + 2 * (ours + theirs)


@kernel
def anneal(board: Board, schedule: Schedule, first: int, last: int, best: Ints, record: Floats) -> int:
    """Run the sweeps from `first` to `last`, and return the work done.

    A valid plan that costs less than ``record[0]`` is copied to `best`.
    """
    work = 0
    for sweep in range(first, last):
        share = sweep / max(schedule.sweeps - 1, 1)
        temperature = schedule.hot * (schedule.cold / schedule.hot) ** share
        firmness = schedule.soft * (schedule.firm / schedule.soft) ** share
        for t in range(len(board.territory)):
            _reprice(board, t, schedule, firmness)
        for s in range(len(board.territory)):
            if board.territory[s].violation == 0 and uniform(board) > schedule.focus:
                continue
            for stretch in range(gather_border(board, s)):
                work += _work_stretch(board, s, stretch, schedule, temperature)
        cost = violation = 0.0
        for t in range(len(board.territory)):
            measure(board, t)
            work += 2 * board.territory[t].count
            cost += board.territory[t].cost
            violation += board.territory[t].violation
        if violation == 0 and cost < record[0]:
            record[0] = cost
            for a in range(len(best)):
                best[a] = board.label[a]
    return work
