"""How long the editor takes to answer a change, from the click to the painted frame, in Chromium.

python -m tests.benchmarks.editor ../shared
"""

import os
import re
import shutil
import time

import numpy as np
import shapely
from playwright.sync_api import sync_playwright

import geockm
from tests.benchmarks.common import arguments, header, real, row, scratch, timed, working_day
from tests.editor.running import Editor
from tests.outputs.web.chromium import middles, visits

CHANGES = 10

# The second frame begins when the first, which has the change, is painted. A click that misses gives null.
STOPWATCH = """(start) => {
    window.elapsed = new Promise((resolve) => addEventListener(start, ({ timeStamp }) => {
        setTimeout(() => resolve(null), 2000);
        const painted = () => resolve(performance.now() - timeStamp);
        map_plan.once("revised", () => requestAnimationFrame(() => requestAnimationFrame(painted)));
    }, { once: true, capture: true }));
}"""


def inputs(data):
    yield "Chicago", real(data, "chicago_precincts"), {"demand": "TOTHH", "capacity": 10_000}
    yield "London", real(data, "london_oa"), {"demand": "population", "capacity": 8_000}
    yield "Queens", *working_day(data, "queens")


def answers(seen, editor):
    """Milliseconds for clicks beside a chosen territory, and for undoing each with the whole plan in view."""
    plan, page = seen.plan, seen.page
    centres = middles(plan.areas.geometry).to_numpy()
    clicks, undos = [], []
    for _, territory in plan.territories.sample(CHANGES, random_state=0).iterrows():
        others = np.flatnonzero(plan.labels != territory["territory"])
        nearest = others[shapely.distance(centres[others], territory.geometry).argmin()]
        seen.find(f"Territory {territory['territory']}")
        page.evaluate(STOPWATCH, "pointerup")
        page.mouse.click(*seen.spot(nearest))
        elapsed = page.evaluate("elapsed")
        page.click("#home")
        if elapsed is None:
            continue
        clicks.append(elapsed)
        page.evaluate(STOPWATCH, "keydown")
        page.keyboard.press("Control+z")
        undos.append(page.evaluate("elapsed"))
    assert not editor.status()["unsaved"]
    return clicks, undos


def measure(browser, name, plan):
    editor, starting = timed(Editor, plan, output=scratch("edited.gpkg"))
    try:
        with visits(browser) as open_page:
            seen, opening = timed(open_page, editor.address, plan, viewport={"width": 1440, "height": 900})
            before = time.process_time()
            clicks, undos = answers(seen, editor)
            cpu = 1000 * (time.process_time() - before) / (2 * len(clicks))
    finally:
        editor.quit()
    spans = (f"{np.median(times):.0f} ({max(times):.0f})" for times in (clicks, undos))
    row(name, f"{len(plan.areas):,}", starting + opening, *spans, f"{cpu:.0f}", f"{len(clicks)} of {CHANGES}")


def main():
    given = arguments(__doc__)
    os.environ["XDG_STATE_HOME"] = str(scratch("state"))
    header(
        *("Input", "Areas", "Start, s", "Click, ms (worst)", "Undo, all in view, ms (worst)"),
        *("Python's CPU, ms", "Clicks that moved an area"),
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, source, options in inputs(given.data):
            if re.search(given.only, name):
                measure(browser, name, geockm.assign(source, effort="fast", **options))


if __name__ == "__main__":
    main()
