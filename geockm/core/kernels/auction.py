"""Removing the last violations, by pushing each towards the territories that mind it least.

A violated territory makes the move that relieves it most cheaply, and raises its own weight to what
that move cost. Overload therefore never returns the way it came without paying more, and runs like
water until it finds room, however far away. With equal demands this is Bertsekas's auction.
"""

import math
from typing import NamedTuple

from geockm.core.kernels.borders import estimate_move, gather_border, pack_bundles
from geockm.core.kernels.compiling import inline, kernel
from geockm.core.kernels.moves import exchange, undo
from geockm.core.kernels.state import BEST_BACK, BEST_OUT, BUNDLES, NONE, OTHER, WAITING, SearchState, measure


class Bidding(NamedTuple):
    """How one auction runs."""

    pause: int  # the state's count of work at which it returns
    step: float  # what a bid adds to the weight, in the territory's `scale` per area
    growth: float  # and as a share of the weight
    ceiling: float  # no territory bids more
    pairs: bool  # whether bundles may hold two areas


@inline
def _bid(cost: float, relief: float) -> float:
    return cost / relief if relief > 1e-12 else math.inf


@inline
def _appraise(state: SearchState, s: int, t: int, out: int, back: int, best: float) -> float:
    """What the exchange costs per unit of violation that `s` sheds; infinite unless it may beat `best`."""
    giver, taker = state.territory[s], state.territory[t]
    cost, ours, theirs = estimate_move(state, s, t, out, back)
    relief = giver.violation - ours[1]
    # An area without demand may still carry a branch that has some.
    hidden = relief == 0 and back == BUNDLES and state.bundle[out].second == NONE
    if not hidden and (relief <= 0 or cost + taker.weight * (theirs[1] - taker.violation) >= best * relief):
        return math.inf
    violation, before = giver.violation, giver.cost + taker.cost + taker.weight * taker.violation
    moved = exchange(state, s, t, out, back)
    if not moved:
        return math.inf
    bid = _bid(giver.cost + taker.cost + taker.weight * taker.violation - before, violation - giver.violation)
    undo(state, s, t, moved)
    return bid


@inline
def _cheapest_relief(state: SearchState, s: int, pairs: bool) -> tuple[float, int]:
    """The lowest bid of `s`, and the territory that it goes to."""
    best, taker = math.inf, NONE
    for segment in range(gather_border(state, s)):
        t = state.scratch[OTHER, segment]
        ours, theirs = pack_bundles(state, s, segment, pairs)
        state.rules[0].work += ours * theirs
        for out in range(ours):
            for back in range(BUNDLES, BUNDLES + theirs):
                bid = _appraise(state, s, t, out, back, best)
                if bid < best:
                    best, taker = bid, t
                    state.bundle[BEST_OUT] = state.bundle[out]
                    state.bundle[BEST_BACK] = state.bundle[back]
    return best, taker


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
        bid, t = _cheapest_relief(state, s, bidding.pairs)
        if bid < bidding.ceiling:
            step = bidding.step * territory.scale * territory.count
            territory.weight = max(territory.weight, bid) * (1 + bidding.growth) + step
            exchange(state, s, t, BEST_OUT, BEST_BACK)
            measure(state, t)
            end = _enqueue(state, t, end)
        measure(state, s)
        if bid < bidding.ceiling:
            end = _enqueue(state, s, end)
    return end - start
