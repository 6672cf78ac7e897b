"""What could cross the borders of a territory, and what that would change."""

from geockm.core.kernels.compiling import inline, routine
from geockm.core.kernels.state import (
    NONE,
    OTHER,
    PARCELS,
    STRETCH,
    Board,
    cost_in,
    new_stamp,
    strain,
    uniform,
)


@routine
def gather_border(board: Board, s: int) -> int:
    """Fill `border` with the areas on both sides of each stretch of the border of `s`; count the stretches.

    The territory across each stretch goes in the row OTHER.
    """
    border, stamp, stretches = board.border, new_stamp(board), 0
    a = board.territory[s].head
    board.rules[0].work += 2 * board.territory[s].count
    while a != NONE:
        for link in range(board.area[a].first, board.area[a].last):
            b = board.adjacent[link]
            if board.label[b] == s:
                continue
            other = board.territory[board.label[b]]
            if other.slot == NONE or max(border[other.slot, 0, 0], border[other.slot, 1, 0]) == STRETCH:
                if stretches == len(border):
                    continue
                other.slot, other.seen = stretches, NONE
                board.scratch[OTHER, stretches] = board.label[b]
                border[stretches, 0, 0] = border[stretches, 1, 0] = 0
                stretches += 1
            if other.seen != a:
                other.seen = a
                border[other.slot, 0, 0] += 1
                border[other.slot, 0, border[other.slot, 0, 0]] = a
            if board.area[b].mark != stamp:
                board.area[b].mark = stamp
                border[other.slot, 1, 0] += 1
                border[other.slot, 1, border[other.slot, 1, 0]] = b
        a = board.area[a].next
    for stretch in range(stretches):
        board.territory[board.scratch[OTHER, stretch]].slot = NONE
    return stretches


@inline
def _pack(board: Board, into: int, base: int, a: int, giver: int, taker: int) -> None:
    """Make the parcel `into` of area `a` and what the parcel `base` holds, which is one area at most."""
    parcel, held = board.parcel[into], board.parcel[base]
    if held.first == NONE:
        parcel.first, parcel.second = a, NONE
    else:
        parcel.first, parcel.second = held.first, a
    before, stray_before = cost_in(board, a, giver)
    after, stray_after = cost_in(board, a, taker)
    parcel.cost = held.cost + after - before
    parcel.stray_from, parcel.stray_to = held.stray_from - stray_before, held.stray_to + stray_after
    for j in range(board.demand.shape[1]):
        board.cargo[into, j] = board.cargo[base, j] + board.demand[a, j]


@inline
def _pack_side(board: Board, stretch: int, side: int, giver: int, taker: int, pairs: bool) -> int:
    """Make a parcel of each area on one side, and if `pairs` also of pairs. Returns how many there are."""
    empty = side * PARCELS
    end = empty + 1
    for i in range(1, board.border[stretch, side, 0] + 1):
        if board.label[board.border[stretch, side, i]] == giver:
            _pack(board, end, empty, board.border[stretch, side, i], giver, taker)
            end += 1
    singles = end - empty - 1
    for _ in range(min(4 * singles, PARCELS - 2 - singles) if pairs else 0):
        base = empty + 1 + int(uniform(board) * singles)
        area = board.area[board.parcel[base].first]
        b = board.adjacent[area.first + int(uniform(board) * (area.last - area.first))]
        if board.label[b] != giver:
            b = board.parcel[empty + 1 + int(uniform(board) * singles)].first
        if b != board.parcel[base].first:
            _pack(board, end, base, b, giver, taker)
            end += 1
    return end - empty


@routine
def pack_parcels(board: Board, s: int, stretch: int, pairs: bool) -> tuple[int, int]:
    """Make the parcels that could cross one stretch, and count those of each side."""
    ours = theirs = 0
    giver, taker = s, board.scratch[OTHER, stretch]
    for side in range(2):
        ours, theirs = theirs, _pack_side(board, stretch, side, giver, taker, pairs)
        giver, taker = taker, giver
    board.rules[0].work += 2 * (ours + theirs)
    return ours, theirs


@inline
def foresee(
    board: Board, s: int, t: int, out: int, back: int
) -> tuple[float, tuple[float, float], tuple[float, float]]:
    """Estimate an exchange: the change in cost, then the burden and violation of `s` and of `t`."""
    ours, theirs = board.parcel[out], board.parcel[back]
    return (
        ours.cost + theirs.cost,
        strain(board, s, out, back, board.territory[s].stray + ours.stray_from + theirs.stray_to),
        strain(board, t, back, out, board.territory[t].stray + ours.stray_to + theirs.stray_from),
    )
