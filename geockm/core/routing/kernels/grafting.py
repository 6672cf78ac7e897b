"""The move for streets that branch like a tree: a round takes a fork, with the branches that hang on it.

Those need not follow each other in the round that has them, so no exchange of strings can do this.
"""

from typing import cast

import numpy as np

from geockm.core.kernels.compiling import inline, kernel, routine
from geockm.core.problem import Floats, Ints
from geockm.core.routing.kernels.keeping import in_one_piece, keeps_ties
from geockm.core.routing.kernels.tours import Desk, Tours, burden, join, leg, membership, settle

_YES, _NO = cast(bool, np.True_), cast(bool, np.False_)
"""Not literals, for each of which numba would compile a callee anew."""


@inline
def _is_fork(tours: Tours, desk: Desk, task: int, to: int, dice: int, stamp: int) -> bool:
    """Whether its territory falls apart without this task. If so, one piece has the mark `stamp` + 1."""
    own = tours.task[task]
    label, kept = own.label, tours.adjacent[own.first + dice % (own.last - own.first)]
    if tours.task[kept].label != label:
        return False
    own.label, desk.moved[0] = to, task
    holds = in_one_piece(tours.task, tours.adjacent, desk.queue, desk.moved[:1], label, kept, stamp)
    own.label = label
    return not holds


@routine
def _list(tours: Tours, entering: int, mark: int, is_marked: bool, ports: Ints) -> int:
    """List the ports by which a round enters its depot and marked tasks, or else the others; count them."""
    count = 0
    for _ in range(tours.round[tours.task[entering >> 1].label].ports // 2):
        task = tours.task[entering >> 1]
        if (task.mark == mark or task.size == 0) == is_marked:
            ports[count] = entering
            count += 1
        entering = tours.port[entering ^ 1].mate
    return count


@routine
def _walk(tours: Tours, desk: Desk, leaving: int, ports: Ints, last: int, is_final: bool) -> float:
    """The minutes from `leaving` through the tasks of these ports to `last`; if final, join them so."""
    minutes = 0.0
    for place in range(len(ports) + 1):
        entering, own = ports[place] if place < len(ports) else last, tours.port[leaving]
        step = own.leg if own.mate == entering else leg(tours, desk, leaving, entering, np.inf)
        if is_final:
            join(tours, leaving, entering, step)
        minutes += step + tours.demand[entering >> 1, 0] * (place < len(ports))
        leaving = entering ^ 1
    return minutes


@inline
def _graft(tours: Tours, desk: Desk, a: int, b: int, allowed: float, mark: int) -> None:
    """After the port a, serve all of b's round that lacks the mark, from b on and in the same order."""
    here, there, a2 = tours.task[a >> 1].label, tours.task[b >> 1].label, tours.port[a].mate
    shift, anchor = desk.shift, tours.round[there].anchor
    stay = _list(tours, anchor, mark, _YES, desk.queue)
    if desk.queue[0] != anchor:
        return
    go = _list(tours, b, mark, _NO, desk.queue[stay:])
    rest, branch, moved, change = desk.queue[1:stay], desk.queue[stay : stay + go], desk.moved[:go], 0.0
    for place in range(go):
        task = moved[place] = branch[place] >> 1
        change += membership(tours, task, here) - membership(tours, task, there)
        tours.task[task].label = here
    for column in range(1, shift.shape[1]):
        amount = 0.0
        for task in moved:
            amount += tours.demand[task, column]
        shift[0, column], shift[1, column] = amount, -amount
    shift[0, 0] = _walk(tours, desk, a, branch, a2, _NO) - tours.port[a].leg
    shift[1, 0] = _walk(tours, desk, anchor ^ 1, rest, anchor, _NO)
    shift[1, 0] += tours.demand[anchor >> 1, 0] - tours.account[there, 0].load
    new_here, new_there = burden(tours, here, shift[0]), burden(tours, there, shift[1])
    change += new_here + new_there - tours.round[here].penalty - tours.round[there].penalty
    if change + shift[0, 0] + shift[1, 0] > allowed or not keeps_ties(tours.task, moved):
        for task in moved:
            tours.task[task].label = there
        return
    _walk(tours, desk, a, branch, a2, _YES)
    _walk(tours, desk, anchor ^ 1, rest, anchor, _YES)
    settle(tours, here, go, shift[0], new_here)
    settle(tours, there, -go, shift[1], new_there)


@kernel
def graft(tours: Tours, desk: Desk, borders: Ints, rolls: Ints, allowances: Floats) -> None:
    """Try the move once for each roll, at the `borders` in turn. It follows `reroute` in the same zone."""
    for step in range(len(rolls)):
        # The marks of `reroute` count up from 0.
        dice, stamp, turn = rolls[step], -3 - 2 * step, step % len(borders)
        a, b = 2 * borders[turn, 0] + (dice >> 8 & 1), 2 * borders[turn, 1] + (dice >> 9 & 1)
        here, there = tours.task[a >> 1].label, tours.task[b >> 1].label
        if here != there and _is_fork(tours, desk, b >> 1, here, dice >> 10 & 65535, stamp):
            heat = 1 + min(tours.round[here].price, tours.round[there].price)
            _graft(tours, desk, a, b, heat * allowances[dice & 255], stamp + 1)
