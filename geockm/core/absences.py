"""Sharing out absent postmen's rounds, so that the worst overtime is small.

The rounds are cut into pieces as a small plan of their own, and each piece goes to a stand-in nearby. That
plan is then repaired under a roster of the room that each has left, at an ever lower share of their limits.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
lazy from scipy.optimize import linear_sum_assignment

from geockm.core import graph
from geockm.core.must_link import find_ties
from geockm.core.problem import NONE, Floats, Ints, Problem, UnsolvedError
from geockm.core.routing.ordering import order_rounds
from geockm.core.routing.rounds import measure_rounds, share_minutes
from geockm.core.settings import Settings
from geockm.core.solver import solve


@dataclass(frozen=True)
class CoverParameters:
    """What overtime is traded against. Shares are of a postman's own limit.

    Attributes
    ----------
    pieces
        The most stand-ins for each absent round. More would spare little overtime, and disturb everybody.
    spare
        Where nobody need work overtime, just enough stand-ins are called on to leave them this share free.
    remoteness
        The share by which a stand-in counts as busier for each radius of the absent round that they are
        away from it. In a working day the minutes of the way count instead.
    detour
        Metres of street for each metre of a straight line.
    close_enough
        The search ends within this share of the least overtime that it has not ruled out.
    boldness, steps
        Each of at most so many steps aims to close this part of what is left to gain.
    """

    pieces: int = 8
    spare: float = 0.03
    remoteness: float = 0.005
    detour: float = 1.3
    close_enough: float = 0.003
    boldness: float = 0.7
    steps: int = 12


COVER = CoverParameters()


def share_out(problem: Problem, labels: Ints, stop: Ints | None, absent: Ints, settings: Settings) -> Ints:
    """The labels, with the areas of the `absent` ones given to others, of whom there must be some.

    `stop` is the order of the rounds, if there are streets. Stand-ins keep their own.
    """
    work = _Work(problem, labels, stop, absent)
    own, away = work.loads(labels), work.distances(labels[work.open])
    stand_ins = _call_on(work, own, away)
    part = _joined(work.part)
    takers = _first_cut(part, work, stand_ins, settings)
    best, least, ruled_out = takers, np.inf, 0.0
    for step in range(COVER.steps + 1):
        # What the pieces do not account for is the way to them, and their own rounds.
        loads = work.loads(work.given(takers))
        fixed = loads - graph.sums(takers, part.demand, len(loads))
        if (worst := (loads / work.limit)[stand_ins].max()) < least:
            best, least = takers, worst
        level = max(ruled_out, work.level(fixed, stand_ins))
        if least - level <= COVER.close_enough or step == COVER.steps:
            break
        aim = least - COVER.boldness * (least - level)
        try:
            takers = _repaired(part, takers, stand_ins, (aim * work.limit - fixed)[stand_ins], settings)
        except UnsolvedError:
            ruled_out = aim
    return work.given(best)


class _Work:
    """What areas and rounds amount to, with a column for each thing that is limited and a row by label."""

    def __init__(self, problem: Problem, labels: Ints, stop: Ints | None, absent: Ints) -> None:
        self.problem, self.labels, self.open = problem, labels, np.isin(labels, absent)
        self.present = np.setdiff1d(labels, [NONE, *absent])
        self.kept = None if stop is None else np.where(self.open, NONE, stop)
        every = np.arange(labels.max() + 1)
        limit = np.c_[problem.days(every), problem.capacities(every)]
        self.limited = np.isfinite(limit[self.present]).any(axis=0)
        self.has_limit = bool(self.limited.any())
        self.limited[0 if problem.is_timed else 1] |= not self.has_limit
        self.timed = bool(self.limited[0])

        minutes = np.zeros(len(labels))
        if self.timed and stop is not None:
            minutes = share_minutes(
                replace(problem.route, depot=NONE), np.where(self.open, labels, NONE), stop
            )
        demand = np.c_[minutes, problem.demand][self.open][:, self.limited]
        ground = problem.only(self.open)
        self.part = Problem(
            ground.xy,
            demand,
            np.full(demand.shape[1], np.inf),
            ground.links,
            together=ground.together,
            border=ground.border,
            gap=ground.gap,
            stretch=ground.stretch,
        )
        # Whoever has no limit of a kind is held to the highest of the others, or else to an absent round.
        limit = limit[:, self.limited]
        highest = np.where(np.isinf(limit), 0, limit).max(axis=0)
        usual = np.where(highest > 0, highest, demand.sum(axis=0) / len(absent) + (demand.sum(axis=0) == 0))
        self.limit: Floats = np.where(np.isinf(limit), usual, limit)

    def given(self, takers: Ints) -> Ints:
        """The plan in which the open areas have these labels."""
        labels = self.labels.copy()
        labels[self.open] = takers
        return labels

    def loads(self, labels: Ints) -> Floats:
        """The loads in a plan, of those who are present."""
        served = np.isin(labels, self.present)
        minutes = np.zeros(len(self.limit))
        if self.timed:
            route, walked = self.problem.route, np.where(served, labels, NONE)
            rounds = measure_rounds(route, walked, order_rounds(route, walked, self.kept))
            minutes[rounds.labels] = rounds.minutes
        demand = graph.sums(labels[served], self.problem.demand[served], len(minutes))
        return np.asarray(np.c_[minutes, demand][:, self.limited])

    def distances(self, piece: Ints) -> Floats:
        """Metres from each label's own areas to each piece of the open ones, by rising number."""
        own = np.flatnonzero(np.isin(self.labels, self.present))
        metres = np.full((len(np.unique(piece)), len(self.limit)), np.inf)
        for row, number in zip(metres, np.unique(piece), strict=True):
            tree = KDTree(self.part.xy[piece == number])
            np.minimum.at(row, self.labels[own], tree.query(self.problem.xy[own])[0])
        return metres.T

    def level(self, fixed: Floats, stand_ins: Ints) -> float:
        """The share of their limits that stand-ins would reach if the open work could be poured."""
        levels = []
        columns = zip(fixed[stand_ins].T, self.limit[stand_ins].T, self.part.demand.sum(axis=0), strict=True)
        for load, limit, total in columns:
            order = np.argsort(load / limit)
            levels.append(((total + np.cumsum(load[order])) / np.cumsum(limit[order])).min())
        return float(max(levels))


