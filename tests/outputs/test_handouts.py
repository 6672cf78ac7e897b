"""The handouts, read back with Poppler and GDAL."""

import datetime as dt
import re
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib import font_manager

import geockm
from geockm.api import open_plan
from geockm.errors import InputError, OutputError
from geockm.outputs.maps import write_handouts
from geockm.outputs.printing.enlargements import Detail, Window
from geockm.outputs.printing.label_space import LabelSpace
from tests.outputs.pictured import KINDS, ODD_TEXTS, as_points, judged, lines, pdf_pages, town
from tests.support import grid, need, points


@pytest.fixture
def printed(tmp_path):
    """Write a plan's handouts, and give each page's text and the notices."""

    def read(plan, **keywords):
        notices = write_handouts(plan, tmp_path / "handouts.pdf", **keywords)
        return pdf_pages(tmp_path / "handouts.pdf"), notices

    return read


@pytest.mark.parametrize("kind", KINDS)
def test_an_overview_comes_first_and_then_a_page_for_each_postman(printed, kind):
    (overview, first, second, third), notices = printed(KINDS[kind]())
    assert "3 postmen" in overview
    assert all(
        text in first for text in ["Territory 1", "Load 90 of 150 (60%)", "A1 Mill Lane 40", "A2 Église 50"]
    )
    assert "Mill Lane" not in second + third
    assert re.search(r"\b[125]0+ m\b", first)
    assert notices == []


def test_a_long_list_goes_on_and_misses_no_area(printed):
    ids = [f"door-{number}" for number in range(400)]
    areas = points(np.random.default_rng(0).random((400, 2)) * 900, id=ids, territory=1)
    pages, _ = printed(judged(areas, capacity=400))
    assert "Territory 1, continued" in pages[2]
    assert re.findall(r"door-\d+", pages[0]) == []
    assert sorted(re.findall(r"door-\d+", "".join(pages))) == sorted(ids)


def test_users_text_is_printed_literally_and_a_long_one_is_cut(printed):
    pages, _ = printed(judged(town(name=[*ODD_TEXTS[:5], "two\nlines " * 60])))
    assert all(text in "".join(pages) for text in ODD_TEXTS[:5])
    assert re.search("two lines two.*… 20", pages[3])


def test_japanese_is_printed_with_the_systems_fonts(printed):
    need(any("CJK" in path for path in font_manager.findSystemFonts()), "the Noto CJK fonts")
    pages, notices = printed(judged(grid([10], name=["鳥取市立川町"], territory=["東"])))
    assert "Territory 東" in pages[1]
    assert "鳥取市立川町" in pages[1]
    assert notices == []


