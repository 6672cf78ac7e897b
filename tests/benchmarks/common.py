"""What the benchmarks share: the data folder, timing the command, and printing tables."""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import geockm

SCRATCH = tempfile.TemporaryDirectory()

# A process inherits its parent's peak memory, so a small one stands between. The unit is Linux's.
_LAUNCHER = """
import resource, subprocess, sys
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True).stdout
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, output)
"""


def arguments(description, data=True):
    """Parse the command line, and compile the solver so that no figure includes that."""
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the folder with targets.csv, score.py and data/")
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--only", default="", help="run only the rows whose name matches this pattern")
    parsed = parser.parse_args()
    for size in (5, 200):
        geockm.CapacitatedKMeans(capacity=3, effort="fast").fit(np.random.default_rng(0).random((size, 2)))
    return parsed


def scratch(name):
    return Path(SCRATCH.name, name)


def real(data, name):
    return data / "data" / "real" / f"{name}.gpkg"


def load_judge(data):
    spec = importlib.util.spec_from_file_location("score", data / "score.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def timed(function, *args, **keywords):
    start = time.perf_counter()
    return function(*args, **keywords), time.perf_counter() - start


def command(*words):
    """The summary of one geockm command, with its `seconds` and its peak `gigabytes`."""
    line = [
        sys.executable,
        "-c",
        _LAUNCHER,
        sys.executable,
        "-m",
        "geockm",
        *map(str, words),
        "--json",
        "--quiet",
    ]
    done, seconds = timed(subprocess.run, line, stdout=subprocess.PIPE, cwd=SCRATCH.name, text=True)
    peak, summary = done.stdout.split(maxsplit=1)
    return {**json.loads(summary), "seconds": seconds, "gigabytes": int(peak) * 1024 / 1e9}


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
