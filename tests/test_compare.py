"""What changes between two plans, in Python, on the screen and in files."""

import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import geockm
from geockm.cli.commands import geockm as command
from tests.outputs.pictured import ODD_TEXTS, in_degrees, judged, pdf_pages, town
from tests.support import grid, points

IDS = [f"B{number}" for number in range(24)]
PAIRS = np.arange(24) // 2 + 1


def row_of(labels, **options):
    return judged(grid([10] * 24, id=IDS, territory=labels), **options)


def figures(comparison, *columns):
    return comparison.territories[list(columns)].to_numpy().tolist()


def run(*words):
    return CliRunner().invoke(command, ["compare", "-q", *map(str, words)], catch_exceptions=False)


@pytest.fixture(scope="module")
def merged():
    """The third column of the town goes to the second, and one square of that to the first."""
    return geockm.compare(judged(), judged(town(territory=[1, 1, 2, 1, 2, 2])[::-1]))


def test_each_postman_has_old_and_new_loads_and_areas_gained_and_lost(merged):
    told = merged.to_dict()
    assert (told["postmen_before"], told["postmen_after"], told["moved_areas"]) == (3, 2, 3)
    assert [
        (
            row["territory"],
            row["status"],
            row["load_before"],
            row["load_after"],
            sorted(row["gained"]),
            sorted(row["lost"]),
        )
        for row in told["per_territory"]
    ] == [
        (1, "changed", 90, 150, ["B1"], []),
        (2, "changed", 140, 110, ["C1", "C2"], ["B1"]),
        (3, "gone", 30, 0, [], ["C1", "C2"]),
    ]
    assert merged.totals.loc["Heaviest load"].tolist() == [140, 150, 10]
    assert merged.summary().startswith("3 postmen before, 2 after: 1 saved.\n3 of 6 areas (50.0%) moved")
    assert "Gains 1 area from 2: Market\n" in merged.summary()


@pytest.mark.parametrize(
    "names", [13 - PAIRS, PAIRS % 12 + 1, PAIRS + (PAIRS > 7), [f"Round {name}" for name in PAIRS]]
)
def test_names_that_were_dealt_anew_are_paired_by_overlap(names):
    names = list(names)
    names[1] = names[2]
    comparison = geockm.compare(row_of(PAIRS), row_of(names))
    assert (comparison.paired_by, comparison.areas["id"].tolist()) == ("overlap", ["B1"])
    assert [names[4], 3] in figures(comparison, "territory", "territory_before")


def test_two_who_swap_their_rounds_are_paired_by_name_and_a_renamed_one_moves_nothing():
    comparison = geockm.compare(row_of(PAIRS), row_of([2, 2, 1, 1, *PAIRS[4:-2], 99, 99]))
    assert (comparison.paired_by, comparison.moved_areas) == ("name", 4)
    assert figures(comparison, "territory", "territory_before", "status")[-1] == [99, 12, "same"]


def test_the_people_of_a_roster_are_never_taken_for_each_other():
    roster = pd.DataFrame({"name": ["Ann", "Bo"], "capacity": 200})
    old, new = (row_of(np.repeat(names, 12), roster=roster) for names in (["Ann", "Bo"], ["Bo", "Ann"]))
    assert geockm.compare(old, new).moved_areas == 24


def test_a_territory_that_is_gone_is_not_taken_for_the_one_that_now_has_its_name():
    comparison = geockm.compare(row_of(PAIRS), row_of(np.maximum(PAIRS - 1, 1)))
    (gone,) = comparison.territories.query("status == 'gone'")["territory"]
    assert gone in ("old 1", "old 2")
    assert comparison.new.moved["before"].tolist() == [gone, gone]


def test_areas_that_only_one_plan_serves_are_no_moves():
    old, new = judged(town(territory=[1, 2, 3, None, 2, 3])), judged(town()[:-1])
    comparison = geockm.compare(old, new)
    told = comparison.to_dict()
    assert (told["moved_areas"], told["added_areas"], told["removed_areas"]) == (0, 1, 1)
    assert comparison.new.new.tolist() == [False, False, False, True, False]
    assert "Gains 1 area, new: Église" in comparison.summary()
    assert "Loses 1 area, no longer served: C2" in comparison.summary()