def test_letters_that_no_font_has_get_one_notice(printed, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    pages, (notice,) = printed(judged(grid([10, 10], name=["鳥取", "米子"], territory=[1, 1])))
    assert "鳥" in notice
    assert "Install a font" in notice
    assert "□□" in pages[1]


def test_faults_and_areas_without_a_territory_are_printed(printed):
    pages, _ = printed(judged(town(territory=[1, 2, 3, 1, 2, None]), capacity=100))
    assert "2 faults" in pages[0]
    assert "Load 140 of 100 (140%)" in pages[2]
    assert "Without a territory" in pages[4]
    assert "C2" in pages[4]


def test_each_demand_has_its_load_with_or_without_a_capacity(printed):
    pages, _ = printed(judged(town(parcels=[1, 2, 3, 4, 5, 6]), capacity={"demand": 150, "parcels": 10}))
    assert "parcels 5 of 10 (50%)" in pages[1]
    pages, _ = printed(judged(capacity=None, territories=3))
    assert "Load 90\n" in pages[1]


@pytest.fixture(scope="module")
def rounds():
    """Two rounds from a depot in the west: along Mill Lane and into the Quay, and the rest of the Quay."""
    xy = [*((40 * at, 9) for at in range(1, 6)), *((231, 40 * at) for at in range(1, 6))]
    addresses = {"street": ["Mill Lane"] * 5 + ["Quay"] * 5, "number": [2, 4, 6, 8, 10, 9, 7, 5, 3, 1]}
    doors = points(
        xy, id=[f"w{at}77" for at in range(10)], territory=[1] * 7 + [2] * 3, office="North", **addresses
    )
    plan = judged(doors[::-1].reset_index(drop=True), by="office")
    routes = lines(
        [(0, 0), (40, 0), (240, 0), (240, 80), (240, 0), (0, 0)],
        [(0, 0), (240, 0), (240, 120), (240, 200), (240, 0), (0, 0)],
    )
    stop = np.array([3, 2, 1, 7, 6, 5, 4, 3, 2, 1])
    return replace(
        plan,
        areas=plan.areas.assign(stop=stop, minute=stop * 10.0),
        territories=plan.territories.assign(
            walk_m=[280, 80], depot_m=[360, 800], minutes=[75.2, 80.2], day=80
        ),
        routes=routes.assign(territory=[1, 2]),
        streets=lines([(0, 0), (240, 0)], [(240, 0), (240, 300)]).assign(name=["Mill Lane", "Quay"]),
        depots=points([(0, 0)])[["geometry"]],
    )


def test_a_round_is_listed_in_walking_order_with_its_minutes(printed, rounds):
    (_, first, second), _ = printed(rounds)
    assert re.search(r"1 Mill Lane 2 to 10, even 5 10\s+2 Quay 9, 7 2 60\n", first)
    today = dt.date.today()
    for text in [
        "office North",
        f"{today.day} {today:%B %Y}",
        "Minutes 75 of 80",
        "1 h 15 min",
        "Start",
        "End",
    ]:
        assert text in first
    assert first.count("Mill Lane") == 2  # once on the map
    assert "77" not in first
    assert "Minutes 81 of 80" in second


def test_what_is_new_is_marked_and_what_is_gone_is_listed(printed, rounds):
    moved = pd.DataFrame({"before": [2, 2], "after": [1, 1]}, [3, 4])
    (first, second), _ = printed(replace(rounds, moved=moved, new=np.arange(10) == 9), only=[1, "2"])
    assert re.search(
        r"1 Mill Lane 2 1 10 new\s+2 Mill Lane 4 to 10, even 4 20\s+3 Quay 9, 7 2 60 from 2", first
    )
    assert "Gone" not in first
    assert re.search(r"Gone from this territory\s+To 1: Quay 7, 9", second)


def test_gpx_has_a_track_for_each_round_and_its_stops_in_order(rounds, tmp_path):
    path = tmp_path / "rounds.gpx"
    assert write_handouts(rounds, path) == []
    tracks, stops = (
        gpd.read_file(path, layer=name).to_crs(rounds.areas.crs) for name in ("tracks", "waypoints")
    )
    assert tracks["name"].tolist() == ["Territory 1", "Territory 2"]
    assert tracks.length.tolist() == pytest.approx([640, 880], abs=1)
    assert stops["name"].tolist()[:3] == ["Depot", "1. Mill Lane 2", "2. Mill Lane 4"]
    assert stops.geometry[1].distance(rounds.areas.geometry[9]) < 0.2
    write_handouts(rounds, path, only=[2])
    assert gpd.read_file(path, layer="waypoints")["desc"].tolist()[1:] == [
        f"Territory 2, minute {m}0" for m in "123"
    ]


def test_gpx_without_rounds_has_waypoints_with_literal_names(tmp_path):
    names = [*ODD_TEXTS[:5], "bell\x07"]
    (notice,) = write_handouts(judged(town(name=names, territory=[1] * 6)), tmp_path / "stops.gpx")
    assert "--streets" in notice
    assert gpd.read_file(tmp_path / "stops.gpx", layer="waypoints")["name"].tolist() == [*names[:5], "bell "]


def test_one_long_name_adds_no_page(printed):
    names = [f"Lot {number}" for number in range(100)]
    pages, _ = printed(
        judged(grid(*[[1] * 10] * 10, name=["long " * 99, *names[1:]], territory=["x" * 200] * 100))
    )
    assert len(pages) == 2


@pytest.mark.parametrize("seed", range(3))
def test_every_number_of_a_dense_centre_is_shown_on_some_map(seed):
    random = np.random.default_rng(seed)
    spots = np.concatenate([random.normal(0, 40, (70, 2)), random.uniform(-2000, 2000, (30, 2))])
    detail = Detail([str(number) for number in range(100)], spots, False, spots, np.empty((0, 2)))
    whole = Window.around(spots, (500, 400))
    closer = detail.enlargements(whole)
    shown = [view.holds(spots) for view in closer]
    assert shown
    for view, wanted in zip([whole, *closer], [~np.any(shown, axis=0), *shown], strict=True):
        middles = detail.place_numbers(view, view.label_space(), wanted)[wanted]
        boxes = shapely.box(*(middles - 4.5).T, *(middles + 4.5).T)
        assert shapely.union_all(boxes).area == pytest.approx(81 * wanted.sum())


def test_a_turned_label_takes_only_its_own_room():
    space = LabelSpace((100, 100))
    assert space.take(np.array([50, 50]), 80, 8, 45)
    assert [space.take(np.array(middle), 10, 8) for middle in [(70, 70), (70, 30), (2, 50)]] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("kind", "name", "only", "error", "cause"),
    [
        ("points", "handouts.docx", (), OutputError, r"\.pdf or \.gpx"),
        ("planar", "rounds.gpx", (), OutputError, "planar"),
        ("points", "handouts.pdf", ["Ann"], InputError, "no territory 'Ann'. The plan has 1, 2, 3"),
    ],
)
def test_handouts_that_cannot_be_made_are_refused(tmp_path, kind, name, only, error, cause):
    with pytest.raises(error, match=cause):
        write_handouts(KINDS[kind](), tmp_path / name, only=only)
    assert not list(tmp_path.iterdir())


