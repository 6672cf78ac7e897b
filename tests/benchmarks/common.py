"""What the benchmarks share: the data folder, timing the command, and printing tables."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import geockm

SCRATCH = tempfile.TemporaryDirectory()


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
    start = time.perf_counter()
    line = [sys.executable, "-m", "geockm", *map(str, words), "--json", "--quiet"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, cwd=SCRATCH.name) as process:
        summary = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return {**summary, "seconds": time.perf_counter() - start, "gigabytes": peak}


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
