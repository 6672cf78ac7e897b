"""The moves that anneal rounds: two or three legs replaced within a round, or two strings exchanged.

A move begins by joining a port a to a port b nearby. Their mates, `a2` and `b2`, are left loose, and
further cuts, at c and e, close the rounds again. All choices are read from the bits of one random number.
"""

from geockm.core.kernels.compiling import inline, kernel
from geockm.core.problem import Floats, Ints
from geockm.core.routing.kernels.keeping import in_one_piece, keeps_order, keeps_ties
from geockm.core.routing.kernels.paths import NONE
from geockm.core.routing.kernels.tours import (
    Desk,
    Tours,
    burden,
    join,
    leg,
    membership,
    penalty,
    renumber,
    settle,
)

TURNS = 16
"""Moves tried from one task before the next, while its surroundings are in the processor's cache."""


@inline
def _label(tours: Tours, port: int) -> int:
    return int(tours.task[port >> 1].label)


@inline
def _mate(tours: Tours, port: int) -> int:
    return int(tours.port[port].mate)


@inline
def _nearby(tours: Tours, port: int, dice: int) -> int:
    """One of the ports near this one; for the depot, near the stop that it leads to."""
    if tours.port[port].post == NONE:
        port = _mate(tours, port)
    return int(tours.near[port, dice & (tours.near.shape[1] - 1)])


@inline
def _beyond(tours: Tours, entering: int, dice: int) -> int:
    """The far port of a string of one to three tasks."""
    for _ in range((dice & 3) - 1):
        entering = _mate(tours, entering ^ 1)
    return entering ^ 1


@inline
def _reorder(tours: Tours, desk: Desk, a: int, b: int, ab: float, dice: int, allowed: float) -> None:
    """Replace two legs of a round (2-opt), or three (3-opt), if that costs no more than is allowed."""
    port, label = tours.port, _label(tours, a)
    a2, b2, ports = _mate(tours, a), _mate(tours, b), tours.round[label].ports
    gain = port[a].leg + port[b].leg - ab
    alike = (port[a].rank ^ port[b].rank) & 1 == 0
    c, c2, bc = b2, b2, 0.0
    if not alike or dice & 3 != 0:
        c = _nearby(tours, b2, dice >> 4) if dice & 12 != 0 else _mate(tours, _beyond(tours, b, dice >> 4))
        if _label(tours, c) != label or c in (a, b, a2, b2):
            return
        # Whether c comes after b, going round from a2 to a.
        way = 1 if port[a].rank & 1 else -1
        at_b, at_c = (port[b].rank - port[a2].rank) * way, (port[c].rank - port[a2].rank) * way
        later = at_c + ports * (at_c < 0) > at_b + ports * (at_b < 0)
        if not (later != ((port[a].rank ^ port[c].rank) & 1 == 0) if alike else later):
            return
        c2, bc = _mate(tours, c), leg(tours, desk, b2, c, gain + allowed)
        gain += port[c].leg - bc
    closing = leg(tours, desk, c2, a2, gain + allowed)
    change, account, rules = closing - gain, tours.account[label, 0], tours.rules[0]
    if change > allowed:
        return
    if change > 0:
        more = penalty(rules, account, account.load + change, False) - penalty(
            rules, account, account.load, False
        )
        if change + more > allowed * (1 + tours.round[label].price):
            return

    begin, last = a, 0
    for p in (a, b, c):
        leaving = p if port[p].rank & 1 else _mate(tours, p)
        if port[leaving].rank <= port[begin].rank or port[begin].rank & 1 == 0:
            begin = leaving
        last = max(last, port[leaving].rank)
    was = port[a].leg, port[b].leg, port[c].leg
    join(tours, b2, c, bc)
    join(tours, c2, a2, closing)
    join(tours, a, b, ab)
    if rules.ordered and not keeps_order(tours, label):
        join(tours, c, c2, was[2])
        join(tours, b, b2, was[1])
        join(tours, a, a2, was[0])
        return
    renumber(tours, begin, last)
    before = penalty(rules, account, account.load, True)
    account.load += change
    tours.round[label].penalty += penalty(rules, account, account.load, True) - before


