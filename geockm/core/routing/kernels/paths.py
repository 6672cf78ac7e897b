"""Shortest ways along the streets, searched from junction to junction and only as far as needed."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from geockm.core.kernels.compiling import inline, kernel, routine
from geockm.core.problem import Bools, Floats, Ints

NONE = cast(int, np.int64(-1))
"""Constants are numpy's, as numba compiles a callee anew for each literal."""

type Records = Any
"""A structured array. Kernels read a row's fields as attributes, Python reads columns by name."""


def record(**fields: str) -> np.dtype[Any]:
    """The type of a row whose fields are attributes, with or without compilation."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


POST = record(x="f8", y="f8", at="f8", chain="i8")
"""A node as a place on one chain, `at` so many metres from its beginning. A junction is on several."""

CHAIN = record(first="i4", last="i4", tail="i4", head="i4", metres="f8")
"""The street from the junction `tail` to `head`, over the posts from `first` to `last`."""

JUNCTION = record(x="f8", y="f8", first="i4", last="i4")
"""Its arcs are arc[first:last]."""

ARC = record(origin="i4", to="i4", begin="i8", end="i8", metres="f8")
"""A chain in one direction: between two junctions, and so from the post `begin` to the post `end`."""

VISIT = record(metres="f8", reached="i8", settled="i8", via="i4", entry="i4")
"""A junction in the search numbered `reached`: its metres, and its last arc or else the post that it is."""

WAITING = record(key="f8", junction="i8")
TALLY = record(search="i8", goal="i8", waiting="i8", latest="i8", exit="i4", junction="i4")
"""A search, its heap's size, the junction last settled, and the post and junction that led to its goal."""


class Chains(NamedTuple):
    """The streets, with the nodes between two junctions drawn together."""

    post: Records
    chain: Records
    junction: Records
    arc: Records


class Frontier(NamedTuple):
    """The scratch space of one thread's searches."""

    visit: Records
    heap: Records
    tally: Records


@kernel
def follow_chains(start: Ints, other: Ints, edge: Ints, is_junction: Bools, node: Ints, arrived: Ints) -> int:
    """List each chain's nodes, with the edge that leads to each or NONE; return how many that makes.

    The edges at node v are edge[start[v]:start[v + 1]], and lead to `other`. They are used up.
    """
    posts = 0
    for junction in range(len(is_junction)):
        for leaving in range(start[junction], start[junction + 1]):
            if not is_junction[junction] or edge[leaving] == NONE:
                continue
            node[posts], arrived[posts] = junction, NONE
            posts += 1
            way = leaving
            while True:
                here = other[way]
                node[posts], arrived[posts] = here, edge[way]
                posts += 1
                back = start[here]
                while edge[back] != edge[way]:
                    back += 1
                edge[back] = NONE
                if is_junction[here]:
                    break
                way = 2 * start[here] + 1 - back
    return posts


@inline
def _offer(chains: Chains, frontier: Frontier, junction: int, metres: float, via: int, entry: int) -> None:
    """Note a way to a junction, unless one as short is known. Its key adds the straight way to the goal."""
    visit, tally, heap = frontier.visit[junction], frontier.tally[0], frontier.heap
    if visit.reached == tally.search and (visit.metres <= metres or visit.settled == tally.search):
        return
    visit.metres, visit.reached, visit.via, visit.entry = metres, tally.search, via, entry
    key, hole, there = metres, tally.waiting, chains.junction[junction]
    if tally.goal != NONE:
        key += math.sqrt(
            (there.x - chains.post[tally.goal].x) ** 2 + (there.y - chains.post[tally.goal].y) ** 2
        )
    tally.waiting += 1
    while hole > 0 and heap[(hole - 1) >> 1].key > key:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole].key, heap[hole].junction = key, junction


@inline
def _settle(frontier: Frontier, bound: float) -> bool:
    """Make the unsettled junction with the least key the `latest`, if any key is below `bound`."""
    tally, heap = frontier.tally[0], frontier.heap
    while tally.waiting > 0 and heap[0].key < bound:
        junction = heap[0].junction
        tally.waiting -= 1
        hole, child = 0, 1
        while child < tally.waiting:
            child += heap[child + 1].key < heap[child].key
            if heap[child].key >= heap[tally.waiting].key:
                break
            heap[hole] = heap[child]
            hole, child = child, 2 * child + 1
        heap[hole] = heap[tally.waiting]
        if frontier.visit[junction].settled != tally.search:
            frontier.visit[junction].settled = tally.search
            tally.latest = junction
            return True
    return False


@routine
def _set_out(chains: Chains, frontier: Frontier, origin: int, goal: int) -> None:
    """Begin a search from a post towards another or NONE, by walking to both ends of its chain."""
    frontier.tally[0].search += 1
    frontier.tally[0].waiting, frontier.tally[0].goal = 0, goal
    post = chains.post[origin]
    chain = chains.chain[post.chain]
    for junction, metres, entry in (
        (chain.tail, post.at, chain.first),
        (chain.head, chain.metres - post.at, chain.last),
    ):
        _offer(chains, frontier, junction, metres, NONE, entry)


