"""Changes, Repair, Save and unsaved edits, through requests to a real server."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest

import geockm
from geockm.pipeline import Planner
from tests.editor.running import Client, village
from tests.outputs.pictured import as_points
from tests.support import ROOT, grid

SAVED = Path("maps/village_edited.gpkg")


@pytest.mark.parametrize("options", [{}, {"by": "office"}, {"together": "office", "balance": 30}])
def test_after_any_changes_it_shows_what_check_finds_and_undo_leads_back(edit, options):
    areas = as_points(village(office=["W", "W", "W", "W", "E", "E"] * 2, territory=[1, 1, 2, 2, 3, 3] * 2))
    editor, random = edit(areas, **options), np.random.default_rng(0)
    first = editor.assignment()
    for step in range(6):
        name = str(random.choice(editor.assignment()["territories"]["names"]))
        action, details = [
            ("take", {"territory": name, "rows": random.choice(12, 2).tolist()}),
            ("take", {"territory": f"New {step}", "rows": random.choice(12, 3).tolist()}),
            ("rename", {"territory": name, "name": f"0{step}"}),
            ("dissolve", {"territory": name}),
        ][step % 4]
        assert "error" not in editor.act(action, **details)
        checked, shown = (
            geockm.check(areas.assign(territory=editor.labels()), capacity=150, **options),
            editor.assignment(),
        )
        assert [fault["message"] for fault in shown["faults"]] == [fault.message for fault in checked.faults]
        assert shown["loads"][0]["amounts"] == checked.territories["load"].tolist()
    last = editor.labels()
    for way, end in (("undo", list("112233") * 2), ("redo", last)):
        while editor.status()[way]:
            editor.act(way)
        assert editor.labels() == end
        assert way == "redo" or editor.assignment()["loads"] == first["loads"]


def test_only_changed_outlines_are_sent_and_colours_stay(edit):
    editor = edit()
    colours = editor.assignment()["territories"]["colours"]
    assert editor.act("take", territory="Ann", rows=[2])["update"]["assignment"]["drawings"]["names"] == [
        "Ann",
        "Bo",
    ]
    editor.act("rename", territory="Cy", name="Dee")
    editor.act("take", territory="Eve", rows=[3])
    *kept, new = editor.assignment()["territories"]["colours"]
    assert kept == colours
    assert new not in colours


def test_territories_of_one_colour_that_come_to_touch_are_told_apart(edit):
    editor = edit(grid([1] * 9, territory=range(9)))
    colours = editor.assignment()["territories"]["colours"]
    assert colours[0] == colours[7]
    editor.act("take", territory="0", rows=[1, 2, 3, 4, 5, 6])
    first, second, third = editor.assignment()["territories"]["colours"]
    assert colours[0] == first != second != third == colours[8]


def test_a_name_is_tidied_and_never_merges_two_territories(edit):
    editor = edit()
    assert "already a territory Bo" in editor.act("rename", territory="Ann", name=" bo ")["error"]
    editor.act("rename", territory="Ann", name="  ANN   Lee ")
    assert editor.labels()[0] == "ANN Lee"


def test_a_page_that_is_behind_changes_nothing(edit):
    editor = edit()
    editor.act("take", territory="Ann", rows=[2])
    assert "another tab" in editor.act("undo", revision=0)["error"]
    assert editor.labels()[2] == "Ann"


def test_repair_that_cannot_keep_the_placed_areas_says_so_until_they_are_unpinned(edit):
    editor = edit()
    editor.act("take", territory="Ann", rows=[2, 3, 4, 8, 9, 10])
    before = editor.labels()
    assert "Unpin" in editor.repaired()
    assert editor.labels() == before
    editor.act("release", territory="Ann")
    editor.repaired()
    assert editor.quit().valid


def test_repair_leaves_a_row_without_a_position_in_its_territory(edit):
    areas = village()
    areas.loc[11, "geometry"] = None
    editor = edit(areas, allow_missing=True)
    editor.act("dissolve", territory="Bo")
    editor.repaired()
    assert None not in editor.labels()
    assert editor.labels()[11] == "Cy"


def test_repair_can_be_cancelled_and_nothing_else_happens_meanwhile(edit, monkeypatch):
    started, repair = threading.Event(), Planner.repair

    def held(self, labels, locked, progress, *rest):
        started.wait(20)
        return repair(self, labels, locked, progress, *rest)

    monkeypatch.setattr(Planner, "repair", held)
    editor = edit()
    editor.act("dissolve", territory="Bo")
    editor.act("repair")
    assert "Repair is running" in editor.act("undo")["error"]
    editor.request("POST", "cancel", "{}")
    started.set()
    while (status := editor.status())["repair"]:
        time.sleep(0.05)
    assert "cancelled" in status["message"]["text"]
    assert editor.labels().count(None) == 4


def test_a_plan_with_faults_is_saved_with_its_map_and_says_so(edit):
    original, editor = Path("village.gpkg").read_bytes(), edit()
    editor.act("take", territory="Ann", rows=[5])
    status = editor.act("save")["status"]
    assert (
        status["message"]["text"] == f"Saved {SAVED} and {SAVED.with_suffix('.html')}. The plan has 1 fault."
    )
    assert not status["unsaved"]
    assert [fault.kind for fault in geockm.check(SAVED).faults] == ["split"]  # it remembers the capacity
    assert set(gpd.read_file(SAVED, layer="areas")) == set(village())
    assert Path("village.gpkg").read_bytes() == original
    editor.quit()
    assert edit().status()["offer"] == ""


def test_saving_again_and_again_keeps_the_plan_of_the_day_before(edit):
    for day in (["Ann"], ["Cy", "Bo", "Cy"]):
        editor = edit()
        for territory in day:
            editor.act("take", territory=territory, rows=[2])
            editor.act("save")
        editor.quit()
    plans = (SAVED, SAVED.with_suffix(".previous.gpkg"))
    assert [gpd.read_file(plan, layer="areas")["territory"][2] for plan in plans] == ["Cy", "Ann"]


def test_what_would_stop_a_save_stops_the_start(edit):
    with pytest.raises(geockm.OutputError, match="is an input"):
        edit(output="village.gpkg", force=True)
    with pytest.raises(geockm.InputError, match="--capacity"):
        edit(capacity=None)
    edit()
    with pytest.raises(geockm.InputError, match="open in another"):
        edit()


@pytest.mark.skipif(os.name != "posix", reason="signals to a process group")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_the_command_prints_its_address_and_its_edits_outlive_it(edit, ending):
    line = [sys.executable, "-m", "geockm", "edit", "village.gpkg", "--capacity", "150", "--no-open", "-q"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, text=True, env=environment, start_new_session=True
    ) as process:
        try:
            Client(process.stdout.readline().strip()).act("take", territory="Ann", rows=[2, 8])
        finally:
            os.killpg(process.pid, getattr(signal, ending))
        assert process.stdout.read() == ""
    editor = edit()
    assert "change 2 areas" in editor.status()["offer"]
    assert "error" in editor.act("take", territory="Cy", rows=[3])  # which would overwrite them
    assert editor.act("restore")["update"]["byHand"] == [2, 8]
    assert editor.labels().count("Ann") == 6


def test_unsaved_edits_find_their_areas_in_a_file_that_has_changed(edit):
    editor = edit()
    editor.act("take", territory="Ann", rows=[2, 8])
    editor.quit()
    village().drop(index=8).iloc[::-1].to_file("village.gpkg")
    editor = edit()
    assert "1 area that the plan no longer has" in editor.status()["offer"]
    editor.act("restore")
    areas = editor.quit().areas
    assert sorted(areas["id"][areas["territory"] == "Ann"]) == ["a0", "a1", "a2", "a6", "a7"]


def test_edits_that_cannot_be_kept_are_said_to_be_at_risk(edit, tmp_path):
    editor = edit()
    (lock,) = (tmp_path / "state").rglob("*.lock")
    lock.with_suffix(".part").mkdir()
    assert "Save them now" in editor.act("take", territory="Ann", rows=[2])["status"]["risk"]
    assert editor.act("save")["status"]["risk"] == ""
