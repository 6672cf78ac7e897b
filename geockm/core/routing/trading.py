"""A cycle of annealing over a whole plan, in which rounds trade tasks until all keep their limits."""

from itertools import chain

import numpy as np

from geockm.core import contiguity, graph
from geockm.core.problem import NONE, Floats, Ints, Problem
from geockm.core.routing.aims import Aims
from geockm.core.routing.cooling import anneal
from geockm.core.routing.layout import Layout
from geockm.core.routing.pricing import Prices
from geockm.core.routing.rounds import Routed, closed_up, in_order, served_in_passing, share_minutes
from geockm.core.routing.tasks import Tasks, cut_rounds, cut_streets
from geockm.core.routing.tuning import PRICES, Cycle, Pass
from geockm.core.search.budget import Budget


def trade(
    problem: Problem,
    plan: Routed,
    aims: Aims,
    prices: Prices,
    cycle: Cycle,
    zone: Ints | None,
    budget: Budget,
) -> Routed:
    """Anneal a plan that keeps its ties and is in one piece, which it then still does and is.

    If each round's `zone` is given, rounds trade only within theirs. A zone, or else the whole plan, that
    ends a pass beyond a limit goes back to when it last kept them all.
    """
    labels, row = np.unique(plan.labels, return_inverse=True)
    plan, group = Routed(row, plan.stop), prices.zone
    share = fullness(problem, share_minutes(problem.route, *plan), len(labels))
    for pass_ in cycle.passes:
        layout = _lay_out(problem, labels, plan, aims, prices.demand, pass_, pass_.tasks * share)
        kept, has_kept = layout.snapshot(), np.zeros(len(labels), bool)
        own, steps = kept[0].copy(), budget.work * cycle.work * pass_.work
        for done in chain(anneal(layout, pass_.cooling, steps, budget, zone), [1.0]):
            pressing = float(np.interp(done, (0, 1), pass_.pressing))
            is_valid = np.bincount(group, prices.adjust(layout, pressing))[group] == 0
            has_kept |= is_valid & (pressing > PRICES.firm)
            np.copyto(kept, layout.snapshot(), where=(is_valid | ~has_kept)[own])
        plan = layout.read(kept)
    found = labels[plan.labels]
    return Routed(found, served_in_passing(problem.route, found, plan.stop, problem.kept_stops(found)))


def fullness(problem: Problem, minutes: Floats, rounds: int) -> Floats:
    """Per area, the share of a round's minutes that it takes, or of a capacity if that is more."""
    shares: Floats = (problem.demand / problem.largest).max(axis=1)
    return shares.clip(minutes * rounds / (minutes.sum() or 1))


def _lay_out(
    problem: Problem, labels: Ints, plan: Routed, aims: Aims, demand: Floats, pass_: Pass, share: Floats
) -> Layout:
    """The layout of a plan whose labels are positions in `labels`, with its aims and its ties."""
    travel, (row, stop), links = problem.route, plan, problem.links
    if links is not None and problem.places is not None:
        links = np.r_[links, contiguity.missing_links(links, problem.places, row)]
    home = np.full(len(row), NONE) if problem.home is None else problem.home
    turn = closed_up(home, problem.kept_stops(home))
    keys = [row, problem.lock, problem.together, home]
    if pass_.by_street:
        tasks = cut_streets(travel, share, [*keys, problem.stretch], [stop, turn], links)
    else:
        tasks = cut_rounds(travel, share, keys, in_order(row, stop), links)

    nearby = graph.nearby_links(problem.xy) if links is None else links
    layout = Layout(travel, tasks, plan, xy=problem.xy, demand=demand, links=nearby)
    task, rules = layout.tours.task, layout.tours.rules
    rules["pull"], rules["away"], rules["connected"] = aims.pull, aims.away, links is not None
    rules["slack"] = layout.typical_leg + aims.split + aims.away * task["size"].mean()
    layout.keep_order(np.where(np.isin(home, labels), labels.searchsorted(home), NONE), turn)
    pairs, worth = aims.bonds(problem)
    pairs = tasks.of[pairs]
    if problem.stretch is not None and pass_.by_street:
        along = np.column_stack(_successors(problem.stretch, tasks))
        pairs, worth = np.r_[pairs, along], np.r_[worth, np.full(len(along), aims.split)]
    layout.bind(pairs, worth)
    if problem.together is not None:
        one, other = _successors(problem.together, tasks)
        task["tied"][one] = other
        first, last = (side[~np.isin(side, opposite)] for side, opposite in ((one, other), (other, one)))
        task["tied"][last] = first
    if problem.lock is not None:
        task["tied"][tasks.of[problem.lock != NONE]] = NONE
    return layout


def _successors(group: Ints, tasks: Tasks) -> tuple[Ints, Ints]:
    """Pairs of a task and the next in its group, group by group. NONE is no group."""
    key = group[tasks.first]
    order = np.argsort(key, kind="stable")
    same = (np.diff(key[order]) == 0) & (key[order[1:]] != NONE)
    return order[:-1][same], order[1:][same]
