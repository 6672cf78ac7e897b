"""The arrays that kernels work on."""

from typing import Any, NamedTuple

import numpy as np

from geockm.core.kernels.compiling import inline
from geockm.core.problem import NONE, Floats, Ints

EMPTY = 0
"""The bundle that holds nothing."""

type Records = Any
"""A structured array. Kernels read a row's fields as attributes, Python reads columns by name."""


def record(fields: list[tuple[str, str]]) -> np.dtype[Any]:
    """A dtype whose rows have attributes without the compiler too."""
    return np.dtype((np.record, fields))


AREA = record(
    [
        ("mass", "f8"),  # how many input rows it stands for
        ("spacing", "f8"),  # mass times the usual distance to a neighbour
        ("extent", "f8"),  # how far those rows lie from its centroid
        ("mark", "i8"),  # the last search that visited it
        ("first", "i4"),  # its neighbours are adjacent[first:last]
        ("last", "i4"),
        ("next", "i4"),  # a territory's areas form a doubly linked list
        ("previous", "i4"),
        ("home", "i4"),  # name of the territory that it pays no move penalty in
        ("pinned", "i2"),  # whether it never moves
        ("seat", "i2"),  # on the segment of border that it was last packed on
    ]
)
TERRITORY = record(
    [
        ("cost", "f8"),  # distance, move penalties and `border`
        ("border", "f8"),  # its half of what its links cost
        ("scale", "f8"),  # what moving one area typically costs here
        ("overreach", "f8"),  # how far its areas lie beyond the radius, in radii
        ("violation", "f8"),  # overreach plus loads beyond their limits; 0 when valid
        ("unit", "f8"),  # what moving a whole unit of demand would cost, at that scale
        ("weight", "f8"),  # penalty per unit of violation
        ("stiffness", "f8"),  # how fast its price rises with its load
        ("penalty", "f8"),  # all that prices and penalties add to the cost
        ("head", "i4"),
        ("count", "i4"),
        ("name", "i4"),  # its label in the problem
        ("slot", "i4"),  # scratch for `gather_border`
        ("seen", "i4"),
        ("queued", "i4"),  # scratch for `auction`
    ]
)
ACCOUNT = record([("load", "f8"), ("low", "f8"), ("high", "f8"), ("price", "f8")])
AXIS = record([("centre", "f8"), ("pull", "f8")])  # pull: slope of the mean distance as the centre moves
RULES = record(
    [
        ("radius", "f8"),
        ("move_penalty", "f8"),  # cost of an input row that is away from home
        ("border_heat", "f8"),  # what a move typically costs in border, over border / sqrt(count)
        ("light", "f8"),  # prices push a lighter area as if it had this first demand
        ("jump", "f8"),  # added to every violation
        ("random", "u8"),
        ("work", "i8"),  # done so far, in steps of about one exchange estimated
        ("stamp", "i8"),  # the latest `mark`
        ("replan", "i8"),  # whether areas have homes
        ("keeps", "i8"),  # and whether keeping them comes before any shape
        ("equal", "i8"),  # whether all areas have the same demands
        ("connected", "i8"),  # whether territories must be in one piece
    ]
)

SEGMENT = record([("other", "i8"), ("near", "i4"), ("far", "i4")])  # the territory beyond; seats in use
BUNDLE = record(
    [
        ("cost", "f8"),  # estimated change
        ("reduced", "f8"),  # that plus what the two territories' prices ask for its demands
        ("nudge", "f8"),  # the part of that which only `light` adds
        ("overreach_from", "f8"),
        ("overreach_to", "f8"),
        ("seats", "i8"),  # bit mask of the areas that cross a border together
        ("touched", "i8"),  # and of all seats that they have links to, with maybe some more
        ("areas", "i4"),  # how many they are
        ("last", "i4"),  # the single bundle of the last of them
        ("seat", "i8"),  # of a single area
    ]
)

QUEUE, MOVED, WAITING = range(3)
"""Rows of `SearchState.scratch`."""

SMALL = 12
"""Territories of up to this many areas are measured anew after each move, larger ones after each sweep."""

SEATS = 12
"""The most areas on one side of a segment of border. Seats of the near side start at 0, the others here."""

BUNDLES = 64
"""The most bundles on one side. Those of the near side start at 0, the others here; each first is empty."""


class SearchState(NamedTuple):
    """Areas, territories and the plan being worked on. Demands are in units of a typical capacity."""

    area: Records  # AREA, (n,)
    xy: Floats  # (n, d)
    demand: Floats  # (n, m)
    adjacent: Ints
    cut_cost: Floats  # beside `adjacent`; a link with a negative one costs that much while it is not cut
    label: Ints  # (n,)
    territory: Records  # TERRITORY, (k,)
    account: Records  # ACCOUNT, (k, m)
    axis: Records  # AXIS, (k, d)
    rules: Records  # RULES, (1,)
    scratch: Ints
    segment: Records  # SEGMENT
    seated: Ints  # (segments, 2 * SEATS)
    bundle: Records  # BUNDLE, (2 * BUNDLES,)
    bundle_demand: Floats  # each bundle's demands, and last the difference in prices across its segment


@inline
def uniform(state: SearchState) -> float:
    """A random number in (0, 1), from Marsaglia's xorshift generator."""
    rules = state.rules[0]
    rules.random ^= rules.random << np.uint64(13)
    rules.random ^= rules.random >> np.uint64(7)
    rules.random ^= rules.random << np.uint64(17)
    return (float(np.int64(rules.random >> np.uint64(12))) + 0.5) * 2.0**-52


@inline
def new_stamp(state: SearchState) -> int:
    """A mark that no area bears yet."""
    state.rules[0].stamp += 1
    return int(state.rules[0].stamp)


@inline
def list_area(state: SearchState, a: int, t: int) -> None:
    """Put area `a` on the list of territory `t`."""
    area, territory = state.area[a], state.territory[t]
    area.previous, area.next = NONE, territory.head
    if territory.head != NONE:
        state.area[territory.head].previous = a
    territory.head = a
    territory.count += 1
    state.label[a] = t


@inline
def unlist_area(state: SearchState, a: int) -> None:
    """Take area `a` off its territory's list."""
    area, territory = state.area[a], state.territory[state.label[a]]
    if area.previous == NONE:
        territory.head = area.next
    else:
        state.area[area.previous].next = area.next
    if area.next != NONE:
        state.area[area.next].previous = area.previous
    territory.count -= 1