def test_changes_are_told_by_street():
    doors = points([(10 * at, 0) for at in range(8)], id=IDS[:8], street="Mill Lane", number=range(2, 18, 2))
    old, new = (judged(doors.assign(territory=[1] * cut + [2] * (8 - cut))) for cut in (2, 5))
    assert geockm.compare(old, new).transfers.to_numpy().tolist() == [[2, 1, 3, 3, "Mill Lane 6 to 10, even"]]


def test_todays_rounds_are_measured_like_the_new_plan():
    areas = town(today=list("aabaab"), parcels=[1, 2, 3, 4, 5, 6])
    new = geockm.check(areas, demand="parcels", capacity=10)
    comparison = geockm.compare(areas.drop(columns="territory"), new, territory="today")
    assert comparison.totals.loc[["Postmen", "Demand", "Faults"], "before"].tolist() == [2, 21, 1]
    assert comparison.totals.loc["Postmen", "after"] == 3


def test_a_table_of_ids_and_rounds_is_laid_over_the_other_plan(tmp_path):
    (tmp_path / "today.csv").write_text("ID;Round\nC2;b\nA1;a\nA2;a\nB1;b\nB2;b\nC1;b\nX9;b\n")
    comparison = geockm.compare(tmp_path / "today.csv", town(), territory="round")
    assert figures(comparison, "territory_before", "load_before")[0] == ["a", 90]
    assert (comparison.old.postmen, comparison.moved_areas) == (2, 2)
    assert "1 row" in comparison.old.notices[-1]


def test_without_ids_only_the_very_same_rows_are_joined():
    plain = town().drop(columns="id")
    assert geockm.compare(plain, plain.assign(territory=[1, 1, 3, 1, 2, 3])).moved_areas == 1
    with pytest.raises(geockm.InputError, match="--id"):
        geockm.compare(plain, plain[::-1])
    with pytest.raises(geockm.InputError, match="no area in common"):
        geockm.compare(town(), town(id=IDS[6:12]))
    with pytest.raises(geockm.InputError, match="different places"):
        geockm.compare(town(), in_degrees(town(), -74, 40.7))
    with pytest.raises(geockm.InputError, match="Cannot use the new plan"):
        geockm.compare(town(), town().drop(columns="territory"))


def test_replan_ends_as_compare_begins():
    old = judged()
    new = geockm.replan(old, capacity=110, n_jobs=1, effort="fast")
    first = geockm.compare(old, new).summary().split("\n\n")[0]
    assert "moved" in first
    assert first in new.summary().split("\n\n")


def test_the_workbook_keeps_users_text_as_text(tmp_path):
    areas = town(name=["=1+1", *ODD_TEXTS[1:]], id=["007", "07", "7", "1E5", "+1", "@x"])
    old, new = (
        areas.assign(territory=names) for names in (["=A1"] * 3 + ["b"] * 3, ["b"] + ["=A1"] * 2 + ["b"] * 3)
    )
    geockm.compare(old, new).to_file(tmp_path / "changes.xlsx")
    book = openpyxl.load_workbook(tmp_path / "changes.xlsx")
    assert list(book["areas"].values) == [
        ("id", "name", "from", "to", "demand"),
        ("007", "=1+1", "=A1", "b", 40),
    ]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_the_pdf_has_the_totals_both_maps_and_each_change(merged, tmp_path):
    assert merged.to_file(tmp_path / "changes.pdf") == []
    (page,) = pdf_pages(tmp_path / "changes.pdf")
    for text in [
        "1 saved",
        "Before",
        "Moved",
        "Postmen 3 2 -1",
        "3 (gone) 0 2 2 0 30 0",
        "Loses 2 areas to 2: C2; Quay",
    ]:
        assert text in page


def test_the_command_prints_json_writes_a_map_and_replaces_neither_plan(tmp_path):
    old, new = tmp_path / "old.gpkg", tmp_path / "new.xlsx"
    judged().to_file(old)
    judged(town(territory=[1, 1, 2, 1, 2, 2])).to_file(new)
    result = run(old, new, "--json", "--map", tmp_path / "map.html")
    assert (result.exit_code, json.loads(result.stdout)["moved_areas"]) == (0, 3)
    assert re.search(r'"before":"3","after":"2"', (tmp_path / "map.html").read_text("utf-8"))
    for target, cause in ((new, "is an input"), (tmp_path / "changes.doc", ".xlsx or .pdf")):
        result = run(old, new, "-o", target, "--force")
        assert (result.exit_code, cause in result.stderr) == (2, True)
