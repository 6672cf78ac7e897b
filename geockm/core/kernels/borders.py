"""What could cross the borders of a territory, and what that would change."""

from geockm.core.kernels.compiling import inline, routine
from geockm.core.kernels.state import (
    BUNDLES,
    NONE,
    OTHER,
    SEGMENT,
    SearchState,
    cost_in,
    new_stamp,
    penalty_after,
    uniform,
)


@routine
def gather_border(state: SearchState, s: int) -> int:
    """Fill `border` with the areas on both sides of each segment of the border of `s`; count the segments.

    The territory across each segment goes in the row OTHER.
    """
    border, stamp, segments = state.border, new_stamp(state), 0
    a = state.territory[s].head
    state.rules[0].work += 2 * state.territory[s].count
    while a != NONE:
        for link in range(state.area[a].first, state.area[a].last):
            b = state.adjacent[link]
            if state.label[b] == s:
                continue
            other = state.territory[state.label[b]]
            if other.slot == NONE or max(border[other.slot, 0, 0], border[other.slot, 1, 0]) == SEGMENT:
                if segments == len(border):
                    continue
                other.slot, other.seen = segments, NONE
                state.scratch[OTHER, segments] = state.label[b]
                border[segments, 0, 0] = border[segments, 1, 0] = 0
                segments += 1
            if other.seen != a:
                other.seen = a
                border[other.slot, 0, 0] += 1
                border[other.slot, 0, border[other.slot, 0, 0]] = a
            if state.area[b].mark != stamp:
                state.area[b].mark = stamp
                border[other.slot, 1, 0] += 1
                border[other.slot, 1, border[other.slot, 1, 0]] = b
        a = state.area[a].next
    for segment in range(segments):
        state.territory[state.scratch[OTHER, segment]].slot = NONE
    return segments


@inline
def _pack(state: SearchState, into: int, base: int, a: int, giver: int, taker: int) -> None:
    """Make the bundle `into` of area `a` and what the bundle `base` holds, which is one area at most."""
    bundle, held = state.bundle[into], state.bundle[base]
    if held.first == NONE:
        bundle.first, bundle.second = a, NONE
    else:
        bundle.first, bundle.second = held.first, a
    before, overreach_before = cost_in(state, a, giver)
    after, overreach_after = cost_in(state, a, taker)
    bundle.cost = held.cost + after - before
    bundle.overreach_from, bundle.overreach_to = (
        held.overreach_from - overreach_before,
        held.overreach_to + overreach_after,
    )
    for j in range(state.demand.shape[1]):
        state.bundle_demand[into, j] = state.bundle_demand[base, j] + state.demand[a, j]


@inline
def _pack_side(state: SearchState, segment: int, side: int, giver: int, taker: int, pairs: bool) -> int:
    """Make a bundle of each area on one side, and if `pairs` also of pairs. Returns how many there are."""
    empty = side * BUNDLES
    end = empty + 1
    for i in range(1, state.border[segment, side, 0] + 1):
        if state.label[state.border[segment, side, i]] == giver:
            _pack(state, end, empty, state.border[segment, side, i], giver, taker)
            end += 1
    singles = end - empty - 1
    for _ in range(min(4 * singles, BUNDLES - 2 - singles) if pairs else 0):
        base = empty + 1 + int(uniform(state) * singles)
        area = state.area[state.bundle[base].first]
        b = state.adjacent[area.first + int(uniform(state) * (area.last - area.first))]
        if state.label[b] != giver:
            b = state.bundle[empty + 1 + int(uniform(state) * singles)].first
        if b != state.bundle[base].first:
            _pack(state, end, base, b, giver, taker)
            end += 1
    return end - empty


@routine
def pack_bundles(state: SearchState, s: int, segment: int, pairs: bool) -> tuple[int, int]:
    """Make the bundles that could cross one segment, and count those of each side."""
    ours = theirs = 0
    giver, taker = s, state.scratch[OTHER, segment]
    for side in range(2):
        ours, theirs = theirs, _pack_side(state, segment, side, giver, taker, pairs)
        giver, taker = taker, giver
    state.rules[0].work += 2 * (ours + theirs)
    return ours, theirs


@inline
def estimate_move(
    state: SearchState, s: int, t: int, out: int, back: int
) -> tuple[float, tuple[float, float], tuple[float, float]]:
    """Estimate an exchange: the change in cost, then the penalty and violation of `s` and of `t`."""
    ours, theirs = state.bundle[out], state.bundle[back]
    return (
        ours.cost + theirs.cost,
        penalty_after(
            state, s, out, back, state.territory[s].overreach + ours.overreach_from + theirs.overreach_to
        ),
        penalty_after(
            state, t, back, out, state.territory[t].overreach + ours.overreach_to + theirs.overreach_from
        ),
    )
