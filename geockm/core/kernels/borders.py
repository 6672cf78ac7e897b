"""What could cross the borders of a territory, and what that would change.

A border is cut into segments. An area on a segment has a seat there, and a bundle is a set of seats on
one side, as a bit mask. An exchange is a bundle of each side, of which one may be empty.
"""

from geockm.core.kernels.compiling import inline, routine
from geockm.core.kernels.costs import estimate_shift, penalty_after, shadow_price
from geockm.core.kernels.state import BUNDLES, SEATS, SearchState, new_stamp
from geockm.core.problem import NONE


@routine
def gather_border(state: SearchState, s: int) -> int:
    """Seat the areas on both sides of the border of `s`, and count its segments."""
    seated, stamp, segments = state.seated, new_stamp(state), 0
    a = state.territory[s].head
    state.rules[0].work += 2 * state.territory[s].count
    while a != NONE:
        for link in range(state.area[a].first, state.area[a].last):
            b = state.adjacent[link]
            if state.label[b] == s:
                continue
            other = state.territory[state.label[b]]
            if (
                other.slot == NONE
                or max(state.segment[other.slot].near, state.segment[other.slot].far) == SEATS
            ):
                if segments == len(seated):
                    continue
                other.slot, other.seen = segments, NONE
                fresh = state.segment[segments]
                fresh.other, fresh.near, fresh.far = state.label[b], 0, 0
                segments += 1
            segment = state.segment[other.slot]
            if other.seen != a:
                other.seen = seated[other.slot, segment.near] = a
                segment.near += 1
            if state.area[b].mark != stamp:
                state.area[b].mark = stamp
                seated[other.slot, SEATS + segment.far] = b
                segment.far += 1
        a = state.area[a].next
    for i in range(segments):
        state.territory[state.segment[i].other].slot = NONE
    return segments


@inline
def _pack_single(state: SearchState, into: int, segment: int, seat: int, giver: int, taker: int) -> None:
    """Make the bundle `into` of one seat alone."""
    a = state.seated[segment, seat]
    bundle, area = state.bundle[into], state.area[a]
    cost, overreach_before, overreach_after = estimate_shift(state, a, giver, taker)
    touched = 0
    state.rules[0].work += (area.last - area.first) // 8
    for link in range(area.first, area.last if state.rules[0].border_heat else 0):
        touched |= 1 << state.area[state.adjacent[link]].seat
    bundle.seats, bundle.touched, bundle.seat, bundle.last, bundle.areas = 1 << seat, touched, seat, into, 1
    bundle.cost = cost
    bundle.nudge = max(state.rules[0].light - state.demand[a, 0], 0.0) * state.bundle_demand[-1, 0]
    bundle.reduced = bundle.cost + bundle.nudge
    bundle.overreach_from, bundle.overreach_to = -overreach_before, overreach_after
    for j in range(state.demand.shape[1]):
        state.bundle_demand[into, j] = state.demand[a, j]
        bundle.reduced += state.demand[a, j] * state.bundle_demand[-1, j]


@inline
def _linked(state: SearchState, segment: int, seat: int, seats: int) -> float:
    """The cost of cutting the links from one seat to a set of others."""
    area, total = state.area[state.seated[segment, seat]], 0.0
    for link in range(area.first, area.last):
        other = state.area[state.adjacent[link]].seat
        if seats >> other & 1 and state.seated[segment, other] == state.adjacent[link]:
            total += state.cut_cost[link]
    return total


@inline
def _extend(state: SearchState, segment: int, first: int, end: int, depth: int, limit: float) -> int:
    """Add to the single bundles from `first` to `end` those of up to `depth` areas that cost below `limit`.

    cost(bundle + area) = cost(bundle) + cost(area) - 2 · links between them, which each had counted as cut
    """
    singles, base = end, first
    while base < end and state.bundle[base].areas < depth:
        held = state.bundle[base]
        for one in range(held.last + 1, singles):
            single = state.bundle[one]
            if end == first + BUNDLES - 1:
                return end
            saved = 0.0
            if held.seats & single.touched:
                saved = 2 * _linked(state, segment, single.seat, held.seats)
            if held.reduced + single.reduced - saved < limit:
                bundle = state.bundle[end]
                bundle.seats, bundle.last, bundle.areas = held.seats | single.seats, one, held.areas + 1
                bundle.nudge = held.nudge + single.nudge
                bundle.touched = held.touched | single.touched
                bundle.cost, bundle.reduced = (
                    held.cost + single.cost - saved,
                    held.reduced + single.reduced - saved,
                )
                bundle.overreach_from = held.overreach_from + single.overreach_from
                bundle.overreach_to = held.overreach_to + single.overreach_to
                for j in range(state.demand.shape[1]):
                    state.bundle_demand[end, j] = state.bundle_demand[base, j] + state.bundle_demand[one, j]
                end += 1
        state.rules[0].work += singles - held.last
        base += 1
    return end


@routine
def pack_bundles(state: SearchState, s: int, segment: int, depth: int, limit: float) -> tuple[int, int]:
    """Make the bundles that could cross one segment, and count those of each side, the empty one included."""
    ours = theirs = 0
    giver, taker = s, state.segment[segment].other
    sizes = state.segment[segment].near, state.segment[segment].far
    for side in range(2):
        for seat in range(side * SEATS, side * SEATS + sizes[side]):
            state.area[state.seated[segment, seat]].seat = seat
    for side in range(2):
        end = first = side * BUNDLES + 1
        for j in range(state.demand.shape[1]):
            state.bundle_demand[-1, j] = shadow_price(state, taker, j) - shadow_price(state, giver, j)
        for seat in range(side * SEATS, side * SEATS + sizes[side]):
            if state.label[state.seated[segment, seat]] == giver:
                _pack_single(state, end, segment, seat, giver, taker)
                end += 1
        state.rules[0].work += 2 * (end - first + 1)
        if depth > 1:
            end = _extend(state, segment, first, end, depth, limit)
        ours, theirs = theirs, end - first + 1
        giver, taker = taker, giver
    return ours, theirs


@inline
def estimate_move(
    state: SearchState, s: int, segment: int, out: int, back: int
) -> tuple[float, tuple[float, float], tuple[float, float]]:
    """Estimate an exchange: the change in cost, then the penalty and violation of `s` and of the other.

    change = cost(out) + cost(back) + 2 · links between them, which each had counted as healed
    """
    ours, theirs, t = state.bundle[out], state.bundle[back], state.segment[segment].other
    cost = ours.cost + theirs.cost
    if ours.touched & theirs.seats:
        for seat in range(state.segment[segment].near):
            if ours.seats >> seat & 1:
                cost += 2 * _linked(state, segment, seat, theirs.seats)
    giver, taker = state.territory[s], state.territory[t]
    return (
        cost,
        penalty_after(state, s, out, back, giver.overreach + ours.overreach_from + theirs.overreach_to),
        penalty_after(state, t, back, out, taker.overreach + ours.overreach_to + theirs.overreach_from),
    )
