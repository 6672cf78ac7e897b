"""The estimator at fast effort beside k-means-constrained at its defaults, both on all cores."""

import json
import re
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np

import geockm
from geockm import core, geometry
from tests.benchmarks import common, generated


def buildings(data, name):
    shapes = gpd.read_file(common.real(data, name)).geometry
    return geometry.prepare(shapes, contiguity=False).xy


def peer(xy, count, size):
    """The labels of k-means-constrained, and its seconds."""
    line = [sys.executable, "-m", "uv", "run", "--quiet", "--python", "3.14", "--script"]
    script, task = Path(__file__).with_name("constrained_kmeans.py"), json.dumps([xy.tolist(), count, size])
    labels, seconds = json.loads(subprocess.check_output([*line, script], input=task, text=True))
    return np.array(labels), seconds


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
    common.header("Points", "Number", "K", "Size limit", "Peer, s", "geockm, s", "Times as fast", "Distance")
    for name, xy, count, size in cases:
        if not re.search(args.only, name):
            continue
        labels, slow = peer(xy, count, size)
        ours, quick = common.timed(geockm.CapacitatedKMeans(size, n_clusters=count, effort="fast").fit, xy)
        theirs = core.judge(core.Problem(xy, np.ones((len(xy), 1)), np.array([size])), labels).distance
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