@inline
def _string_end(tours: Tours, first: int, loose: int, other: int, dice: int) -> int:
    """The far port of a string that is entered at `first`, or NONE.

    It is short, or reaches to the next long leg or to the anchor, or ends near `other`, or leaves a port
    near `loose` behind.
    """
    port, label = tours.port, _label(tours, first)
    way = -1 if port[first].rank & 1 else 1
    if dice & 7 < 2:
        end = _beyond(tours, first, dice >> 3)
    elif dice & 7 == 2:
        end, long = first ^ 1, port[first].leg * (0.25 + 0.25 * (dice >> 3 & 3))
        while port[end].leg < long and port[end].rank >= 2:
            end = _mate(tours, end) ^ 1
    elif dice & 7 == 3:
        end = _mate(tours, tours.round[label].anchor ^ (way < 0))
    else:
        end = _nearby(tours, loose if dice & 1 else other, dice >> 3)
        if _label(tours, end) != label:
            return NONE
        end = _mate(tours, end) if dice & 1 else end
    length = (port[end].rank - port[first].rank) * way
    return end if length > 0 and length & 1 and min(port[first].rank, port[end].rank) >= 2 else NONE


@inline
def _carry(
    tours: Tours, desk: Desk, first: int, end: int, side: int, to: int, moved: int
) -> tuple[float, int]:
    """Give a string another label; return what that costs, and how many tasks are then listed as moved."""
    cost = 0.0
    while True:
        task = first >> 1
        cost += membership(tours, task, to) - membership(tours, task, _label(tours, first))
        tours.task[task].label, desk.moved[moved] = to, task
        moved += 1
        for column in range(desk.shift.shape[1]):
            amount = tours.demand[task, column]
            amount += tours.port[first ^ 1].leg * (column == 0 and first ^ 1 != end)
            desk.shift[side, column] += amount
            desk.shift[1 - side, column] -= amount
        if first ^ 1 == end:
            return cost, moved
        first = _mate(tours, first ^ 1)


@inline
def _exchange(
    tours: Tours, desk: Desk, a: int, b: int, ab: float, dice: int, allowed: float, stamp: int
) -> None:
    """Put a string from b to c2 after a, and the string that was there, from a2 to e2, in its place."""
    port, rules = tours.port, tours.rules[0]
    here, there, a2, b2 = _label(tours, a), _label(tours, b), _mate(tours, a), _mate(tours, b)
    c2 = _string_end(tours, b, b2, a2, dice)
    if c2 == NONE:
        return
    c, e, e2 = _mate(tours, c2), a2, NONE
    if dice >> 8 & 1 or dice & 7 == 3:
        e2 = _string_end(tours, a2, c2, c, 3 if dice & 7 == 3 else dice >> 9)
        e = a2 if e2 == NONE else _mate(tours, e2)
    if e2 == NONE and port[c].post == NONE and port[b2].post == NONE:
        return
    gain_here = port[a].leg - ab + (0.0 if e2 == NONE else port[e].leg)
    gain_there = port[b].leg + port[c].leg
    most = gain_here + gain_there + allowed + rules.slack
    most += tours.round[here].penalty + tours.round[there].penalty
    ce = leg(tours, desk, c2, e, most)
    # The hole between b2 and c is closed, or filled with the other string.
    p, q = (c, b2) if e2 == NONE else (a2, e2) if dice >> 17 & 1 or dice & 7 == 3 else (e2, a2)
    bp = leg(tours, desk, b2, p, most - ce)
    qc = 0.0 if e2 == NONE else leg(tours, desk, q, c, most - ce - bp)
    if ce + bp + qc > most:
        return

    shift = desk.shift
    for column in range(shift.shape[1]):
        shift[0, column] = shift[1, column] = 0.0
    shift[0, 0], shift[1, 0] = ce - gain_here, bp + qc - gain_there
    change = shift[0, 0] + shift[1, 0]
    cost, came = _carry(tours, desk, b, c2, 0, here, 0)
    change, moved = change + cost, came
    if e2 != NONE:
        cost, moved = _carry(tours, desk, a2, e2, 1, there, came)
        change += cost
    new_here, new_there = burden(tours, here, shift[0]), burden(tours, there, shift[1])
    change += new_here + new_there - tours.round[here].penalty - tours.round[there].penalty
    good = change <= allowed and keeps_ties(tours.task, desk.moved[:moved])
    for side in range(2 * rules.connected):
        label, kept = (there, (c if port[b2].post == NONE else b2) >> 1) if side else (here, a >> 1)
        good = good and in_one_piece(
            tours.task, tours.adjacent, desk.queue, desk.moved[:moved], label, kept, stamp + 2 * side
        )
    if good:
        was = port[a].leg, port[b].leg, port[c].leg, port[e].leg
        join(tours, q, c, qc)
        join(tours, b2, p, bp)
        join(tours, c2, e, ce)
        join(tours, a, b, ab)
        good = not rules.ordered or (keeps_order(tours, here) and keeps_order(tours, there))
        if not good:
            join(tours, e, a if e2 == NONE else e2, was[3])
            join(tours, c, c2, was[2])
            join(tours, b, b2, was[1])
            join(tours, a, a2, was[0])
    if not good:
        for number in range(moved):
            tours.task[desk.moved[number]].label = there if number < came else here
        return
    settle(tours, here, 2 * came - moved, shift[0], new_here)
    settle(tours, there, moved - 2 * came, shift[1], new_there)


