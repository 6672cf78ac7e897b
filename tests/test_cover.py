import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import geockm
from geockm.api import open_plan
from geockm.cli.commands import geockm as command
from tests.geometry.support import layer
from tests.support import SAMPLE, grid, points


@pytest.fixture(scope="module")
def town():
    return geockm.assign(SAMPLE, capacity=150, effort="fast")


def row(names, each=6, demand=10, **columns):
    """Territories of so many squares each, side by side."""
    return grid([demand] * each * len(names), territory=np.repeat(list(names), each), **columns)


@pytest.mark.parametrize("absent", [[1, 2], [3, 9], ["5", " 12"]])
def test_two_of_twelve_away_leave_even_loads_and_everyone_their_own_areas(town, absent):
    cover, away = geockm.cover(town, absent), town.labels.isin(map(int, absent))
    assert cover.valid
    assert cover.postmen == 10
    assert cover.territories["load"].max() <= 1.03 * 173
    assert cover.labels[~away].equals(town.labels[~away])
    assert cover.areas["moved_from"].notna().equals(away)
    assert cover.stand_ins["over"].tolist() == (cover.stand_ins["load"] - 150).tolist()


def test_each_stand_in_takes_the_end_that_is_nearer():
    cover = geockm.cover(row("ABC"), "b", capacity=60)
    assert "".join(cover.labels) == "A" * 9 + "C" * 9
    assert cover.absent == ["B"]
    assert "The worst overtime is 50.0%" in cover.summary()


def test_overtime_is_a_share_of_each_ones_own_capacity():
    roster = pd.DataFrame({"name": list("ABCD"), "capacity": [100, 60, 50, 60]})
    cover = geockm.cover(row("ABC", each=5), "B", roster=roster)
    assert cover.territories["load"].tolist() == [100, 50]
    assert any("not called on: D" in notice for notice in cover.notices)


def test_few_are_disturbed_where_there_is_room_and_at_most_eight_where_there_is_none():
    areas = row("ABCDEFGHIJKLMNOP", each=24, demand=1)
    assert geockm.cover(areas, "H", capacity=40).stand_ins["territory"].tolist() == ["G", "I"]
    assert geockm.cover(areas, "H", capacity=24).stand_ins["over"].tolist() == [3] * 8


def test_one_postman_may_cover_rounds_that_lie_apart():
    assert set(geockm.cover(row("ABC"), ["A", "C"], capacity=60).labels) == {"B"}


def test_without_a_limit_the_work_is_made_even():
    assert geockm.cover(row("ABCD"), "A").territories["load"].tolist() == [80] * 3


def test_stand_ins_come_from_the_same_group_and_take_what_belongs_together():
    areas = row("ABCD", office=np.repeat([1, 1, 1, 2], 6), postcode=np.arange(24) // 3)
    cover = geockm.cover(areas, "C", capacity=60, by="office", together="postcode")
    assert cover.valid
    assert cover.territories["load"].tolist() == [90, 90, 60]
    with pytest.raises(geockm.InputError, match="In office 2: Everybody is absent"):
        geockm.cover(areas, "D", capacity=60, by="office")


def test_the_way_to_a_piece_counts_in_a_day_and_own_stops_keep_their_order():
    x = np.r_[np.arange(40) * 10, 1000 + np.arange(20) * 10]
    doors = points(np.c_[x, np.full(60, 5)], territory=np.repeat(list("ABC"), 20))
    plan = geockm.check(doors, streets=layer([(0, 0), (1200, 0)]), door=120, day=50)
    cover = geockm.cover(plan, "B")
    assert np.ptp(cover.territories["minutes"]) < 3
    assert cover.stand_ins["takes"].tolist() == [13, 7]
    assert cover.areas["stop"][:20].rank().tolist() == plan.areas["stop"][:20].tolist()


def test_a_second_absence_keeps_what_the_first_moved():
    cover = geockm.cover(geockm.cover(row("ABCD"), "A", capacity=60), "D")
    assert cover.absent == ["A", "D"]
    assert cover.areas["moved_from"].fillna("").tolist() == ["A"] * 6 + [""] * 12 + ["D"] * 6


@pytest.mark.parametrize(("absent", "message"), [("X", "Its rounds are A, B"), ([], "who is away")])
def test_an_unknown_name_is_refused(absent, message):
    with pytest.raises(geockm.InputError, match=message):
        geockm.cover(row("AB"), absent, capacity=60)


def test_the_command_writes_a_plan_that_opens_as_a_cover(town, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    town.to_file("town.gpkg")
    result = CliRunner().invoke(command, ["cover", "town.gpkg", "--absent", "4", "--json", "--no-map", "-q"])
    assert result.exit_code == 0
    assert sum(each["takes"] for each in json.loads(result.stdout)["stand_ins"]) == (town.labels == 4).sum()
    assert gpd.read_file("maps/town_cover.gpkg", layer="areas")["moved_from"].dropna().unique() == [4]
    opened = open_plan("maps/town_cover.gpkg")
    assert (opened.options["absent"], opened.faults) == (["4"], ())
    assert not geockm.check("maps/town_cover.gpkg").valid
