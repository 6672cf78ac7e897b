"""Shifts and swaps across a border, which keep every territory in one piece."""

from geockm.core.kernels.compiling import inline, routine
from geockm.core.kernels.costs import cost_in, link_cost, measure, update_penalty
from geockm.core.kernels.state import (
    MOVED,
    QUEUE,
    SEATS,
    SMALL,
    SearchState,
    list_area,
    new_stamp,
    unlist_area,
)
from geockm.core.problem import NONE

_LONGEST_DETOUR = 400
"""Areas that a search for a way around a moved area visits before it gives the move up."""


@inline
def _explore(state: SearchState, seed: int, wanted: int, visited: int, enough: int) -> tuple[int, int]:
    """Walk a territory from `seed` until `enough` areas marked `wanted` are met, or it runs out.

    Returns how many areas it queued and how many of the wanted it met.
    """
    s, scratch = state.label[seed], state.scratch
    state.area[seed].mark = visited
    scratch[QUEUE, 0] = seed
    done, queued, met = 0, 1, 1
    while done < queued < _LONGEST_DETOUR and met < enough:
        area = state.area[scratch[QUEUE, done]]
        done += 1
        for link in range(area.first, area.last):
            b = state.adjacent[link]
            if state.label[b] == s and state.area[b].mark != visited:
                met += state.area[b].mark == wanted
                state.area[b].mark = visited
                scratch[QUEUE, queued] = b
                queued += 1
    state.rules[0].work += 2 * done
    return queued, met


@inline
def _add_branch(state: SearchState, a: int, end: int) -> int:
    """Append to MOVED the areas that `a` alone ties to the rest of its territory; NONE if unknown."""
    area, s = state.area[a], state.label[a]
    wanted, visited = new_stamp(state), new_stamp(state)
    area.mark = visited
    unmet = 0
    for link in range(area.first, area.last):
        if state.label[state.adjacent[link]] == s:
            state.area[state.adjacent[link]].mark = wanted
            unmet += 1
    kept = False
    for link in range(area.first, area.last):
        if state.area[state.adjacent[link]].mark != wanted:
            continue
        queued, met = _explore(state, state.adjacent[link], wanted, visited, unmet + kept)
        unmet -= met
        if unmet == 0 and not kept:
            break
        if queued >= _LONGEST_DETOUR:
            return NONE
        if not kept and 2 * queued >= state.territory[s].count:
            kept = True
            continue
        for i in range(queued):
            state.scratch[MOVED, end + i] = state.scratch[QUEUE, i]
        end += queued
    return end


@routine
def is_whole_around(state: SearchState, t: int, moved: int) -> bool:
    """Whether `t` is still in one piece, after the first `moved` areas in MOVED have changed hands."""
    if not (state.rules[0].connected and state.territory[t].count):
        return bool(state.territory[t].count)
    wanted, visited, unmet, seed = new_stamp(state), new_stamp(state), 0, NONE
    for i in range(moved):
        a = state.scratch[MOVED, i]
        for link in range(state.area[a].first - 1, state.area[a].last):
            b = a if link < state.area[a].first else state.adjacent[link]
            if state.label[b] == t and state.area[b].mark != wanted:
                state.area[b].mark, seed = wanted, b
                unmet += 1
    return _explore(state, seed, wanted, visited, unmet)[1] == unmet


@inline
def transfer(state: SearchState, a: int, taker: int) -> None:
    """Move an area and its load, without booking what that costs."""
    for j in range(state.demand.shape[1]):
        state.account[state.label[a], j].load -= state.demand[a, j]
        state.account[taker, j].load += state.demand[a, j]
    unlist_area(state, a)
    list_area(state, a, taker)


@inline
def _touches(state: SearchState, a: int, t: int) -> bool:
    touches = False
    for link in range(state.area[a].first, state.area[a].last):
        touches |= state.label[state.adjacent[link]] == t
    return touches