@routine
def shortest(chains: Chains, frontier: Frontier, origin: int, goal: int) -> float:
    """Metres of street between two posts, by A*."""
    start, post, tally = chains.post[origin], chains.post[goal], frontier.tally[0]
    chain = chains.chain[post.chain]
    best: float = abs(post.at - start.at) if post.chain == start.chain else np.inf
    tally.junction = NONE
    _set_out(chains, frontier, origin, goal)
    while _settle(frontier, best):
        junction = tally.latest
        metres = frontier.visit[junction].metres
        if junction == chain.tail and metres + post.at < best:
            best, tally.junction, tally.exit = metres + post.at, junction, chain.first
        if junction == chain.head and metres + chain.metres - post.at < best:
            best, tally.junction, tally.exit = metres + chain.metres - post.at, junction, chain.last
        for way in range(chains.junction[junction].first, chains.junction[junction].last):
            arc = chains.arc[way]
            _offer(chains, frontier, arc.to, metres + arc.metres, way, NONE)
    return best


@kernel
def find_ways(chains: Chains, frontier: Frontier, legs: Ints, runs: Ints) -> int:
    """Write the shortest way of each pair of posts as rows of leg, first post and last post on one chain.

    Returns the number of rows. Those that `runs` has no room for are only counted.
    """
    count, tally = 0, frontier.tally[0]
    for leg in range(len(legs)):
        shortest(chains, frontier, legs[leg, 1], legs[leg, 0])  # backwards, so that it is read forwards
        begin, junction = legs[leg, 0], tally.junction
        if junction != NONE:
            count = _note(runs, count, leg, begin, tally.exit)
            while frontier.visit[junction].via != NONE:
                arc = chains.arc[frontier.visit[junction].via]
                count = _note(runs, count, leg, arc.end, arc.begin)
                junction = arc.origin
            begin = frontier.visit[junction].entry
        count = _note(runs, count, leg, begin, legs[leg, 1])
    return count


@inline
def _note(runs: Ints, count: int, leg: int, begin: int, end: int) -> int:
    if count < len(runs):
        runs[count, 0], runs[count, 1], runs[count, 2] = leg, begin, end
    return count + 1


class Ports(NamedTuple):
    """Places in pairs, 2t and 2t + 1. Those on chain c are along[start[c]:start[c + 1]], in order."""

    post: Ints
    group: Ints
    along: Ints
    start: Ints


@kernel
def find_nearest(chains: Chains, frontier: Frontier, ports: Ports, near: Ints, metres: Floats) -> None:
    """For each port, the others of its group that are nearest along the streets, by Dijkstra's method.

    `near` comes filled with NONE, and `metres` with infinity, or minus infinity where the group has no more.
    """
    for place in range(len(ports.along)):
        port, room = ports.along[place], near.shape[1]
        while room > 0 and metres[port, room - 1] < 0:
            room -= 1
        if room == 0:
            continue
        found, far = near[port, :room], metres[port, :room]
        for step in (1, -1):
            _collect(chains.post, ports, port, place, step, ports.post[port], 0.0, found, far)
        _set_out(chains, frontier, ports.post[port], NONE)
        while _settle(frontier, far[-1]):
            junction = frontier.tally[0].latest
            so_far = frontier.visit[junction].metres
            for way in range(chains.junction[junction].first, chains.junction[junction].last):
                arc = chains.arc[way]
                _offer(chains, frontier, arc.to, so_far + arc.metres, way, NONE)
                chain, step = chains.post[arc.begin].chain, 1 if arc.begin < arc.end else -1
                first = ports.start[chain] if step == 1 else ports.start[chain + 1] - 1
                _collect(chains.post, ports, port, first, step, arc.begin, so_far, found, far)


@routine
def _collect(
    post: Records,
    ports: Ports,
    port: int,
    place: int,
    step: int,
    entry: int,
    so_far: float,
    found: Ints,
    far: Floats,
) -> None:
    """Go along the chain of the post `entry` from `place`, sorting the ports there into those `found`."""
    chain = post[entry].chain
    while ports.start[chain] <= place < ports.start[chain + 1]:
        other = ports.along[place]
        metres = so_far + abs(post[ports.post[other]].at - post[entry].at)
        if metres >= far[-1]:
            return
        if ports.group[other] == ports.group[port] and other >> 1 != port >> 1:
            rank = 0
            while rank < len(found) - 1 and found[rank] != other:
                rank += 1
            if metres < far[rank]:
                while rank > 0 and far[rank - 1] > metres:
                    found[rank], far[rank] = found[rank - 1], far[rank - 1]
                    rank -= 1
                found[rank], far[rank] = other, metres
        place += step
