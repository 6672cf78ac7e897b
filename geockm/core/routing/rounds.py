"""Walking rounds in a given order: their metres, their minutes and their paths."""

from typing import NamedTuple

import numpy as np

from geockm.core.problem import NONE, Bools, Floats, Ints
from geockm.core.routing.street_map import Ways, depot_metres, street_map
from geockm.core.routing.travel import Travel


class Rounds(NamedTuple):
    """The figures of a plan's rounds, with a row for each label in use.

    Attributes
    ----------
    walk_m, depot_m
        Metres from stop to stop, and to and from the depot.
    gap_m, gap_minutes
        How much of both is no street but a gap between separate networks, and how long that takes.
    stop, arrival
        Per area, its place in its round from 1 or NONE, and the minutes from setting out until it is reached.
    """

    labels: Ints
    walk_m: Floats
    depot_m: Floats
    gap_m: Floats
    gap_minutes: Floats
    minutes: Floats
    stop: Ints
    arrival: Floats


class Routed(NamedTuple):
    """A plan with its order: per area, its label and its stop."""

    labels: Ints
    stop: Ints


class _Legs(NamedTuple):
    """All rounds, leg by leg. A leg leads to an area, or at the end of its round to NONE."""

    labels: Ints
    row: Ints
    area: Ints
    is_ridden: Bools
    ways: Ways


def in_order(labels: Ints, stop: Ints) -> Ints:
    """The areas that have a territory, round by round as they are served."""
    served = np.flatnonzero(labels != NONE)
    return served[np.lexsort((stop[served], labels[served]))]


def numbered(labels: Ints, areas: Ints) -> Ints:
    """Per area its stop, from 1, when `areas` lists them round by round."""
    place, stop = np.arange(len(areas)), np.full(len(labels), NONE, np.int32)
    begins = np.diff(labels[areas], prepend=NONE) != 0
    stop[areas] = place - np.maximum.accumulate(place * begins) + 1
    return stop


def closed_up(labels: Ints, stop: Ints) -> Ints:
    """The same order, numbered from 1 without holes. Areas without a stop get none."""
    return numbered(labels, in_order(np.where(stop == NONE, NONE, labels), stop))


def _legs(travel: Travel, labels: Ints, areas: Ints) -> _Legs:
    used, first, count = np.unique(labels[areas], return_index=True, return_counts=True)
    base = np.full(len(used), travel.depot) if travel.has_depot else travel.node[areas[first]]
    nodes, after = travel.node[areas], first + count
    legs = np.c_[np.insert(nodes, first, base), np.insert(nodes, after, base)]
    area = np.insert(areas, after, NONE)
    is_ridden = ((area == NONE) | np.roll(area == NONE, 1)) & travel.has_depot
    row = np.arange(len(used)).repeat(count + 1)
    return _Legs(used, row, area, is_ridden, street_map(travel.streets).ways(legs))


def measure_rounds(travel: Travel, labels: Ints, stop: Ints) -> Rounds:
    """Walk each territory's areas by rising `stop`, on the shortest way from each to the next.

    minutes = door seconds / 60 + walk_m at `speed` + depot_m at `depot_speed`
    """
    areas, streets = in_order(labels, stop), street_map(travel.streets)
    legs = _legs(travel, labels, areas)
    metres, gaps = legs.ways.total(streets.chains.post["at"]), legs.ways.total(streets.gap_m)
    pace = np.where(legs.is_ridden, travel.depot_pace, travel.pace)
    door = np.where(legs.area == NONE, 0, travel.door_minutes[legs.area])
    minutes = metres * pace + door
    per_leg = metres * ~legs.is_ridden, metres * legs.is_ridden, gaps, gaps * pace, minutes
    walk_m, depot_m, gap_m, gap_minutes, total = (
        np.bincount(legs.row, each).astype(float) for each in per_leg
    )
    arrival = np.full(len(labels), np.nan)
    since_first = np.cumsum(minutes) - door - (np.cumsum(total) - total)[legs.row]
    arrival[areas] = since_first[legs.area != NONE].clip(0)
    return Rounds(legs.labels, walk_m, depot_m, gap_m, gap_minutes, total, numbered(labels, areas), arrival)


def trace_rounds(travel: Travel, labels: Ints, stop: Ints) -> list[Ints]:
    """For each label in use, the nodes that its round passes, from the depot or first stop and back."""
    legs = _legs(travel, labels, in_order(labels, stop))
    node, leg = street_map(travel.streets).passed(legs.ways)
    row = legs.row[leg]
    moved = (np.diff(node, prepend=NONE) != 0) | (np.diff(row, prepend=NONE) != 0)
    return np.split(node[moved], np.searchsorted(row[moved], np.arange(len(legs.labels))))[1:]


def served_in_passing(travel: Travel, labels: Ints, stop: Ints, kept: Ints) -> Ints:
    """The stops if nobody walks past a door to come back to it later, which lengthens no round.

    A street that is walked twice could be served on either pass, or partly on each, at the same cost.
    Rounds in which some area has a `kept` stop stay as they are.
    """
    areas = in_order(labels, stop)
    legs = _legs(travel, labels, areas)
    node, leg = street_map(travel.streets).passed(legs.ways)
    nodes, row = len(travel.streets.xy), legs.labels.searchsorted(labels[areas])
    places, first = np.unique((legs.row[leg] * nodes + node)[~legs.is_ridden[leg]], return_index=True)
    when = np.append(first, 0)[places.searchsorted(row * nodes + travel.node[areas])]
    if travel.has_depot:
        last = travel.node[areas[np.cumsum(np.bincount(row)) - 1]]
        when[travel.node[areas] == last[row]] = len(node)
    when[np.isin(labels[areas], labels[kept != NONE])] = 0
    return numbered(labels, areas[np.lexsort((when, row))])


def trip_minutes(travel: Travel) -> Floats:
    """Per area, the minutes from the depot and back."""
    return 2 * depot_metres(travel) * travel.depot_pace


def minutes_alone(travel: Travel) -> Floats:
    """Per area, the minutes of a round that serves nothing else."""
    return travel.door_minutes + trip_minutes(travel)


def share_minutes(travel: Travel, labels: Ints, stop: Ints) -> Floats:
    """Per area, its share of its round's minutes: in proportion to its door and half of its two legs."""
    rounds, areas = measure_rounds(travel, labels, stop), in_order(labels, stop)
    row, own = rounds.labels.searchsorted(labels[areas]), travel.door_minutes[areas]
    leg = (np.diff(rounds.arrival[areas]) - own[:-1]).clip(0) * (np.diff(row) == 0)
    own += np.convolve(np.r_[leg, 0], [0.5, 0.5])[:-1] + 1e-9
    minutes = np.zeros(len(labels))
    minutes[areas] = own * (rounds.minutes / np.bincount(row, own))[row]
    return minutes