@inline
def _are_free(state: SearchState, start: int, end: int) -> bool:
    """Whether no area in this part of MOVED is pinned, or has been moved earlier in it."""
    free = True
    for i in range(start, end):
        free &= not state.area[state.scratch[MOVED, i]].pinned
        for earlier in range(start):
            free &= state.scratch[MOVED, earlier] != state.scratch[MOVED, i]
    return free


@inline
def _move_links(state: SearchState, a: int, giver: int, taker: int) -> None:
    """Book the links of area `a` as it goes from `giver` to `taker`."""
    given = taken = 0.0
    for link in range(state.area[a].first, state.area[a].last):
        owner, cost = state.label[state.adjacent[link]], state.cut_cost[link]
        before, after = link_cost(cost, owner != giver), link_cost(cost, owner != taker)
        given += (after - before) * (owner == giver) - before
        taken += (after - before) * (owner == taker) + after
    for side, change in ((giver, given), (taker, taken)):
        state.territory[side].border += change
        state.territory[side].cost += change


@routine
def _hand_over(state: SearchState, s: int, t: int, moved: int) -> None:
    """Give each of the first `moved` areas in MOVED to the other one of `s` and `t`."""
    for i in range(moved):
        a = state.scratch[MOVED, i]
        giver, taker = (s, t) if state.label[a] == s else (t, s)
        _move_links(state, a, giver, taker)
        transfer(state, a, taker)
        for side, sign in ((giver, -1.0), (taker, 1.0)):
            cost, overreach = cost_in(state, a, side)
            state.territory[side].cost += sign * cost
            state.territory[side].overreach += sign * overreach
    for side in (s, t):
        # The sums above are right to first order in the centre's shift, which a long branch makes large.
        if state.territory[side].count <= max(SMALL, 4 * moved):
            measure(state, side)
        else:
            update_penalty(state, side)


@routine
def exchange(state: SearchState, s: int, segment: int, seats: int) -> int:
    """Move the areas on these seats of a segment of the border of `s` across it, each with its branch.

    Returns how many areas moved, for `undo`: 0 if the move is not allowed.
    """
    scratch, t = state.scratch, state.segment[segment].other
    moved, allowed = 0, True
    state.rules[0].work += 20
    for turn in range(2 * SEATS):
        seat = turn // 2 + turn % 2 * SEATS
        if not (allowed and seats >> seat & 1):
            continue
        a, taker = state.seated[segment, seat], t if seat < SEATS else s
        end = moved + 1
        scratch[MOVED, moved] = a
        allowed = state.label[a] == s + t - taker
        if allowed and state.rules[0].connected:
            end = _add_branch(state, a, end) if _touches(state, a, taker) else NONE
        allowed &= end != NONE and _are_free(state, moved, end)
        if allowed:
            for i in range(moved, end):
                state.label[scratch[MOVED, i]] = taker
            moved = end
    gain = 0
    for i in range(moved):
        gain += 1 if state.label[scratch[MOVED, i]] == s else -1
        state.label[scratch[MOVED, i]] = s + t - state.label[scratch[MOVED, i]]
    if not allowed or state.territory[s].count + gain == 0 or state.territory[t].count == gain:
        return 0
    _hand_over(state, s, t, moved)
    return moved


@routine
def shift(state: SearchState, a: int, s: int, t: int) -> int:
    """Move an area of `s`, with its branch, to `t`, which it touches. Returns what `exchange` does."""
    moved, state.scratch[MOVED, 0] = 1, a
    state.rules[0].work += 8
    if state.rules[0].connected:
        moved = _add_branch(state, a, moved)
    if not 0 < moved < state.territory[s].count or not _are_free(state, 0, moved):
        return 0
    _hand_over(state, s, t, moved)
    return moved


@inline
def undo(state: SearchState, s: int, t: int, moved: int) -> None:
    """Take back the latest `exchange`."""
    _hand_over(state, s, t, moved)
