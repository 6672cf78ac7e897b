"""Rounds as the search holds them, and what it costs to join two of their tasks.

A task is a few stops that follow each other on a street. Task t is entered by one of its ports, 2t and
2t + 1, and left by the other. Each port has a mate, to which a leg leads, so a round is a cycle that can
be read either way, and a move only gives a few ports other mates. With a depot, every round has one more
task, which stands for it. All costs are minutes.
"""

import math
from typing import NamedTuple

import numpy as np

from geockm.core.kernels.compiling import inline, kernel, routine
from geockm.core.problem import Floats, Ints
from geockm.core.routing.kernels.paths import NONE, Chains, Frontier, Records, record, shortest

PORT = record(
    x="f8",
    y="f8",
    leg="f8",  # to its mate
    ride="f8",  # to the depot
    mate="i8",
    rank="i4",  # its place in the round, from 0 at the anchor; a task is entered at an even one
    post="i8",  # NONE at the depot
    turn="i4",  # its place in the stored order of its home, or NONE
)
TASK = record(
    x="f8",
    y="f8",
    size="f8",  # how many areas it has
    extent="f8",  # how far they lie from x, y
    mark="i8",  # the last search that visited it
    label="i8",
    home="i4",  # the round in which it pays no penalty for a move
    tied="i4",  # the next in a ring of tasks that must share a round; NONE if it may never leave its own
    first="i4",  # its neighbours are adjacent[first:last]
    last="i4",
    first_bond="i4",  # and its bonds are bond[first_bond:last_bond]
    last_bond="i4",
)
ROUND = record(
    x="f8",  # its centre
    y="f8",
    stray="f8",  # penalty per metre that a task lies beyond the radius
    penalty="f8",  # for its loads
    price="f8",  # of a minute of its day, beyond the minute itself; the temperature rises to match
    anchor="i8",  # the port with rank 0, whose task stays in the round
    ports="i4",
    zone="i4",  # moves are made within a zone, so that threads can each have one
)
ACCOUNT = record(
    load="f8",
    light="f8",  # between these a load counts as even
    heavy="f8",
    low="f8",  # it is held between these, for the sake of its limits
    high="f8",
    floor="f8",  # the limits themselves
    ceiling="f8",
    weight="f8",  # penalty per minute outside that
)
RULES = record(
    pace="f8",  # minutes per metre
    pull="f8",  # cost of a metre between an area and its centre
    away="f8",  # cost of an area that is not at home
    radius="f8",
    stiffness="f8",  # curvature of the penalties on loads
    wish="f8",  # the most that a minute of evenness is worth
    jump="f8",  # added to every breach of a limit
    slack="f8",  # the most that a move is expected to gain other than by its legs and its loads
    connected="i4",  # whether territories must be in one piece
    ordered="i4",  # whether a stored order must be kept
    trading="i4",  # whether tasks may change rounds
)
BOND = record(other="i4", minutes="f4")
"""What it is worth that a task shares its round with another."""

MEMO = record(other="i4", metres="f4")

WAYS = 4
"""A leg may be remembered in any of so many places."""


class Tours(NamedTuple):
    """The state of a search. Column 0 of the loads is minutes, and the demands are scaled to match."""

    port: Records
    task: Records
    round: Records
    account: Records  # (rounds, loads)
    demand: Floats  # (tasks, loads)
    near: Ints  # (ports, a power of two): ports nearby, the nearest first
    near_leg: Floats
    adjacent: Ints
    bond: Records
    memo: Records  # (ports, a power of two): legs to higher ports that have been searched
    rules: Records  # (1,)
    chains: Chains


class Desk(NamedTuple):
    """The scratch space of one thread."""

    frontier: Frontier
    queue: Ints
    moved: Ints
    shift: Floats  # (2, loads)


@routine
def _search(
    memo: Records, place: int, port: Records, chains: Chains, frontier: Frontier, p: int, q: int
) -> None:
    """Find a leg and remember it at `place`, in place of the oldest there."""
    for older in range(place + WAYS - 1, place, -1):
        memo[p, older] = memo[p, older - 1]
    memo[p, place].other = q
    memo[p, place].metres = shortest(chains, frontier, port[p].post, port[q].post)


@inline
def leg(tours: Tours, desk: Desk, p: int, q: int, most: float) -> float:
    """The minutes from one port to another, or infinity if the straight line takes more than `most`."""
    p, q = min(p, q), max(p, q)
    one, other, pace = tours.port[p], tours.port[q], tours.rules[0].pace
    if other.post == NONE:
        return float(one.ride)
    if most < 0 or ((one.x - other.x) ** 2 + (one.y - other.y) ** 2) * pace**2 > most**2:
        return np.inf
    memo = tours.memo
    place = (q * 2654435761 >> 16) & (memo.shape[1] - WAYS)
    for way in range(place, place + WAYS):
        if memo[p, way].other == q:
            return float(pace * memo[p, way].metres)
    _search(memo, place, tours.port, tours.chains, desk.frontier, p, q)
    return float(pace * memo[p, place].metres)


@inline
def join(tours: Tours, p: int, q: int, minutes: float) -> None:
    """Make two ports mates."""
    tours.port[p].mate, tours.port[q].mate = q, p
    tours.port[p].leg = tours.port[q].leg = minutes


