"""Slow, plain twins of the core, and random problems to hold it against them."""

import math
from collections import Counter
from itertools import permutations

import numpy as np

from geockm.core import NONE, Problem

SLACK = 1 + 1e-9


def lattice(rows, columns):
    """The centroids and links of a grid of squares 100 m wide."""
    cell = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    links = np.r_[
        np.c_[cell[:, :-1].ravel(), cell[:, 1:].ravel()], np.c_[cell[:-1].ravel(), cell[1:].ravel()]
    ]
    return 100.0 * np.c_[cell.ravel() % columns, cell.ravel() // columns], links


def grid_problem(demand, capacity, **limits):
    demand = np.atleast_2d(np.asarray(demand, float))
    xy, links = lattice(*demand.shape)
    return Problem(xy, demand.reshape(-1, 1), np.array([capacity], float), **{"links": links, **limits})


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for i in range(len(rest)):
            yield [*rest[:i], [items[0], *rest[i]], *rest[i + 1 :]]


def is_connected(part, links):
    reached = {part[0]}
    for _ in part:
        reached |= {b for pair in links for a, b in (pair, pair[::-1]) if a in reached and b in part}
    return len(reached) == len(part)


def distances(problem, part):
    return np.linalg.norm(problem.xy[part] - problem.xy[part].mean(axis=0), axis=1)


def is_valid(problem, named):
    """Whether the plan {label: areas} keeps every limit."""
    if problem.roster is not None and max(named) >= len(problem.roster):
        return False
    size = {label: 1 if problem.roster is None else problem.roster[label, 0] for label in named}
    label_of = {a: label for label, part in named.items() for a in part}
    for label, part in named.items():
        mean = problem.demand[:, 0].sum() * size[label] / sum(size.values())
        load = problem.demand[part].sum(axis=0)
        if (
            (load > (problem.capacity if problem.roster is None else problem.roster[label]) * SLACK).any()
            or (problem.balance is not None and abs(load[0] - mean) > problem.balance * mean + 1e-9)
            or (
                problem.max_radius is not None and distances(problem, part).max() > problem.max_radius * SLACK
            )
            or (problem.links is not None and not is_connected(part, problem.links.tolist()))
        ):
            return False
    if problem.lock is not None and any(t not in (NONE, label_of[a]) for a, t in enumerate(problem.lock)):
        return False
    if problem.together is not None:
        homes = Counter(g for g, _ in {(g, label_of[a]) for a, g in enumerate(problem.together) if g != NONE})
        if max(homes.values(), default=1) > 1:
            return False
    return problem.territories in (None, len(named))


def as_named(labels):
    return {int(t): np.flatnonzero(labels == t).tolist() for t in np.unique(labels)}


def valid_plans(problem):
    """Every valid plan. Without a roster, a part takes the label of a lock in it, or a new one."""
    for parts in partitions(list(range(len(problem.xy)))):
        if problem.roster is not None:
            namings = permutations(range(len(problem.roster)), len(parts))
        else:
            locks = [NONE if problem.lock is None else problem.lock[part].max() for part in parts]
            namings = [[100 + i if lock == NONE else lock for i, lock in enumerate(locks)]]
        for names in namings:
            named = dict(zip(names, parts, strict=True))
            if len(named) == len(parts) and is_valid(problem, named):
                yield named


def total_distance(problem, named):
    return sum(distances(problem, part).sum() for part in named.values())


def fewest_on_a_graph(demand, links, capacity):
    """The fewest connected territories, by trying every territory that the first free area could be in."""
    around = [{b for pair in links for x, b in (pair, pair[::-1]) if x == a} for a in range(len(demand))]
    known = {frozenset(): 0}

    def territories(free):
        found = todo = {frozenset([min(free)])}
        while todo:
            grown = {part | {b} for part in todo for a in part for b in (around[a] & free) - part}
            todo = {part for part in grown if sum(demand[a] for a in part) <= capacity} - found
            found = found | todo
        return found

    def fewest(free):
        if free not in known:
            known[free] = 1 + min(fewest(free - part) for part in territories(free))
        return known[free]

    return fewest(frozenset(range(len(demand))))


def random_limits(rng):
    """A problem of six areas under a random combination of limits, which may contradict each other."""
    xy, links = lattice(2, 3)
    demands = rng.integers(1, 3)

    def maybe(value, chance=0.3):
        return value if rng.random() < chance else None

    def some(values):
        return np.where(rng.random(6) < 0.4, rng.integers(0, values, 6), NONE).astype(np.int32)

    return Problem(
        xy + rng.uniform(-20, 20, xy.shape),
        rng.integers(0, 8, (6, demands)).astype(float),
        rng.integers(8, 20, demands).astype(float),
        links=maybe(links[rng.random(len(links)) < 0.9], 0.8),
        territories=maybe(int(rng.integers(1, 6))),
        balance=maybe(rng.uniform(0.05, 0.6)),
        max_radius=maybe(rng.uniform(40, 130)),
        roster=maybe(rng.integers(7, 20, (4, demands)).astype(float)),
        lock=maybe(some(3)),
        together=maybe(some(2)),
    )


def planted(rng, rows=12, columns=16):
    """A problem under random limits, which the plan of 4 by 4 blocks keeps with a little room."""
    xy, links = lattice(rows, columns)
    plan = (xy[:, 1] // 400 * math.ceil(columns / 4) + xy[:, 0] // 400).astype(np.int32)
    demand = rng.integers(0, 20, (len(xy), rng.integers(1, 3))).astype(float)
    load = np.stack([np.bincount(plan, column) for column in demand.T], axis=1)
    limits = {
        "links": links,
        "territories": len(load),
        "balance": np.abs(load[:, 0] / load[:, 0].mean() - 1).max() + 0.02,
        "max_radius": 280.0,
        "roster": load * 1.15,
        "lock": np.where(rng.random(len(xy)) < 0.05, plan, NONE).astype(np.int32),
        "together": np.where(rng.random(len(xy)) < 0.12, plan, NONE).astype(np.int32),
        "home": np.where(rng.random(len(xy)) < 0.1, rng.integers(NONE, len(load), len(xy)), plan).astype(
            np.int32
        ),
    }
    chosen = {
        name: value for name, value in limits.items() if rng.random() < (0.8 if name == "links" else 0.35)
    }
    return Problem(xy, demand, load.max(axis=0) * 1.05, **chosen)
