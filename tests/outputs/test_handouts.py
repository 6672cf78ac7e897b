"""The handouts, read back with Poppler."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib import font_manager

from geockm.errors import OutputError
from geockm.outputs.printing.handouts import write_handouts
from tests.outputs.pictured import KINDS, ODD_TEXTS, judged, town
from tests.support import grid, need, points


@pytest.fixture
def printed(tmp_path):
    """Write a plan's handouts, and give each page's text and the notices."""
    need(shutil.which("pdftotext"), "Poppler's pdftotext")

    def read(plan):
        notices = write_handouts(plan, tmp_path / "handouts.pdf")
        text = subprocess.check_output(
            ["pdftotext", "-layout", tmp_path / "handouts.pdf", "-"], encoding="utf-8"
        )
        return [re.sub(" +", " ", page) for page in text.split("\f")[:-1]], notices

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


def test_handouts_are_a_pdf(tmp_path):
    with pytest.raises(OutputError, match=r"\.pdf"):
        write_handouts(judged(), tmp_path / "handouts.docx")
