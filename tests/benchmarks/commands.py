"""Every command on a small and a large town with a working day, as a process and in Python.

python -m tests.benchmarks.commands ../shared
"""

import json
import os
import re
import subprocess
import sys

import geockm
from geockm.options import flag_of
from tests.benchmarks.common import TREE, arguments, command, header, row, scratch, timed, working_day
from tests.editor.running import Client, Editor

PEAK, CAPACITIES = 1.05, (400, 450, 500)


def towns(data):
    """Each town's name, its addresses, and the options of its day."""
    sample = TREE / "sample_data"
    places = {"streets": sample / "streets.geojson", "depot": sample / "depot.geojson"}
    yield "Sample", sample / "addresses.csv", places | {"door": 30, "depot_speed": 15, "day": 300}
    yield "Queens", *working_day(data, "queens")


def jobs(addresses, day, effort):
    """Each row's caption, its command line, and the same in Python, where plans stay in memory."""
    old, new, plans = scratch("old.gpkg"), scratch("new.gpkg"), {}
    search = ["--effort", effort]
    limits = [f"{flag_of(name)}={value}" for name, value in day.items()]

    yield (
        "`assign`",
        ["assign", addresses, *limits, *search, "-o", old, "--no-map"],
        lambda: plans.setdefault("old", geockm.assign(addresses, effort=effort, **day)).to_file(
            scratch("p.gpkg")
        ),
    )
    yield "`check`", ["check", old], lambda: geockm.check(plans["old"])
    for suffix in ("html", "png"):
        yield (
            f"`check --map` as {suffix.upper()}",
            ["check", old, "--map", scratch(f"c.{suffix}")],
            lambda suffix=suffix: plans["old"].to_map(scratch(f"p.{suffix}")),
        )
    yield (
        f"`replan --scale {PEAK}`",
        ["replan", old, "--scale", PEAK, *search, "-o", new, "--no-map"],
        lambda: plans.setdefault("new", geockm.replan(plans["old"], scale=PEAK, effort=effort)),
    )
    yield (
        "`sweep` over three capacities, without streets",
        ["sweep", addresses, "--capacity", ",".join(map(str, CAPACITIES)), *search, "--no-chart"],
        lambda: geockm.sweep(addresses, capacity=CAPACITIES, effort=effort),
    )
    yield (
        "`compare` as PDF",
        ["compare", old, new, "-o", scratch("c_changes.pdf")],
        lambda: geockm.compare(plans["old"], plans["new"]).to_file(scratch("p_changes.pdf")),
    )
    yield (
        "`cover` for one",
        ["cover", old, "--absent", 1, "-o", scratch("cover.gpkg"), "--no-map"],
        lambda: geockm.cover(plans["old"], absent=1),
    )
    for suffix in ("pdf", "gpx"):
        yield (
            f"`handouts` as {suffix.upper()}",
            ["handouts", old, "-o", scratch(f"c.{suffix}")],
            lambda suffix=suffix: plans["old"].to_handouts(scratch(f"p.{suffix}")),
        )
    yield "`edit`, until the page is served", ["edit", old], lambda: served(Editor(plans["old"]))


def served(editor):
    assert editor.request("GET", "").status == 200
    editor.request("POST", "quit", "{}")


def run(words):
    if words[0] != "edit":
        return command(*words)
    line = [sys.executable, "-m", "geockm", *words, "--no-open", "--json", "--quiet"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": str(TREE)}) as editor:
        return served(Client(json.loads(editor.stdout.readline())["address"]))


def main():
    given = arguments(__doc__, effort="fast")
    os.environ["XDG_STATE_HOME"] = str(scratch("state"))
    chosen = [town for town in towns(given.data) if re.search(given.only, town[0])]
    seconds = {}
    for _, addresses, day in chosen:
        for caption, words, function in jobs(addresses, day, given.effort):
            seconds.setdefault(caption, []).extend([timed(run, words)[1], timed(function)[1]])
    header("Seconds for", *(f"{name}, {way}" for name, *_ in chosen for way in ("command", "Python")))
    for caption, figures in seconds.items():
        row(caption, *figures)


if __name__ == "__main__":
    main()
