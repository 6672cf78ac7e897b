"""Fitting loads exactly, by a beam search that settles one territory after another.

In its turn a territory trades a few areas with those that still wait, so that its own load fits. Of all
the plans that this gives, the most promising go on to the next turn. They form a tree of steps, along
which the one state is walked from plan to plan.
"""

import math
from typing import NamedTuple

import numpy as np

from geockm.core.kernels.compiling import inline, kernel, routine
from geockm.core.kernels.costs import penalty_after
from geockm.core.kernels.moves import is_whole_around, transfer
from geockm.core.kernels.state import EMPTY, MOVED, Records, SearchState, record
from geockm.core.kernels.trades import MOST_TRADES, Trades, list_trades
from geockm.core.problem import NONE, Floats, Ints

_LONGEST = 7
"""The most areas that change hands in one step."""

_SETS = 2000
"""Once so many sets of trades were tried for one plan, no longer ones are begun."""

TURN = record(
    [
        ("territory", "i8"),
        ("room", "f8"),  # that it had at the outset
        ("waiting", "i8"),  # territories of its block whose turn comes later
        ("ahead", "f8"),  # and the room that they had
        ("ties", "i8"),  # scratch for `order_turns`, by territory
    ]
)
STEP = record(
    [
        ("promise", "f8"),
        ("pushed", "f8"),  # the load that settled territories have passed to those that wait
        ("key", "i8"),  # equal for plans in which the waiting territories are the same
        ("parent", "i4"),
        ("length", "i4"),
        ("area", f"({_LONGEST},)i4"),
        ("other", f"({_LONGEST},)i4"),  # the waiting territory that gives or takes each
    ]
)


class Promise(NamedTuple):
    """What a half-settled plan is expected to cost in the end.

    promise = cost + Σ settled (jump + rate · violation, if any) + Σ waiting stiffness / 2 · (load pushed)²
              + scarcity · waiting · log(1 + ample / mean room of those waiting)

    The last term shares out the room: the narrower a gap, the more sets must be tried to hit it.
    """

    demand: int  # the tightest, which alone is planned ahead
    stiffness: float
    scarcity: float
    ample: float
    jump: float
    rate: float
    toll: tuple[float, float]  # what completing a set is taken to cost: at all, and for each trade


class Beam(NamedTuple):
    """The tree of steps, and room for the search for the next ones."""

    promise: Promise
    turn: Records  # TURN, (k,)
    turn_of: Ints  # (k,)
    step: Records  # STEP, (k + 1, width); the plans before each turn, most promising first
    path: Ints
    trades: Trades
    flow: Floats  # per trade, the load that it brings
    chosen: Ints  # the trades of the set being tried
    sums: Floats  # the promise and the room after each of them
    further: Floats  # and what each later trade would then add to the promise

    @classmethod
    def empty(cls, territories: int, width: int, promise: Promise) -> Beam:
        """A beam that holds only the state's own plan."""
        step = np.zeros((territories + 1, width), STEP)
        step["promise"], step["key"] = np.inf, NONE
        step["promise"][0, 0] = step["key"][0, 0] = 0
        turn, turn_of, path = np.zeros(territories, TURN), *np.empty((2, territories + 1), np.int32)
        sets = np.zeros(_LONGEST, np.int32), np.empty((_LONGEST, 2)), np.empty((_LONGEST, MOST_TRADES))
        return cls(promise, turn, turn_of, step, path, Trades.empty(), np.empty(MOST_TRADES), *sets)


@inline
def _room(state: SearchState, beam: Beam, t: int) -> float:
    account = state.account[t, beam.promise.demand]
    return float(account.high - account.load)


@inline
def _pressure(state: SearchState, beam: Beam, t: int, more: float) -> float:
    """What the load pushed onto the waiting territory `t` adds to the promise, were there so much more."""
    pushed = max(beam.turn[beam.turn_of[t]].room, 0.0) - _room(state, beam, t) + more
    return float(beam.promise.stiffness / 2 * pushed * pushed)


@inline
def _scarcity(promise: Promise, waiting: int, room: float) -> float:
    return promise.scarcity * waiting * math.log1p(waiting / max(room / promise.ample, 1e-3))


@inline
def _key(a: int, t: int) -> int:
    """Zobrist's hash of an area in a territory."""
    mixed = (int(a) * 2654435761 + int(t) * 998244353) & 0x7FFFFFFF
    return mixed * mixed


@routine
def _toggle(state: SearchState, beam: Beam, turn: int, index: int) -> None:
    """Take a step of this turn, or take it back."""
    step, s = beam.step[turn + 1, index], beam.turn[turn].territory
    for i in range(step.length):
        transfer(state, step.area[i], s + step.other[i] - state.label[step.area[i]])


