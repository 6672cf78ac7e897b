"""Simulated annealing of rounds, zone by zone, so that threads never meet."""

from collections.abc import Iterator

import numpy as np

from geockm.core.problem import Ints
from geockm.core.routing.kernels.grafting import graft
from geockm.core.routing.kernels.rerouting import TURNS, reroute
from geockm.core.routing.kernels.tours import measure
from geockm.core.routing.layout import Layout
from geockm.core.routing.tuning import TASKS, Cooling
from geockm.core.routing.zones import halve_zones
from geockm.core.search.budget import Budget

_QUANTILES = -np.log((np.arange(256) + 0.5) / 256)
"""Of the exponential distribution: by Metropolis's rule, a move may cost that many temperatures."""


def anneal(
    layout: Layout, cooling: Cooling, steps: float, budget: Budget, zone: Ints | None = None
) -> Iterator[float]:
    """Try so many moves. Before each epoch, yield the share that is done; the last only goes downhill.

    Unless each round's `zone` is given, the zones are drawn anew for every epoch.
    """
    rounds = layout.tours.round
    temperatures = layout.typical_leg * np.geomspace(cooling.hot, cooling.cold, cooling.epochs - 1)
    for epoch, temperature in enumerate([*temperatures, 0.0]):
        if temperature == 0 or not budget.is_late:
            yield epoch / (cooling.epochs - 1)
            rounds["zone"] = (
                halve_zones(np.c_[rounds["x"], rounds["y"]], budget.rng) if zone is None else zone
            )
            _run_epoch(layout, temperature, steps / cooling.epochs, budget)


def _run_epoch(layout: Layout, temperature: float, steps: float, budget: Budget) -> None:
    """Try so many moves, zone by zone."""
    tours, count = layout.tours, layout.tasks.count
    zone = tours.round["zone"][tours.task["label"][:count]]
    order = np.argsort(zone, kind="stable")
    if not layout.travel.has_depot and not tours.rules["ordered"][0]:
        # An anchor cannot leave its round, so another takes its turn.
        tours.round["anchor"] = tours.port["mate"][tours.round["anchor"] ^ 1]
        measure(tours)
    tours.task["mark"] = -1
    borders = _borders(layout, budget.rng)
    # Ports are visited in turn, so every one has its chance only in whole sweeps.
    per_task = TURNS * max(round(steps / count / TURNS), 1)
    allowances = temperature * _QUANTILES - 1e-9
    may_graft = tours.rules["connected"][0] and not tours.rules["ordered"][0]

    def work(tasks: Ints, share: Budget) -> None:
        rolls = share.rng.bit_generator.random_raw(per_task * len(tasks)).view(np.int64)
        within = borders[(zone[borders] == zone[tasks[0]]).all(axis=1)]
        reroute(tours, layout.desk, tasks, within, rolls, allowances)
        if may_graft:
            graft(tours, layout.desk, within, rolls[: TASKS.grafts * len(within)], allowances)
        share.spend(len(rolls))

    # The largest go first, so that the threads end together.
    zones = np.split(order, np.flatnonzero(np.diff(zone[order])) + 1)
    budget.map(work, sorted(zones, key=len, reverse=True), steps)
    measure(tours)


def _borders(layout: Layout, rng: np.random.Generator) -> Ints:
    """Linked tasks in different rounds, drawn so that a single road between two counts like a long border."""
    label = layout.tours.task["label"].copy()
    one, other = label[layout.links].T
    crossing = rng.permutation(np.flatnonzero(one != other))
    pair = one[crossing] * len(label) + other[crossing]
    order = np.argsort(pair, kind="stable")
    _, first, count = np.unique(pair[order], return_index=True, return_counts=True)
    drawn = first[:, None] + np.arange(TASKS.roads) % count[:, None]
    return np.asarray(layout.links[crossing[order[drawn.ravel()]]])
