"""The arrays that kernels work on, and the sums per territory that make a move cheap."""

import math
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from geockm.core.kernels.compiling import inline, kernel, routine
from geockm.core.problem import Floats, Ints

NONE = cast(int, np.int64(-1))
"""No area, or no territory. Constants are numpy's, as numba compiles a callee anew for each literal."""

EMPTY = cast(int, np.int64(0))
"""The parcel that holds nothing."""

Records: TypeAlias = Any
"""A structured array. Kernels read a row's fields as attributes, Python reads columns by name."""

AREA = np.dtype(
    [
        ("size", "f8"),  # how many input rows it stands for
        ("spacing", "f8"),  # size times the usual distance to a neighbour
        ("extent", "f8"),  # how far those rows lie from its centroid
        ("mark", "i8"),  # the last search that visited it
        ("first", "i4"),  # its neighbours are adjacent[first:last]
        ("last", "i4"),
        ("next", "i4"),  # a territory's areas form a doubly linked list
        ("previous", "i4"),
        ("home", "i4"),  # name of the territory that it pays no toll in
        ("pinned", "i4"),  # whether it never moves
    ]
)
TERRITORY = np.dtype(
    [
        ("cost", "f8"),  # distance plus tolls
        ("scale", "f8"),  # what moving one area typically costs here
        ("stray", "f8"),  # how far its areas lie beyond the radius, in radii
        ("violation", "f8"),  # stray plus loads beyond their limits; 0 when valid
        ("weight", "f8"),  # penalty per unit of violation
        ("stiffness", "f8"),  # how fast its price rises with its load
        ("burden", "f8"),  # all that prices and penalties add to the cost
        ("head", "i4"),
        ("count", "i4"),
        ("name", "i4"),  # its label in the problem
        ("slot", "i4"),  # scratch for `gather_border`
        ("seen", "i4"),
        ("queued", "i4"),  # scratch for `auction`
    ]
)
ACCOUNT = np.dtype([("load", "f8"), ("low", "f8"), ("high", "f8"), ("price", "f8")])
AXIS = np.dtype([("centre", "f8"), ("pull", "f8")])  # pull: slope of the mean distance as the centre moves
RULES = np.dtype(
    [
        ("radius", "f8"),
        ("toll", "f8"),  # cost of an input row that is away from home
        ("jump", "f8"),  # added to every violation
        ("random", "u8"),
        ("work", "i8"),  # done so far, in steps of about one exchange estimated
        ("stamp", "i8"),  # the latest `mark`
        ("connected", "i8"),  # whether territories must be in one piece
    ]
)

PARCEL = np.dtype(
    [
        ("first", "i4"),  # one or two areas that cross a border together, or NONE
        ("second", "i4"),
        ("cost", "f8"),  # estimated change
        ("stray_from", "f8"),
        ("stray_to", "f8"),
    ]
)

QUEUE, MOVED, OTHER, WAITING = range(4)
"""Rows of `Board.scratch`."""

SMALL = 12
"""Territories of up to this many areas are measured anew after each move, larger ones after each sweep."""

STRETCH = 12
"""The most areas on one side of a stretch of border."""

PARCELS = 32
"""The most parcels on one side. Those of the near side start at 0, the others here; each first is empty."""

BEST_OUT, BEST_BACK = cast(int, np.int64(PARCELS - 1)), cast(int, np.int64(2 * PARCELS - 1))
"""Where the auction keeps the two parcels of its best bid so far."""


class Board(NamedTuple):
    """Areas, territories and the plan being worked on. Demands are in units of a typical capacity."""

    area: Records  # AREA, (n,)
    xy: Floats  # (n, d)
    demand: Floats  # (n, m)
    adjacent: Ints
    label: Ints  # (n,)
    territory: Records  # TERRITORY, (k,)
    account: Records  # ACCOUNT, (k, m)
    axis: Records  # AXIS, (k, d)
    rules: Records  # RULES, (1,)
    scratch: Ints
    border: Ints  # (stretches, 2 sides, a count and STRETCH areas)
    parcel: Records  # PARCEL, (2 * PARCELS,)
    cargo: Floats  # each parcel's demands


@inline
def uniform(board: Board) -> float:
    """A random number in (0, 1), from a 64-bit linear congruential generator."""
    rules = board.rules[0]
    rules.random = rules.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (float(np.int64(rules.random >> np.uint64(12))) + 0.5) * 2.0**-52


@inline
def new_stamp(board: Board) -> int:
    """A mark that no area bears yet."""
    board.rules[0].stamp += 1
    return int(board.rules[0].stamp)


