"""The web map on paper and on a phone."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.outputs.pictured import judged, town
from tests.outputs.web.chromium import PHONE
from tests.support import grid, need


def printed(seen):
    """The text of the page printed to A4 without background graphics, and a picture of its first sheet."""
    need(shutil.which("pdftoppm"), "Poppler")
    pdf = seen.page.pdf(format="A4", print_background=False)
    text, picture = (
        subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
        for command in (["pdftotext", "-raw", "-", "-"], ["pdftoppm", "-r", "40", "-l", "1", "-png"])
    )
    return text.decode(), np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)


def width_of_colour(picture):
    """Which share of a sheet's width has strong colour, in the rows of the map."""
    coloured = np.ptp(picture[len(picture) // 5 : len(picture) * 3 // 5], axis=2) > 70
    return coloured.any(axis=0).mean()


def test_on_paper_the_whole_plan_fits_and_every_round_and_fault_is_listed(visit):
    names = [f"R{number}x" for number in range(240)]
    seen = visit(judged(grid(*[[7] * 20] * 10, *[[9] * 20] * 2, territory=names), capacity=8))
    seen.page.click("#faults summary")
    seen.page.evaluate("map_plan.zoomIn(2, { animate: false }).getZoom()")
    zoom = seen.zoom()
    text, picture = printed(seen)
    assert set(re.findall(r"(R\d+x)\s+1\s+\d+%", text)) == set(names)
    assert len(re.findall(r"Territory R\d+x has 9", text)) == 40
    assert not re.search("Find|Demand|Leaflet", text)
    assert 0.75 < width_of_colour(picture) < 0.85  # the map's frame has 0.89
    assert seen.zoom() == zoom
    assert seen.page.locator(".folium-map").bounding_box()["height"] == 700


def test_on_paper_a_chosen_round_fills_the_page_under_its_figures(visit):
    seen = visit(judged(grid([10] * 12, territory=np.arange(12) // 2 + 1)))
    seen.find("Territory 3")
    text, picture = printed(seen)
    assert re.match(r"\s*Territory 3\s+load\s*20 / 150", text)
    assert width_of_colour(picture) > 0.5  # it is a sixth of the plan


@pytest.mark.parametrize("size", [(320, 568), (740, 360)])
def test_on_a_phone_nothing_is_cut_off_and_no_card_covers_the_map(visit, size):
    names = ["Alexandrina Montgomery-North", "Alexandrina Montgomery-South", "Bo"] * 2
    areas = town(territory=names, parcels=[1234.5] * 6, kilograms=[23456] * 6)
    plan = judged(areas, capacity={"demand": 100, "parcels": 5000, "kilograms": 90000})
    seen = visit(plan, **PHONE | {"viewport": dict(zip(("width", "height"), size, strict=True))})
    cut_off = """(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth + 1
        || cell.getBoundingClientRect().right > panel.getBoundingClientRect().right).length"""
    assert seen.page.locator("#territories td").count() == 18
    assert seen.page.locator("#territories td").evaluate_all(cut_off) == 0
    seen.find("montgomery south")
    for load in ("140 / 100", "46,912 / 90,000"):
        expect(seen.page.locator("#chosen dd", has_text=load)).to_be_in_viewport(ratio=1)
    assert seen.page.locator(".label .chosen").evaluate("tag => tag.scrollHeight - tag.clientHeight") <= 1
    seen.page.touchscreen.tap(*seen.spot(1))
    expect(seen.page.locator("#chosen h2")).to_have_text("Market")
    assert seen.page.locator(".leaflet-popup").count() == 0
    expect(seen.page.get_by_label("Faults")).to_be_hidden()
    seen.page.get_by_role("button", name="Key").tap()
    expect(seen.page.get_by_label("Faults")).to_be_visible()