def _call_on(work: _Work, own: Floats, away: Floats) -> Ints:
    """The fewest stand-ins who do about as well as more would: for each round, the least busy nearby."""
    fixed, rounds = own.copy(), np.unique(work.labels[work.open], return_inverse=True)[1]
    if work.timed:
        way = 2 * COVER.detour * away * work.problem.route.pace
        fixed[work.present, 0] += way[work.present].min(axis=1)
        burden = way / work.limit[:, :1]
    else:
        radius = graph.lengths(work.part.xy - graph.means(rounds, work.part.xy)[rounds]).max()
        burden = COVER.remoteness * away / max(radius, away[work.present].min(), 1)
    busy = ((own / work.limit).max(axis=1)[:, None] + burden)[work.present]
    called = []
    for turn in range(min(COVER.pieces * away.shape[1], len(work.present), find_ties(work.part).max() + 1)):
        called.append(row := busy[:, turn % away.shape[1]].argmin())
        busy[row] = np.inf
    ranked = work.present[called]
    levels = np.array([work.level(fixed, ranked[:count]) for count in range(1, len(ranked) + 1)])
    enough = levels <= max(levels[-1] + COVER.close_enough, work.has_limit * (1 - COVER.spare))
    return ranked[: max(enough.argmax() + 1, min(away.shape[1], len(ranked)))]


def _joined(part: Problem) -> Problem:
    """The open areas with links across the gaps between them, since one stand-in may help in two rounds."""
    while part.links is not None and (apart := graph.components(part.links, len(part.xy)) > 0).any():
        near, far = np.flatnonzero(~apart), np.flatnonzero(apart)
        metres, nearest = KDTree(part.xy[near]).query(part.xy[far])
        part = replace(
            part,
            links=np.r_[part.links, [[near[nearest[metres.argmin()]], far[metres.argmin()]]]],
            border=None if part.border is None else np.r_[part.border, 0],
            gap=None if part.gap is None else np.r_[part.gap, metres.min()],
        )
    return part


def _first_cut(part: Problem, work: _Work, stand_ins: Ints, settings: Settings) -> Ints:
    """Each open area's stand-in, when all get an equal piece as near to them as can be."""
    piece = find_ties(part) % len(stand_ins)  # for areas under `together` that lie tangled among each other
    with suppress(UnsolvedError):
        piece = solve(replace(part, territories=len(stand_ins)), settings).labels
    piece = np.unique(piece, return_inverse=True)[1]
    taker = linear_sum_assignment(work.distances(piece)[stand_ins].T ** 2)[1]
    return np.asarray(stand_ins[taker[piece]])


def _repaired(part: Problem, takers: Ints, stand_ins: Ints, room: Floats, settings: Settings) -> Ints:
    """Each open area's stand-in, changed as little as it takes to fit the `room` of each."""
    able = (room > part.demand.min(axis=0)).all(axis=1)
    if not able.any():
        raise UnsolvedError("nobody has room", True, ("roster",))
    home = np.full(stand_ins.max() + 1, NONE, np.int32)
    home[stand_ins[able]] = np.arange(able.sum())
    roster = replace(part, capacity=room[able].max(axis=0), roster=room[able], home=home[takers])
    return np.asarray(stand_ins[able][solve(roster, settings).labels])
