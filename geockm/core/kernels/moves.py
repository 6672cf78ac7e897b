"""Shifts and swaps across a border, which keep every territory in one piece."""

from geockm.core.kernels.compiling import inline, routine
from geockm.core.kernels.state import (
    MOVED,
    NONE,
    QUEUE,
    SMALL,
    Board,
    cost_in,
    delist,
    enlist,
    measure,
    new_stamp,
    reckon,
)

_LONGEST_DETOUR = 400
"""Areas that a search for a way around a moved area visits before it gives the move up."""


@inline
def _explore(board: Board, seed: int, wanted: int, visited: int, enough: int) -> tuple[int, int]:
    """Walk a territory from `seed` until `enough` areas marked `wanted` are met, or it runs out.

    Returns how many areas it queued and how many of the wanted it met.
    """
    s, scratch = board.label[seed], board.scratch
    board.area[seed].mark = visited
    scratch[QUEUE, 0] = seed
    done, queued, met = 0, 1, 1
    while done < queued < _LONGEST_DETOUR and met < enough:
        area = board.area[scratch[QUEUE, done]]
        done += 1
        for link in range(area.first, area.last):
            b = board.adjacent[link]
            if board.label[b] == s and board.area[b].mark != visited:
                met += board.area[b].mark == wanted
                board.area[b].mark = visited
                scratch[QUEUE, queued] = b
                queued += 1
    board.rules[0].work += 2 * done
    return queued, met


@inline
def _add_branch(board: Board, a: int, end: int) -> int:
    """Append to MOVED the areas that `a` alone ties to the rest of its territory; NONE if unknown."""
    area, s = board.area[a], board.label[a]
    wanted, visited = new_stamp(board), new_stamp(board)
    area.mark = visited
    unmet = 0
    for link in range(area.first, area.last):
        if board.label[board.adjacent[link]] == s:
            board.area[board.adjacent[link]].mark = wanted
            unmet += 1
    kept = False
    for link in range(area.first, area.last):
        if board.area[board.adjacent[link]].mark != wanted:
            continue
        queued, met = _explore(board, board.adjacent[link], wanted, visited, unmet + kept)
        unmet -= met
        if unmet == 0 and not kept:
            break
        if queued >= _LONGEST_DETOUR:
            return NONE
        if not kept and 2 * queued >= board.territory[s].count:
            kept = True
            continue
        for i in range(queued):
            board.scratch[MOVED, end + i] = board.scratch[QUEUE, i]
        end += queued
    return end


@inline
def _touches(board: Board, a: int, t: int) -> bool:
    touches = False
    for link in range(board.area[a].first, board.area[a].last):
        touches |= board.label[board.adjacent[link]] == t
    return touches


@inline
def _are_free(board: Board, start: int, end: int) -> bool:
    """Whether no area in this part of MOVED is pinned, or has been moved earlier in it."""
    free = True
    for i in range(start, end):
        free &= not board.area[board.scratch[MOVED, i]].pinned
        for earlier in range(start):
            free &= board.scratch[MOVED, earlier] != board.scratch[MOVED, i]
    return free


@routine
def _hand_over(board: Board, s: int, t: int, moved: int) -> None:
    """Give each of the first `moved` areas in MOVED to the other one of `s` and `t`."""
    for i in range(moved):
        a = board.scratch[MOVED, i]
        giver, taker = (s, t) if board.label[a] == s else (t, s)
        delist(board, a)
        enlist(board, a, taker)
        for side, sign in ((giver, -1.0), (taker, 1.0)):
            cost, stray = cost_in(board, a, side)
            board.territory[side].cost += sign * cost
            board.territory[side].stray += sign * stray
            for j in range(board.demand.shape[1]):
                board.account[side, j].load += sign * board.demand[a, j]
    for side in (s, t):
        if board.territory[side].count <= SMALL:
            measure(board, side)
        else:
            reckon(board, side)


@routine
def exchange(board: Board, s: int, t: int, out: int, back: int) -> int:
    """Move the parcel `out` from `s` to `t` and `back` the other way, each area with its branch.

    Returns how many areas moved, for `undo`: 0 if the move is not allowed.
    """
    scratch = board.scratch
    moved, allowed = 0, True
    board.rules[0].work += 8
    ours, theirs = board.parcel[out], board.parcel[back]
    crossings = ((ours.first, t), (theirs.first, s), (ours.second, t), (theirs.second, s))
    for a, taker in crossings:
        if a == NONE or not allowed:
            continue
        end = moved + 1
        scratch[MOVED, moved] = a
        allowed = board.label[a] == s + t - taker
        if allowed and board.rules[0].connected:
            end = _add_branch(board, a, end) if _touches(board, a, taker) else NONE
        allowed &= end != NONE and _are_free(board, moved, end)
        if allowed:
            for i in range(moved, end):
                board.label[scratch[MOVED, i]] = taker
            moved = end
    gain = 0
    for i in range(moved):
        gain += 1 if board.label[scratch[MOVED, i]] == s else -1
        board.label[scratch[MOVED, i]] = s + t - board.label[scratch[MOVED, i]]
    if not allowed or board.territory[s].count + gain == 0 or board.territory[t].count == gain:
        return 0
    _hand_over(board, s, t, moved)
    return moved


@inline
def undo(board: Board, s: int, t: int, moved: int) -> None:
    """Take back the latest `exchange`."""
    _hand_over(board, s, t, moved)
