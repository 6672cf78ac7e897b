"""Simulated annealing of rounds, zone by zone, so that threads never meet."""

from collections.abc import Iterator

import numpy as np

from geockm.core.problem import Floats, Ints
from geockm.core.routing.kernels.rerouting import reroute
from geockm.core.routing.kernels.tours import measure
from geockm.core.routing.layout import Layout
from geockm.core.routing.parameters import Cooling
from geockm.core.search.budget import Budget

_QUANTILES = -np.log((np.arange(256) + 0.5) / 256)
"""Of the exponential distribution: by Metropolis's rule, a move may cost that many temperatures."""

_ZONE = 10
"""The most rounds in a zone. More leave fewer borders closed at a time, and fewer threads at work."""


def anneal(layout: Layout, cooling: Cooling, budget: Budget) -> Iterator[tuple[float, float]]:
    """Spend the budget on moves. Before each epoch, yield the share that is done and the temperature."""
    tours, unit = layout.tours, layout.typical_leg
    for epoch in range(cooling.epochs):
        done = epoch / (cooling.epochs - 1)
        temperature = unit * cooling.hot * (cooling.cold / cooling.hot) ** done
        yield done, temperature
        run_epoch(layout, temperature, budget.work / cooling.epochs, budget)
    run_epoch(layout, 0, budget.work / cooling.epochs / 2, budget)


def run_epoch(layout: Layout, temperature: float, steps: float, budget: Budget) -> None:
    """Deal the rounds into zones anew, and try so many moves."""
    tours, count = layout.tours, layout.tasks.count
    tours.round["zone"] = _zones(np.c_[tours.round["x"], tours.round["y"]], budget.rng)
    zone = tours.round["zone"][tours.task["label"][:count]]
    order = np.argsort(zone, kind="stable")
    if not layout.travel.has_depot and not tours.rules["ordered"][0]:
        # An anchor cannot leave its round, so another takes its turn.
        tours.round["anchor"] = tours.port["mate"][tours.round["anchor"] ^ 1]
        measure(tours)
    tours.task["mark"] = -1
    # Ports are visited in turn, so every one has its chance only in whole sweeps.
    per_task = 16 * max(round(steps / count / 16), 1)

    def work(tasks: Ints, share: Budget) -> None:
        rolls = share.rng.bit_generator.random_raw(per_task * len(tasks)).view(np.int64)
        reroute(tours, layout.desk, tasks, rolls, temperature * _QUANTILES - 1e-12, 0)
        share.spend(len(rolls))

    budget.map(work, np.split(order, np.flatnonzero(np.diff(zone[order])) + 1), steps)
    measure(tours)


def _zones(centre: Floats, rng: np.random.Generator) -> Ints:
    """Halve the rounds along random directions, once if that leaves each half a few, then until they are small."""
    zone, size = np.zeros(len(centre), np.int64), len(centre)
    while size > (_ZONE if zone.any() else 5):
        angle = rng.uniform(0, np.pi, zone.max() + 1)[zone]
        order = np.lexsort((centre[:, 0] * np.cos(angle) + centre[:, 1] * np.sin(angle), zone))
        sizes = np.bincount(zone)
        place = np.argsort(order) - (np.cumsum(sizes) - sizes)[zone]
        zone, size = 2 * zone + (2 * place >= sizes[zone]), -(-size // 2)
    return zone