@routine
def _walk(state: SearchState, beam: Beam, turn: int, start: int, end: int) -> None:
    """Bring the state from one of the plans before this turn to another."""
    fork = turn
    while start != end:
        _toggle(state, beam, fork - 1, start)
        beam.path[fork] = end
        start, end = beam.step[fork, start].parent, beam.step[fork, end].parent
        fork -= 1
    for later in range(fork, turn):
        _toggle(state, beam, later, beam.path[later + 1])
    state.rules[0].work += 6 * (turn - fork)


@inline
def _all_whole(state: SearchState, beam: Beam, s: int, length: int) -> bool:
    """Whether the chosen trades, now made, have left every territory in one piece."""
    trade = beam.trades.trade
    for i in range(length):
        state.scratch[MOVED, i] = trade[beam.chosen[i]].area
    whole = length == 0 or is_whole_around(state, s, length)
    for i in range(length):
        is_new = whole
        for earlier in range(i):
            is_new &= trade[beam.chosen[earlier]].other != trade[beam.chosen[i]].other
        whole &= not is_new or is_whole_around(state, trade[beam.chosen[i]].other, length)
    return whole


@routine
def _offer(
    state: SearchState, beam: Beam, turn: int, parent: int, key: int, length: int, promise: float
) -> None:
    """Keep the plan with the chosen trades for the next turn, if it is among the most promising."""
    own, steps, last = beam.turn[turn], beam.step, beam.step.shape[1] - 1
    for i in range(length):
        trade = beam.trades.trade[beam.chosen[i]]
        key ^= _key(trade.area, trade.other)
        # The estimate had each trade's pressure as if it were the only one.
        promise += trade.cost - beam.further[0, beam.chosen[i]] - _pressure(state, beam, trade.other, 0.0)
        transfer(state, trade.area, trade.taker)
        promise += _pressure(state, beam, trade.other, 0.0)
    room = _room(state, beam, own.territory)
    pushed = steps[turn, parent].pushed + room - own.room
    left, waste = own.ahead - pushed, max(room, 0.0)
    violation = penalty_after(state, own.territory, EMPTY, EMPTY, 0.0)[1] + min(
        max(-left - 1e-12, 0.0), waste
    )
    promise += beam.promise.jump + beam.promise.rate * violation if violation > 0 else 0.0
    promise += _scarcity(beam.promise, own.waiting, left) - _scarcity(beam.promise, own.waiting, left + waste)
    rival = 0
    while rival < last and steps[turn + 1, rival].key != key:
        rival += 1
    state.rules[0].work += 8 + 4 * length + last // 16
    if promise < steps[turn + 1, rival].promise and _all_whole(state, beam, own.territory, length):
        while rival and steps[turn + 1, rival - 1].promise > promise:
            steps[turn + 1, rival] = steps[turn + 1, rival - 1]
            rival -= 1
        step = steps[turn + 1, rival]
        step.promise, step.pushed, step.key, step.parent, step.length = promise, pushed, key, parent, length
        for i in range(length):
            trade = beam.trades.trade[beam.chosen[i]]
            step.area[i], step.other[i] = trade.area, trade.other
    for i in range(length):
        trade = beam.trades.trade[beam.chosen[i]]
        transfer(state, trade.area, trade.giver)


@inline
def _try_sets(
    state: SearchState, beam: Beam, turn: int, parent: int, key: int, count: int, length: int, until: int
) -> int:
    """Offer the promising sets of so many of the `count` trades. Returns how many got to their last one."""
    own, promise, trade, further = beam.turn[turn], beam.promise, beam.trades.trade, beam.further
    best, worst = beam.step[turn + 1, 0], beam.step[turn + 1, beam.step.shape[1] - 1]
    account, scale = state.account[own.territory, promise.demand], state.territory[own.territory].scale
    left = max(own.ahead + own.room - beam.step[turn, parent].pushed, 1e-3 * promise.ample)
    widest = min(left, account.high - account.low)
    price = promise.scarcity * own.waiting**2 * promise.ample / (left * (left + promise.ample * own.waiting))
    depth = first = tried = 0
    held = 1 << MOST_TRADES
    while depth >= 0 and tried < 5 * _SETS and state.rules[0].work < until:
        so_far, room = beam.sums[depth, 0], beam.sums[depth, 1]
        # A plan with one more violation than the best is not worth a place in the beam.
        most = min(worst.promise, best.promise + promise.jump / 2) - so_far
        if depth == length - 1:
            tried += 1
            state.rules[0].work += 2 + (count - first) // 6
            for i in range(first, count):
                waste = room - beam.flow[i]
                beyond = max(-waste, waste - widest)
                misfit = promise.jump + promise.rate * beyond if beyond > 0 else price * waste
                if further[depth, i] + misfit < most and trade[i].needs & held:
                    beam.chosen[depth] = i
                    _offer(state, beam, turn, parent, key, length, so_far + further[depth, i])
            first = count
        most -= scale * (promise.toll[0] + promise.toll[1] * (length - 1 - depth))
        while first < count and not (further[depth, first] < most and trade[first].needs & held):
            first += 1
        state.rules[0].work += 1
        if first < count:
            for i in range(first + 1, count):
                further[depth + 1, i] = further[depth, i] + beam.trades.linked[first, i]
            beam.sums[depth + 1, 0] = so_far + further[depth, first]
            beam.sums[depth + 1, 1] = room - beam.flow[first]
            beam.chosen[depth], depth, held, first = first, depth + 1, held | 1 << first, first + 1
        else:
            depth -= 1
            held, first = held & ~(1 << int(beam.chosen[depth])), beam.chosen[depth] + 1
    return tried