def test_a_run_that_is_longer_than_a_page_misses_no_number(printed):
    numbers = np.arange(1000, 4000)
    doors = points(
        np.c_[numbers, numbers % 2] / 9, street="Long Road", number=numbers, territory=numbers // 2 % 2
    )
    pages, _ = printed(judged(doors, capacity=2000, contiguity=False), only=[0])
    listed = {int(number) for number in re.findall(r"\b[123]\d{3}\b", "".join(pages))}
    assert listed - {dt.date.today().year} == set(numbers[numbers // 2 % 2 == 0]) - {dt.date.today().year}


@pytest.mark.parametrize("nowhere", [None, shapely.Point(0, 0)])
def test_an_area_without_a_position_is_listed_but_not_mapped(printed, tmp_path, nowhere):
    areas = as_points(town()).to_crs(4326)
    areas.loc[0, "geometry"] = nowhere
    plan = judged(areas, allow_missing=True)
    (page,), _ = printed(plan, only=[1])
    assert "Mill Lane" in page
    assert " km" not in page
    write_handouts(plan, tmp_path / "stops.gpx", only=[1])
    assert gpd.read_file(tmp_path / "stops.gpx", layer="waypoints")["name"].tolist() == ["Église"]


def test_a_covers_handout_marks_what_is_taken_on_and_has_no_fault(printed):
    (page,), _ = printed(geockm.cover(judged(), ["2"]), only=[1])
    assert all(text in page for text in ["covering for 2", "from 2"])
    assert not re.search("(?i)fault|over its|pieces", page)


def test_a_saved_plans_handouts_follow_its_real_round(printed, tmp_path):
    numbers = np.arange(2, 22, 2)
    doors = points(np.c_[numbers * 10, [8] * 10], street="Mill Lane", number=numbers, territory=1)
    day = {"door": 60, "speed": 6, "depot": points([(-480, 0)])}
    judged(doors, streets=lines([(-500, 0), (300, 0)]), **day).to_file(tmp_path / "plan.gpkg")
    plan = open_plan(tmp_path / "plan.gpkg")
    (page,), _ = printed(plan, only=[1])
    assert re.search(r"Mill Lane (2 to 20, even 10 [56]|20 to 2, even 10 [67])\n", page)
    assert "Minutes 24" in page
    plan.to_handouts(tmp_path / "round.gpx")
    track = gpd.read_file(tmp_path / "round.gpx", layer="tracks").to_crs(doors.crs)
    assert track.length.tolist() == pytest.approx([2 * 680], abs=2)
