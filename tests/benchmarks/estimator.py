"""The estimator at fast effort beside k-means-constrained at its defaults, both on all cores."""

import re

import geopandas as gpd
import numpy as np
from k_means_constrained import KMeansConstrained

import geockm
from geockm import core, geometry
from tests.benchmarks import common, generated


def buildings(data, name):
    shapes = gpd.read_file(common.real(data, name)).geometry
    return geometry.prepare(shapes, contiguity=False).xy


def main():
    args = common.arguments(__doc__)
    even = np.random.default_rng(0).uniform(0, 10_000, (10_000, 2))
    cases = [
        ("Krems", buildings(args.data, "krems_buildings"), 40, 30),
        ("Liechtenstein", buildings(args.data, "liechtenstein_buildings"), 225, 40),
        ("Towns", generated.towns(5000), 10, 550),
        ("Towns", generated.towns(5000), 50, 100),
        ("Towns", generated.towns(10_000), 50, 240),
        ("Even", even[:5000], 25, 210),
        ("Even", even, 100, 100),
    ]
    KMeansConstrained(2, size_max=10, n_jobs=-1).fit(even[:20])  # starts its worker processes
    common.header("Points", "Number", "K", "Size limit", "Peer, s", "geockm, s", "Times as fast", "Distance")
    for name, xy, count, size in cases:
        if not re.search(args.only, name):
            continue
        peer, slow = common.timed(KMeansConstrained(count, size_max=size, n_jobs=-1, random_state=0).fit, xy)
        ours, quick = common.timed(geockm.CapacitatedKMeans(size, n_clusters=count, effort="fast").fit, xy)
        theirs = core.judge(core.Problem(xy, np.ones((len(xy), 1)), np.array([size])), peer.labels_).distance
        common.row(
            name,
            len(xy),
            count,
            size,
            slow,
            f"{quick:.2f}",
            slow / quick,
            common.percent(ours.distance_, theirs),
        )


if __name__ == "__main__":
    main()
