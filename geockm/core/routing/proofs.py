"""What is certain about minutes: the least that some areas take, and the fewest postmen for a day."""

from dataclasses import replace

import numpy as np

from geockm.core.problem import TOLERANCE, Floats, Problem
from geockm.core.routing.forests import Forests
from geockm.core.routing.street_map import depot_metres, street_map
from geockm.core.routing.travel import Travel
from geockm.core.routing.tuning import PROOFS


def least_trip(travel: Travel) -> Floats:
    """Per area, the least travel of any round that serves it: there and back, at the higher speed."""
    return 2 * depot_metres(travel) * min(travel.pace, travel.depot_pace)


def day_shares(problem: Problem, trip: Floats) -> Floats:
    """Per area, its door time as a share of what this trip leaves of the longest day; infinite if too little.

    With the least trips, the shares of one round add up to at most 1.
    """
    left, door = problem.longest_day * (1 + TOLERANCE) - trip, problem.route.door_minutes
    return np.asarray(np.divide(door, left, out=np.full(len(door), np.inf), where=left > 0))


def without_streets(problem: Problem) -> Problem:
    """A problem in which minutes do not count, that every valid plan of this one is valid for."""
    untimed = problem.untimed()
    if np.isinf(problem.longest_day):
        return untimed
    demand = np.c_[problem.demand, day_shares(problem, least_trip(problem.route))]
    roster = problem.roster
    if roster is not None:
        roster = np.c_[roster, problem.days(np.arange(len(roster))) / problem.longest_day]
    return replace(untimed, demand=demand, capacity=np.r_[problem.capacity, 1], roster=roster)


def fewest_rounds(problem: Problem, least: int) -> int:
    """The first number from `least` on whose days may hold the doors, the walking and the trips.

    For k rounds, two bounds on the travel are tried. One is the shortest forest of k paths with their rides.
    The other has each round go to its farthest stop and back, and adds what walking costs beyond riding.
    """
    travel = problem.route
    every = np.arange(len(problem.xy) if problem.roster is None else len(problem.roster))
    days = np.cumsum(np.sort(problem.days(every))[::-1]) * (1 + 100 * TOLERANCE)
    spare = days - travel.door_minutes.sum()
    if least > len(days) or np.isinf(days[0]):
        return least
    trips = _trips(travel, problem.longest_day * (1 + TOLERANCE), len(days))
    slower = 1 - min(travel.depot_pace / travel.pace, 1) if travel.has_depot else 1
    forests, possible = Forests(travel), np.arange(len(days)) >= least - 1
    for _ in range(forests.steps):
        walking, with_rides = forests.bounds(len(days))
        possible &= np.maximum(with_rides, slower * walking + trips) <= spare
        if not possible.any():
            return len(days) + 1
        least = int(possible.argmax()) + 1
        if not forests.tighten(least, spare[least - 1] + PROOFS.overshoot * problem.longest_day):
            break
    return least


def _trips(travel: Travel, day: float, rounds: int) -> Floats:
    """For 1, 2, ... rounds, the least sum of their longest trips: the farthest doors are poured in first."""
    trip = least_trip(travel)
    order = np.argsort(-trip)
    trip, doors = trip[order], np.cumsum(travel.door_minutes[order])
    trips, poured, farthest = np.full(rounds, trip[-1]), 0.0, 0
    for number in range(rounds):
        trips[number] = trip[farthest]
        poured += max(day - trip[farthest], 0)
        if (farthest := int(np.searchsorted(doors, poured, "right"))) == len(trip):
            break
    return np.cumsum(trips)


def subset_minutes(travel: Travel) -> Floats:
    """Per bit mask of a handful of areas, the minutes of its shortest round, by Held and Karp's method."""
    areas = np.arange(len(travel.node))
    pairs = np.stack(np.meshgrid(travel.node, travel.node), axis=2).reshape(-1, 2)
    leg = street_map(travel.streets).metres(pairs).reshape(len(areas), -1) * travel.pace
    ride = depot_metres(travel) * travel.depot_pace
    holds = (np.arange(2 ** len(areas))[:, None] >> areas & 1).astype(bool)
    lowest = holds.argmax(axis=1)
    # The least travel through a set up to each of its areas. A loop may as well begin at the lowest.
    reach = np.full(holds.shape, np.inf)
    reach[1 << areas, areas] = ride
    for size in areas[1:] + 1:
        for last in areas:
            sets = np.flatnonzero(
                (holds.sum(axis=1) == size) & holds[:, last] & (travel.has_depot | (lowest != last))
            )
            reach[sets, last] = (reach[sets ^ 1 << last] + leg[last]).min(axis=1)
    travelled = (reach + (ride if travel.has_depot else leg[lowest])).min(axis=1)
    return np.asarray(np.r_[0, travelled[1:]] + holds @ travel.door_minutes)
