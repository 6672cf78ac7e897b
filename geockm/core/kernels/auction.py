"""Removing the last violations, by pushing each towards the territories that mind it least.

A violated territory makes the move that relieves it most cheaply, and raises its own weight to what
that move cost. Overload therefore never returns the way it came without paying more, and runs like
water until it finds room, however far away. With equal demands this is Bertsekas's auction.
"""

import math
from typing import NamedTuple

from geockm.core.kernels.borders import estimate_move, gather_border, pack_bundles
from geockm.core.kernels.compiling import inline, kernel
from geockm.core.kernels.costs import measure
from geockm.core.kernels.moves import exchange, undo
from geockm.core.kernels.state import BUNDLES, WAITING, SearchState
from geockm.core.problem import NONE


class Bidding(NamedTuple):
    """How one auction runs."""

    pause: int  # the state's count of work at which it returns
    step: float  # what a bid adds to the weight, in the territory's `unit`
    growth: float  # and as a share of the weight
    ceiling: float  # no territory bids more
    depth: int  # the most areas in a bundle


@inline
def _bid(cost: float, relief: float) -> float:
    return cost / relief if relief > 1e-12 else math.inf


@inline
def _appraise(state: SearchState, s: int, segment: int, out: int, back: int, best: float) -> float:
    """What the exchange costs per unit of violation that `s` sheds; infinite unless it may beat `best`."""
    t = state.segment[segment].other
    giver, taker = state.territory[s], state.territory[t]
    cost, ours, theirs = estimate_move(state, s, segment, out, back)
    relief = giver.violation - ours[1]
    state.rules[0].work += 3
    # An area without demand may still carry a branch that has some.
    hidden = relief == 0 and back == BUNDLES and state.bundle[out].areas == 1
    if not hidden and (relief <= 0 or cost + taker.weight * (theirs[1] - taker.violation) >= best * relief):
        return math.inf
    violation, before = giver.violation, giver.cost + taker.cost + taker.weight * taker.violation
    moved = exchange(state, s, segment, state.bundle[out].seats | state.bundle[back].seats)
    if not moved:
        return math.inf
    bid = _bid(giver.cost + taker.cost + taker.weight * taker.violation - before, violation - giver.violation)
    undo(state, s, t, moved)
    return bid


@inline
def _cheapest_relief(state: SearchState, s: int, depth: int) -> tuple[float, int, int]:
    """The lowest bid of `s`, with the segment and the seats of its exchange."""
    best, chosen, seats = math.inf, NONE, 0
    for segment in range(gather_border(state, s)):
        ours, theirs = pack_bundles(state, s, segment, depth, math.inf)
        t = state.segment[segment].other
        giver, taker = state.territory[s], state.territory[t]
        giving, taking = state.account[s, 0], state.account[t, 0]
        state.rules[0].work += ours * theirs // 3
        for out in range(ours):
            for back in range(BUNDLES, BUNDLES + theirs):
                # The first demand alone bounds the relief from above and the cost from below.
                flow = state.bundle_demand[out, 0] - state.bundle_demand[back, 0]
                left = max(giving.load - flow - giving.high, giving.low - giving.load + flow, 0.0)
                relief = giver.violation - left - (state.rules[0].jump if left > 0 else 0.0)
                cost = state.bundle[out].cost + state.bundle[back].cost
                cost += taker.weight * (max(taking.load + flow - taking.high, 0.0) - taker.violation)
                if relief < -1e-12 or (relief > 1e-12 and cost >= max(best, 0.0) * relief):
                    continue
                bid = _appraise(state, s, segment, out, back, best)
                if bid < best:
                    best, chosen, seats = bid, segment, state.bundle[out].seats | state.bundle[back].seats
    return best, chosen, seats


@inline
def _enqueue(state: SearchState, t: int, end: int) -> int:
    territory = state.territory[t]
    if territory.violation == 0 or territory.queued:
        return end
    territory.queued = True
    state.scratch[WAITING, end % len(state.territory)] = t
    return end + 1


@kernel
def auction(state: SearchState, bidding: Bidding) -> int:
    """Let violated territories bid in turn. Returns how many still wait to bid."""
    start = end = 0
    for t in range(len(state.territory)):
        state.territory[t].queued = False
        end = _enqueue(state, t, end)
    while start < end and state.rules[0].work < bidding.pause:
        s = state.scratch[WAITING, start % len(state.territory)]
        start += 1
        territory = state.territory[s]
        territory.queued = False
        if territory.violation == 0:
            continue
        bid, segment, seats = _cheapest_relief(state, s, bidding.depth)
        if bid < bidding.ceiling:
            step = bidding.step * territory.unit
            territory.weight = max(territory.weight, bid) * (1 + bidding.growth) + step
            exchange(state, s, segment, seats)
            t = state.segment[segment].other
            measure(state, t)
            end = _enqueue(state, t, end)
        measure(state, s)
        if bid < bidding.ceiling:
            end = _enqueue(state, s, end)
    return end - start