@routine
def _branch(state: SearchState, beam: Beam, turn: int, parent: int, until: int) -> None:
    """Offer steps from the state's plan: without a trade, then with more `until` the work is spent."""
    s, before = beam.turn[turn].territory, beam.step[turn, parent]
    key, a = before.key, state.territory[s].head
    while a != NONE:
        key ^= _key(a, s)
        a = state.area[a].next
    count = list_trades(state, beam.trades, s, beam.turn_of)
    for i in range(count):
        trade = beam.trades.trade[i]
        beam.flow[i] = state.demand[trade.area, beam.promise.demand] * (1 if trade.taker == s else -1)
        pressure = _pressure(state, beam, trade.other, -beam.flow[i]) - _pressure(
            state, beam, trade.other, 0.0
        )
        beam.further[0, i] = trade.cost + pressure
    beam.sums[0, 0], beam.sums[0, 1] = before.promise - _pressure(state, beam, s, 0.0), _room(state, beam, s)
    _offer(state, beam, turn, parent, key, 0, beam.sums[0, 0])
    total = 0
    for length in range(1, _LONGEST + 1):
        tried = _try_sets(state, beam, turn, parent, key, count, length, until)
        total += tried
        if not tried or total >= _SETS:
            break


@kernel
def take_turns(state: SearchState, beam: Beam, turn: int, pause: int, most: int) -> int:
    """Take turns from this one on, until the state's count of work reaches `pause`. Returns the next.

    A turn that has taken `most` work leaves out the longer sets and the less promising plans. The state is
    left at the most promising one, with its lists and loads but not its costs up to date.
    """
    while turn < len(beam.turn) and state.rules[0].work < pause:
        at, until = 0, state.rules[0].work + most
        for parent in range(beam.step.shape[1]):
            if beam.step[turn, parent].promise < math.inf and state.rules[0].work < until:
                _walk(state, beam, turn, at, parent)
                _branch(state, beam, turn, parent, until)
                at = parent
        _walk(state, beam, turn, at, beam.step[turn + 1, 0].parent)
        _toggle(state, beam, turn, 0)
        turn += 1
    return turn


@kernel
def order_turns(state: SearchState, beam: Beam, lasts: Ints) -> None:
    """Order the turns so that each territory has many links to those that wait, which stay in one piece.

    This is a maximum adjacency search, backwards, from the first of `lasts` in each block.
    """
    front, size, last, waiting, ahead = beam.path, 0, 0, 0, 0.0
    for turn in range(len(beam.turn) - 1, -1, -1):
        if not size:
            while beam.turn[lasts[last]].ties:
                last += 1
            front[0], beam.turn[lasts[last]].ties, size, waiting, ahead = lasts[last], 1, 1, 0, 0.0
        best = 0
        for i in range(size):
            best = i if beam.turn[front[i]].ties >= beam.turn[front[best]].ties else best
        t, own, size = front[best], beam.turn[turn], size - 1
        front[best], beam.turn_of[t] = front[size], turn
        own.territory, own.room, own.waiting, own.ahead = t, _room(state, beam, t), waiting, ahead
        waiting, ahead, a = waiting + 1, ahead + own.room, state.territory[t].head
        while a != NONE:
            for link in range(state.area[a].first, state.area[a].last):
                other = state.label[state.adjacent[link]]
                if not beam.turn[other].ties:
                    front[size] = other
                    size += 1
                beam.turn[other].ties += 1
            a = state.area[a].next