@kernel
def reroute(tours: Tours, desk: Desk, tasks: Ints, borders: Ints, rolls: Ints, allowances: Floats) -> None:
    """Try a move for each roll, from the ports of one zone's tasks in turn.

    A move is made if it costs no more than one of the 256 `allowances`, drawn at random. Of 16 moves, 14
    join a port to one nearby, one to its round's anchor, and one joins two tasks that are `borders`.
    """
    port, rules = tours.port, tours.rules[0]
    zone, turn = tours.round[tours.task[tasks[0]].label].zone, 0
    for column in range(desk.shift.shape[1]):
        desk.shift[0, column] = 0.0
    for label in range(len(tours.round)):
        if tours.round[label].zone == zone:
            tours.round[label].penalty = burden(tours, label, desk.shift[0])
    for step in range(len(rolls)):
        dice = rolls[step]
        turn = 0 if turn + 1 == TURNS * len(tasks) else turn + 1
        a, allowed = 2 * tasks[turn // TURNS] + (turn & 1), allowances[dice & 255]
        kind, choice = dice >> 8 & 15, dice >> 12 & (tours.near.shape[1] - 1)
        b, ab = tours.near[a, choice], tours.near_leg[a, choice]
        if kind == 0:
            b = tours.round[_label(tours, a)].anchor ^ (dice >> 12 & 1)
        elif kind == 1 and len(borders):
            pair = (dice >> 12 & 4095) * len(borders) >> 12
            a, b = 2 * borders[pair, 0] + (dice >> 50 & 1), 2 * borders[pair, 1] + (dice >> 51 & 1)
            if dice >> 52 & 3 == 0:
                a = _mate(tours, tours.round[_label(tours, a)].anchor ^ (a & 1))
        label, other = _label(tours, a), _label(tours, b)
        if b == port[a].mate or b >> 1 == a >> 1 or tours.round[other].zone != zone:
            continue
        most = port[a].leg + allowed + (port[b].leg if other != label or kind < 2 else 0.0)
        if other != label:
            allowed *= 1 + min(tours.round[label].price, tours.round[other].price)
            most += rules.slack + tours.round[label].penalty + tours.round[other].penalty
        if kind < 2:
            ab = leg(tours, desk, a, b, most)
        if ab > most:
            continue
        if other == label:
            _reorder(tours, desk, a, b, ab, dice >> 24, allowed)
        elif rules.trading:
            _exchange(tours, desk, a, b, ab, dice >> 24, allowed, 4 * step)
