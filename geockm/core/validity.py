"""The one check of whether a plan is valid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from geockm.core import contiguity, graph
from geockm.core.oversize import postmen_alone
from geockm.core.problem import NONE, TOLERANCE, Bools, Borders, Floats, Ints, Problem
from geockm.core.routing.ordering import order_rounds
from geockm.core.routing.rounds import Rounds, measure_rounds, trip_minutes


class Breach(NamedTuple):
    """A limit that a plan breaks.

    Attributes
    ----------
    kind
        ``unassigned``, ``overloaded``, ``too_long``, ``split``, ``unbalanced``, ``too_wide``,
        ``lock``, ``together``, ``roster`` or ``count``.
    label
        The territory, or NONE. For ``lock``, the one that the areas should be in.
    areas
        Positions of the areas concerned. For ``split``, those outside the largest piece.
    demand
        For ``overloaded``, the column.
    value, limit
        What was found and what is allowed: a load, minutes, a radius, or a number of pieces or postmen.
    """

    kind: str
    label: int
    areas: Ints
    demand: int = 0
    value: float = 0.0
    limit: float = 0.0


@dataclass(frozen=True)
class Verdict:
    """A plan's figures, with a row for each label in use, and its faults.

    Attributes
    ----------
    day
        The most minutes that each round may take. Those of an oversize area count the trip only once.
    rounds
        What walking the stops in their order shows; None without streets.
    border
        Metres of border between territories.
    split_stretches
        How many stretches of street have more than one postman; None without streets.
    """

    labels: Ints
    areas: Ints
    postmen: Ints
    load: Floats
    capacity: Floats
    centre: Floats
    radius: Floats
    distance: float
    border: float
    split_stretches: int | None
    day: Floats
    rounds: Rounds | None
    faults: list[Breach]

    @property
    def minutes(self) -> Floats:
        """Those of each round, for a problem that has streets."""
        return cast(Rounds, self.rounds).minutes

    @property
    def valid(self) -> bool:
        """Whether the plan keeps every limit."""
        return not self.faults


def judge(problem: Problem, labels: Ints, stop: Ints | None = None) -> Verdict:
    """Measure a plan and hold it against every limit. `labels` may skip numbers and hold NONE.

    Rounds are walked in the order of `stop`, or else of `home_stop`; areas without one are fitted in.
    """
    rounds = None
    if problem.travel is not None:
        stop = order_rounds(problem.travel, labels, problem.kept_stops(labels) if stop is None else stop)
        rounds = measure_rounds(problem.travel, labels, stop)
    return _judge(problem, labels, rounds)


def _judge(problem: Problem, labels: Ints, rounds: Rounds | None) -> Verdict:
    assigned = labels != NONE
    if not assigned.all():
        verdict = _judge(problem.only(assigned), labels[assigned], rounds)
        position = np.flatnonzero(assigned).astype(np.int32)
        faults = [fault._replace(areas=position[fault.areas]) for fault in verdict.faults]
        return replace(verdict, faults=[Breach("unassigned", NONE, _where(~assigned)), *faults])

    used, first, row, areas = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    load = graph.sums(row, problem.demand)
    centre = graph.means(row, problem.xy)
    distance = graph.lengths(problem.xy - centre[row])
    radius = np.zeros(len(used))
    np.maximum.at(radius, row, distance)
    postmen, capacity, day = np.ones(len(used), int), problem.capacities(used), problem.days(used)
    if problem.oversize_alone and problem.roster is None:
        postmen = np.where(areas == 1, postmen_alone(problem)[first], 1)
        capacity, day = capacity * postmen[:, None], day * postmen
        if problem.travel is not None:
            day -= (postmen - 1) * trip_minutes(problem.travel)[first]
    totals = float(distance.sum()), _border(problem, row), _split_stretches(problem, row)
    verdict = Verdict(used, areas, postmen, load, capacity, centre, radius, *totals, day, rounds, [])
    if len(labels):
        verdict.faults.extend(_load_faults(problem, verdict, row))
        verdict.faults.extend(_shape_faults(problem, verdict, row, distance))
        verdict.faults.extend(_tie_faults(problem, labels))
    return verdict


def _border(problem: Problem, row: Ints) -> float:
    borders = [] if problem.other_borders is None else [problem.other_borders]
    if problem.links is not None and problem.border is not None:
        borders.append(Borders(problem.links, problem.border))
    return float(sum(metres[row[pairs[:, 0]] != row[pairs[:, 1]]].sum() for pairs, metres in borders))


def _split_stretches(problem: Problem, row: Ints) -> int | None:
    return None if problem.stretch is None else len(_torn(problem.stretch, row))


def _torn(group: Ints, labels: Ints) -> Ints:
    """The groups whose areas have more than one label. NONE is no group."""
    sample = np.empty(group.max(initial=NONE) + 2, labels.dtype)
    sample[group] = labels
    return np.unique(group[(group != NONE) & (sample[group] != labels)])


def _where(mask: Bools) -> Ints:
    return np.flatnonzero(mask).astype(np.int32)


def _by_group(group: Ints, mask: Bools) -> Iterator[tuple[int, Ints]]:
    """Each group that has members in `mask`, with their positions."""
    members = _where(mask)
    members = members[np.argsort(group[members], kind="stable")]
    found, starts = np.unique(group[members], return_index=True)
    return zip(found.tolist(), np.split(members, starts[1:]), strict=False)


def _load_faults(problem: Problem, verdict: Verdict, row: Ints) -> Iterator[Breach]:
    labels, load = verdict.labels.tolist(), verdict.load
    for j, over in enumerate((load > verdict.capacity * (1 + TOLERANCE)).T):
        for t, areas in _by_group(row, over[row]):
            yield Breach("overloaded", labels[t], areas, j, load[t, j], verdict.capacity[t, j])
    if verdict.rounds is not None:
        for t, areas in _by_group(row, (verdict.minutes > verdict.day * (1 + TOLERANCE))[row]):
            yield Breach("too_long", labels[t], areas, 0, verdict.minutes[t], verdict.day[t])
    # An oversize area's load is what it is, so it neither counts in the mean nor is held to it.
    ordinary = verdict.postmen == 1
    if problem.balance is not None and ordinary.any():
        work, size = verdict.minutes if problem.is_timed else load[:, 0], problem.sizes(verdict.labels)
        fair = size * work[ordinary].sum() / size[ordinary].sum()
        low, high = fair * (1 - problem.balance), fair * (1 + problem.balance)
        light, heavy = work < low * (1 - TOLERANCE), work > high * (1 + TOLERANCE)
        for t, areas in _by_group(row, ((light | heavy) & ordinary)[row]):
            yield Breach("unbalanced", labels[t], areas, 0, work[t], (high if heavy[t] else low)[t])
    if problem.roster is not None:
        for t, areas in _by_group(row, verdict.labels[row] >= len(problem.roster)):
            yield Breach("roster", labels[t], areas)
    if problem.territories not in (None, postmen := int(verdict.postmen.sum())):
        yield Breach("count", NONE, np.empty(0, np.int32), 0, postmen, problem.territories or 0)


def _shape_faults(problem: Problem, verdict: Verdict, row: Ints, distance: Floats) -> Iterator[Breach]:
    if problem.links is not None:
        piece = contiguity.pieces(problem, row)
        for t, areas in _by_group(row, ~graph.in_main_piece(piece, row)):
            yield Breach("split", int(verdict.labels[t]), areas, 0, len(np.unique(piece[areas])) + 1, 1)
    if problem.max_radius is not None:
        for t, areas in _by_group(row, distance > problem.max_radius * (1 + TOLERANCE)):
            yield Breach("too_wide", int(verdict.labels[t]), areas, 0, verdict.radius[t], problem.max_radius)


def _tie_faults(problem: Problem, labels: Ints) -> Iterator[Breach]:
    if problem.lock is not None:
        for label, areas in _by_group(problem.lock, (problem.lock != NONE) & (problem.lock != labels)):
            yield Breach("lock", label, areas)
    if problem.together is not None:
        group = problem.together
        for _, areas in _by_group(group, np.isin(group, _torn(group, labels))):
            yield Breach("together", NONE, areas, 0, len(np.unique(labels[areas])), 1)