@inline
def renumber(tours: Tours, leaving: int, last: int) -> None:
    """Set the ranks from the port `leaving` onwards, up to the rank `last`."""
    port = tours.port
    for rank in range(port[leaving].rank + 1, last, 2):
        entering = port[leaving].mate
        leaving = entering ^ 1
        port[entering].rank, port[leaving].rank = rank, rank + 1


@inline
def penalty(rules: Records, account: Records, load: float, low_too: bool) -> float:
    """What a load costs that is e beyond even, h beyond where it is held, and b beyond its limits.

    With s = min(stiffness * e, wish), so that evenness gives way where it is dear, that is
    s * (e - s / stiffness / 2) + stiffness * h**2 / 2 + weight * (b + jump, if b > 0)
    """
    uneven, held, breach = load - account.heavy, load - account.high, load - account.ceiling
    if low_too:
        uneven, held = max(uneven, account.light - load), max(held, account.low - load)
        breach = max(breach, account.floor - load)
    uneven, held = max(uneven, 0.0), max(held, 0.0)
    slope = min(rules.stiffness * uneven, rules.wish)
    cost: float = slope * (uneven - slope / rules.stiffness / 2) + rules.stiffness * held**2 / 2
    if breach > 0:
        cost += account.weight * (breach + rules.jump)
    return cost


@inline
def burden(tours: Tours, label: int, shift: Floats) -> float:
    """The penalty of a round whose loads change by `shift`."""
    total = 0.0
    for column in range(len(shift)):
        account = tours.account[label, column]
        total += penalty(tours.rules[0], account, account.load + shift[column], True)
    return total


@inline
def settle(tours: Tours, label: int, more: int, shift: Floats, new_penalty: float) -> None:
    """Bring a round's figures up to date after a trade that left it with so many `more` tasks."""
    tour = tours.round[label]
    tour.penalty = new_penalty
    tour.ports += 2 * more
    renumber(tours, tour.anchor ^ 1, tour.ports)
    for column in range(len(shift)):
        tours.account[label, column].load += shift[column]


@inline
def membership(tours: Tours, task: int, label: int) -> float:
    """What it costs that a task is in a round, whatever its place there.

    size * (pull * distance to the centre + away, if not at home) + stray * metres beyond the radius,
    less its bonds with the tasks of this round.
    """
    own, tour, rules = tours.task[task], tours.round[label], tours.rules[0]
    distance = math.sqrt((own.x - tour.x) ** 2 + (own.y - tour.y) ** 2)
    cost: float = own.size * (rules.pull * distance + rules.away * (own.home != label))
    cost += tour.stray * max(distance + own.extent - rules.radius, 0.0)
    for way in range(own.first_bond, own.last_bond):
        cost -= tours.bond[way].minutes * (tours.task[tours.bond[way].other].label == label)
    return float(cost)


@kernel
def measure(tours: Tours) -> None:
    """Set every round's ranks, loads and centre from its anchor and the mates."""
    port = tours.port
    for label in range(len(tours.round)):
        tour, accounts = tours.round[label], tours.account[label]
        for column in range(len(accounts)):
            accounts[column].load = 0.0
        entering, rank, size, x, y = tour.anchor, 0, 0.0, 0.0, 0.0
        while rank == 0 or entering != tour.anchor:
            task = tours.task[entering >> 1]
            port[entering].rank, port[entering ^ 1].rank = rank, rank + 1
            size, x, y = size + task.size, x + task.size * task.x, y + task.size * task.y
            for column in range(len(accounts)):
                accounts[column].load += tours.demand[entering >> 1, column]
            accounts[0].load += port[entering ^ 1].leg
            entering, rank = port[entering ^ 1].mate, rank + 2
        tour.ports, tour.x, tour.y = rank, x / size, y / size


@inline
def _beeline(tours: Tours, p: int, q: int) -> float:
    one, other = tours.port[p], tours.port[q]
    if one.post == NONE or other.post == NONE:
        return float(one.ride + other.ride)
    return float(tours.rules[0].pace * math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2))


@kernel
def thread(tours: Tours, desk: Desk, waiting: Ints) -> None:
    """Measure the legs between the mates, then put each waiting task where it lengthens its round least."""
    port = tours.port
    for p in range(len(port)):
        if port[p].mate > p:
            join(tours, p, port[p].mate, leg(tours, desk, p, port[p].mate, np.inf))
    for task in waiting:
        p, q = 2 * task, 2 * task + 1
        # Beginning at the place that is best by straight lines spares searching the way to most others.
        best = _cheapest_place(tours, desk, p, tours.round[tours.task[task].label].anchor, False)
        best = _cheapest_place(tours, desk, p, best, True)
        for one, other in ((q, port[best].mate), (best, p)):
            join(tours, one, other, leg(tours, desk, one, other, np.inf))


@routine
def _cheapest_place(tours: Tours, desk: Desk, p: int, begin: int, exactly: bool) -> int:
    """The port, in the round of `begin`, that best becomes the mate of p when p's task is put in."""
    best, least, entering = begin, np.inf, begin
    while True:
        for a in (entering, entering ^ 1):
            b, saved = tours.port[a].mate, tours.port[a].leg
            cost = _beeline(tours, a, p) + _beeline(tours, p ^ 1, b) - saved
            if exactly and cost < least:
                cost = leg(tours, desk, a, p, np.inf) + leg(tours, desk, p ^ 1, b, np.inf) - saved
            if cost < least:
                best, least = a, cost
        entering = tours.port[entering ^ 1].mate
        if entering == begin:
            return best
