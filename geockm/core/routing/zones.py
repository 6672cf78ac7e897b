"""Zones: groups of rounds that trade only among themselves for a while, each on a thread of its own."""

import numpy as np

from geockm.core import graph
from geockm.core.problem import NONE, Bools, Floats, Ints
from geockm.core.routing.tuning import ZONES


def halve_zones(centre: Floats, rng: np.random.Generator) -> Ints:
    """Per round, its zone: halves along random directions, and halves of those, until they are small."""
    zone, size = np.zeros(len(centre), np.int64), len(centre)
    # Two zones keep two threads at work, which is worth smaller ones.
    while size > (ZONES.most if zone.any() else ZONES.most // 2):
        angle = rng.uniform(0, np.pi, zone.max() + 1)[zone]
        order = np.lexsort((centre[:, 0] * np.cos(angle) + centre[:, 1] * np.sin(angle), zone))
        sizes = np.bincount(zone)
        place = np.argsort(order) - (np.cumsum(sizes) - sizes)[zone]
        zone, size = 2 * zone + (2 * place >= sizes[zone]), -(-size // 2)
    return zone


def grow_zones(touching: Ints, centre: Floats, urgent: Bools, rng: np.random.Generator) -> Ints:
    """Per round, its zone: rounds that hang together around one of them, the urgent ones first."""
    matrix, zone = graph.as_matrix(touching, len(centre)), np.full(len(centre), NONE)
    most = min(ZONES.most, max(ZONES.least, -(-len(centre) // 2)))
    for seed in np.argsort(rng.random(len(centre)) - urgent).tolist():
        number, reached = zone.max() + 1, {seed: 0.0} if zone[seed] == NONE else {}
        for _ in range(rng.integers(ZONES.least, most + 1)):
            if reached:
                zone[nearest := min(reached, key=reached.__getitem__)] = number
                del reached[nearest]
                others = matrix.indices[matrix.indptr[nearest] : matrix.indptr[nearest + 1]]
                others = others[zone[others] == NONE]
                far = graph.lengths(centre[others] - centre[seed]) * rng.uniform(1, ZONES.ragged, len(others))
                reached = dict(zip(others.tolist(), far.tolist(), strict=True)) | reached
    return zone
