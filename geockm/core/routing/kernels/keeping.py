"""What no move may break: a stored order, a tie, and a territory's being in one piece."""

from geockm.core.kernels.compiling import inline, routine
from geockm.core.problem import Ints
from geockm.core.routing.kernels.paths import NONE, Records
from geockm.core.routing.kernels.tours import Tours


@inline
def keeps_order(tours: Tours, label: int) -> bool:
    """Whether the tasks of a round that are at home follow their stored order."""
    anchor = tours.round[label].anchor
    entering, latest = anchor, NONE
    while True:
        for p in (entering, entering ^ 1):
            if tours.port[p].turn != NONE and tours.task[p >> 1].home == label:
                if tours.port[p].turn < latest:
                    return False
                latest = tours.port[p].turn
        entering = tours.port[entering ^ 1].mate
        if entering == anchor:
            return True


@inline
def keeps_ties(tasks: Records, moved: Ints) -> bool:
    """Whether no task that has moved is locked, or has left the next in its ring behind."""
    for task in moved:
        if tasks[task].tied == NONE or tasks[tasks[task].tied].label != tasks[task].label:
            return False
    return True


@inline
def _want(tasks: Records, queue: Ints, task: int, label: int, stamp: int) -> int:
    """Mark a task of the territory as one to be found, and to search from; return 1 if it is a new one."""
    if tasks[task].label != label or tasks[task].size == 0:
        return 0
    is_new = tasks[task].mark != stamp
    tasks[task].mark, queue[0] = stamp, task
    return int(is_new)


@routine
def in_one_piece(
    tasks: Records, adjacent: Ints, queue: Ints, moved: Ints, label: int, kept: int, stamp: int
) -> bool:
    """Whether a territory is still in one piece, given that it was before these tasks came or went.

    It is if a search from the task `kept` finds all that came and all that touch one that went. If it is
    not, the piece that holds `kept` is left with the mark `stamp` + 1.
    """
    wanted = 0
    for task in moved:
        wanted += _want(tasks, queue, task, label, stamp)
        if tasks[task].label != label:
            for way in range(tasks[task].first, tasks[task].last):
                wanted += _want(tasks, queue, adjacent[way], label, stamp)
    wanted += _want(tasks, queue, kept, label, stamp)
    tasks[queue[0]].mark, wanted, count, done = stamp + 1, wanted - 1, 1, 0
    while wanted > 0 and done < count:
        own = tasks[queue[done]]
        done += 1
        for way in range(own.first, own.last):
            other = tasks[adjacent[way]]
            if other.label == label and other.mark != stamp + 1:
                wanted -= other.mark == stamp
                other.mark, queue[count] = stamp + 1, adjacent[way]
                count += 1
    return wanted == 0