@inline
def enlist(board: Board, a: int, t: int) -> None:
    """Put area `a` on the list of territory `t`."""
    area, territory = board.area[a], board.territory[t]
    area.previous, area.next = NONE, territory.head
    if territory.head != NONE:
        board.area[territory.head].previous = a
    territory.head = a
    territory.count += 1
    board.label[a] = t


@inline
def delist(board: Board, a: int) -> None:
    """Take area `a` off its territory's list."""
    area, territory = board.area[a], board.territory[board.label[a]]
    if area.previous == NONE:
        territory.head = area.next
    else:
        board.area[area.previous].next = area.next
    if area.next != NONE:
        board.area[area.next].previous = area.previous
    territory.count -= 1


@inline
def cost_in(board: Board, a: int, t: int) -> tuple[float, float]:
    """The cost, to first order in the centre's shift, and the stray that area `a` brings to `t`."""
    area, rules = board.area[a], board.rules[0]
    square = lean = 0.0
    for j in range(board.xy.shape[1]):
        offset = board.xy[a, j] - board.axis[t, j].centre
        square += offset * offset
        lean += offset * board.axis[t, j].pull
    distance = math.sqrt(square)
    toll = rules.toll if area.home != board.territory[t].name else 0.0
    beyond = distance + area.extent - rules.radius
    return area.size * (distance + lean + toll), beyond / rules.radius if beyond > 0 else 0.0


@inline
def strain(board: Board, t: int, leaving: int, joining: int, stray: float) -> tuple[float, float]:
    """The burden and violation of `t` if one parcel left and one joined.

    The burden is an augmented Lagrangian, which lets load flow towards low prices, plus an exact
    penalty, which holds it at the limit.
    """
    territory = board.territory[t]
    violation, squares = stray, 0.0
    for j in range(board.demand.shape[1]):
        account = board.account[t, j]
        load = account.load - board.cargo[leaving, j] + board.cargo[joining, j]
        over, under = load - account.high, account.low - load
        violation += max(over, under, 0.0)
        price = max(
            account.price + territory.stiffness * over, territory.stiffness * under - account.price, 0.0
        )
        squares += price * price
    violation += board.rules[0].jump if violation > 0 else 0.0
    return squares / (2 * territory.stiffness) + territory.weight * violation, violation


@inline
def reckon(board: Board, t: int) -> None:
    """Bring the burden and violation of `t` up to date with its loads."""
    territory = board.territory[t]
    territory.burden, territory.violation = strain(board, t, EMPTY, EMPTY, territory.stray)


@routine
def measure(board: Board, t: int) -> None:
    """Work out the centre, loads and cost of `t` from its areas."""
    territory, rules = board.territory[t], board.rules[0]
    dimensions, demands = board.xy.shape[1], board.demand.shape[1]
    for j in range(dimensions):
        board.axis[t, j].centre = board.axis[t, j].pull = 0.0
    for j in range(demands):
        board.account[t, j].load = 0.0
    rules.work += territory.count + 3
    mass = spacing = away = cost = stray = 0.0
    a = territory.head
    while a != NONE:
        area = board.area[a]
        mass += area.size
        spacing += area.spacing
        away += area.size * (area.home != territory.name)
        for j in range(dimensions):
            board.axis[t, j].centre += area.size * board.xy[a, j]
        for j in range(demands):
            board.account[t, j].load += board.demand[a, j]
        a = area.next
    for j in range(dimensions):
        board.axis[t, j].centre /= mass
    a = territory.head
    while a != NONE:
        area = board.area[a]
        square = 0.0
        for j in range(dimensions):
            square += (board.xy[a, j] - board.axis[t, j].centre) ** 2
        distance = math.sqrt(square)
        cost += area.size * distance
        stray += max(distance + area.extent - rules.radius, 0.0)
        share = area.size / (mass * distance + 1e-12)
        for j in range(dimensions):
            board.axis[t, j].pull += share * (board.axis[t, j].centre - board.xy[a, j])
        a = area.next
    territory.cost = cost + rules.toll * away
    territory.scale = ((cost + spacing) / math.sqrt(territory.count) + rules.toll * mass) / territory.count
    territory.stray = stray / rules.radius
    reckon(board, t)


@kernel
def tally(board: Board) -> None:
    """List and measure every territory from the labels."""
    for t in range(len(board.territory)):
        territory = board.territory[t]
        territory.head, territory.count, territory.slot = NONE, 0, NONE
    for a in range(len(board.label) - 1, -1, -1):
        enlist(board, a, board.label[a])
    for t in range(len(board.territory)):
        measure(board, t)
