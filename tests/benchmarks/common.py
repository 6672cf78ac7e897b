"""What the benchmarks share: the data folder, timing the command, and printing tables."""

import argparse
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

import geockm

TREE = Path(__file__).parents[2]
SCRATCH = tempfile.TemporaryDirectory()

# A process inherits its parent's peak memory, so a small one stands between. The unit is Linux's.
_LAUNCHER = """
import resource, subprocess, sys
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True).stdout
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, output)
"""


def arguments(description, data=True, other=False, effort="normal"):
    """Parse the command line, and compile the solver so that no figure includes that."""
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the folder with targets.csv, score.py and data/")
    if other:
        parser.add_argument("other", type=Path, help="another checkout of geockm")
    parser.add_argument("--effort", default=effort)
    parser.add_argument("--only", default="", help="run only the rows whose name matches this pattern")
    parsed = parser.parse_args()
    for size in (5, 200):
        geockm.CapacitatedKMeans(capacity=3, effort="fast").fit(np.random.default_rng(0).random((size, 2)))
    return parsed


def scratch(name):
    return Path(SCRATCH.name, name)


def real(data, name):
    return data / "data" / "real" / f"{name}.gpkg"


def towns(args, table="targets.csv"):
    """The rows of a table of real towns that `--only` asks for, each with its `path`."""
    rows = pd.read_csv(args.data / table)
    rows["path"] = [real(args.data.resolve(), name) for name in rows["set"]]
    return [town for town in rows.itertuples() if re.search(args.only, town.set)]


def working_day(data, town):
    """A town's addresses, and the keywords of its first day in rounds.csv."""
    day = pd.read_csv(data / "rounds.csv").query("town == @town").iloc[0]
    folder = data.resolve() / "data" / "towns"
    places = {"streets": folder / f"{town}_streets.gpkg", "depot": f"{day.depot_lon},{day.depot_lat}"}
    pace = {name: float(day[name]) for name in ("door", "speed", "depot_speed", "day")}
    return folder / f"{town}_addresses.gpkg", places | pace


def load_judge(data):
    spec = importlib.util.spec_from_file_location("score", data / "score.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def timed(function, *args, **keywords):
    start = time.perf_counter()
    return function(*args, **keywords), time.perf_counter() - start


def command(*words, tree=TREE):
    """The summary of one command of the geockm in `tree`, with its `seconds` and its peak `gigabytes`."""
    geockm_line = [sys.executable, "-m", "geockm", *map(str, words), "--json", "--quiet"]
    done, seconds = timed(
        subprocess.run,
        [sys.executable, "-c", _LAUNCHER, *geockm_line],
        stdout=subprocess.PIPE,
        cwd=SCRATCH.name,
        env=os.environ | {"PYTHONPATH": str(tree.resolve())},
        text=True,
    )
    peak, summary = done.stdout.split(maxsplit=1)
    return {**json.loads(summary), "seconds": seconds, "gigabytes": int(peak) * 1024 / 1e9}


def assign(town, *options, tree=TREE):
    """The summary of a town's plan, which is left in the scratch folder as ``plan.gpkg``."""
    limit = "--demand", town.demand, "--capacity", town.capacity
    return command("assign", town.path, *limit, "-o", scratch("plan.gpkg"), "--force", *options, tree=tree)


def judged(judge, town, *options):
    """A town's areas with their territories, and the plan's summary, once the independent judge agrees."""
    summary = assign(town, "--no-map", *options)
    areas = gpd.read_file(scratch("plan.gpkg"), layer="areas")
    verdict = judge.score(areas, areas["territory"], areas[town.demand], town.capacity)
    assert verdict["valid"]
    assert verdict["territories"] == summary["territories"]
    assert np.isclose(verdict["distance"], summary["distance"], rtol=1e-3)
    return areas, summary | {"distance": verdict["distance"]}


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def header(*names):
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def percent(value, reference):
    return f"{value / reference - 1:+.2%}"
