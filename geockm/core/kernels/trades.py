"""The areas that a territory could trade in its turn of the beam search, and what each set of them costs.

cost(set) = Σ cost of each trade alone + Σ `linked` of each pair, which corrects for the link between them
"""

import math
from typing import NamedTuple

import numpy as np

from geockm.core.kernels.compiling import inline, routine
from geockm.core.kernels.costs import estimate_shift
from geockm.core.kernels.state import Records, SearchState, new_stamp, record
from geockm.core.problem import NONE, Floats, Ints

MOST_TRADES = 48
"""To choose from in one turn. A set of them is a bit mask, in which this bit is always set."""

TRADE = record(
    [
        ("area", "i8"),
        ("giver", "i8"),
        ("taker", "i8"),
        ("other", "i8"),  # the one of those two whose turn it is not
        ("needs", "i8"),  # the trades of which one must open the way to an area behind the border
        ("cost", "f8"),
    ]
)


class Trades(NamedTuple):
    """Room for the trades of one turn."""

    trade: Records  # TRADE
    linked: Floats  # for each trade and each later one

    @classmethod
    def empty(cls) -> Trades:
        """Without any."""
        return cls(np.empty(MOST_TRADES, TRADE), np.empty((MOST_TRADES, MOST_TRADES)))


@routine
def _list(state: SearchState, trades: Trades, count: int, s: int, a: int, taker: int, needs: int) -> int:
    """List the move of area `a` to `taker`, and return the new count. An area gets one trade at most."""
    area, giver = state.area[a], state.label[a]
    is_listed = area.mark == state.rules[0].stamp
    if is_listed and trades.trade[area.seat].taker == taker:
        trades.trade[area.seat].needs |= needs
        return count
    if area.pinned or (needs != NONE if is_listed else count == MOST_TRADES):
        return count
    cost, overreach_before, overreach_after = estimate_shift(state, a, giver, taker)
    if overreach_after > overreach_before or cost >= (
        trades.trade[area.seat].cost if is_listed else math.inf
    ):
        return count
    if not is_listed:
        area.mark, area.seat = state.rules[0].stamp, count
    trade = trades.trade[area.seat]
    trade.area, trade.giver, trade.taker, trade.other = a, giver, taker, giver + taker - s
    trade.needs, trade.cost = needs, cost
    return count + (not is_listed)


@inline
def _link_pairs(state: SearchState, trades: Trades, count: int) -> None:
    for i in range(count):
        one = trades.trade[i]
        for j in range(i, count):
            trades.linked[i, j] = 0.0
        for link in range(state.area[one.area].first, state.area[one.area].last):
            area = state.area[state.adjacent[link]]
            if area.mark == state.rules[0].stamp:
                two = trades.trade[area.seat]
                met = int(one.taker == two.giver) + int(one.giver == two.taker)
                kept = int(one.taker == two.taker) + int(one.giver == two.giver)
                trades.linked[i, area.seat] = state.cut_cost[link] * (met - kept)


@routine
def list_trades(state: SearchState, trades: Trades, s: int, turn_of: Ints) -> int:
    """List and count the trades of `s` with territories whose turn comes later, two areas deep."""
    new_stamp(state)
    count, a = 0, state.territory[s].head
    while a != NONE:
        for link in range(state.area[a].first, state.area[a].last):
            b = state.adjacent[link]
            if turn_of[state.label[b]] > turn_of[s]:
                count = _list(state, trades, count, s, b, s, NONE)
                count = _list(state, trades, count, s, a, state.label[b], NONE)
        a = state.area[a].next
    for i in range(count):
        trade = trades.trade[i]
        for link in range(state.area[trade.area].first, state.area[trade.area].last):
            if state.label[state.adjacent[link]] == trade.giver:
                count = _list(state, trades, count, s, state.adjacent[link], trade.taker, 1 << i)
    _link_pairs(state, trades, count)
    state.rules[0].work += state.territory[s].count + 6 * count
    return count
