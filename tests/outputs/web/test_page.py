"""The web map as a planner uses it."""

from itertools import combinations

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

import geockm
from geockm.outputs.cartography import map_layers
from geockm.outputs.cartography.colours import BARRIER, FAULT
from geockm.outputs.web.page_data import ROUND_INK
from tests.outputs.pictured import KINDS, ODD_TEXTS, judged, lines, town
from tests.outputs.web.chromium import PHONE
from tests.outputs.web.walked import high_street
from tests.support import grid, points, square

NAMES = "#territories tbody td:first-child"
CHOSEN = "#territories [aria-current] td:first-child"
POPUP = ".leaflet-popup .card"


def test_the_panel_gives_the_figures_and_a_bar_for_each_load(visit):
    seen = visit(judged())
    assert seen.texts("#headline, #verdict") == ["3 postmen", "1 above the lower bound"]
    assert seen.texts("#facts div") == ["Lower bound2", "Areas6", "Capacity150", "Loads30 to 140"]
    assert seen.texts("#territories td.load") == ["90 / 150", "140 / 150", "30 / 150"]
    widths = seen.page.locator(".bar i").evaluate_all("bars => bars.map((bar) => bar.style.width)")
    assert widths == ["60%", "93%", "20%"]
    assert seen.requests == []


def test_the_list_sorts_both_ways(visit):
    seen = visit(judged())
    seen.page.click("th >> text=Load")
    assert seen.texts(NAMES) == ["3", "1", "2"]
    seen.page.click("th >> text=Load")
    assert seen.texts(NAMES) == ["2", "1", "3"]


def test_a_row_zooms_to_its_territory_and_escape_shows_all_again(visit):
    seen = visit(judged(grid([10] * 12, territory=np.arange(12) // 2 + 1)))
    whole, colour = seen.zoom(), seen.colour(2)
    seen.page.click("#territories tbody tr >> nth=0")
    seen.page.wait_for_function(f"map_plan.getZoom() > {whole + 1}")
    assert seen.texts(CHOSEN) == seen.texts(".label .chosen") == ["1"]
    assert sum(seen.colour(2, offset=-40)) > sum(colour)  # the others fade
    seen.page.keyboard.press("Escape")
    seen.page.wait_for_function(f"Math.abs(map_plan.getZoom() - {whole}) < 0.01")
    assert seen.texts(CHOSEN) == []


def test_the_last_of_several_quick_choices_wins(visit):
    seen = visit(judged(grid([10] * 12, territory=np.arange(12) // 4 + 1)), reduced_motion="no-preference")
    seen.page.locator("#territories tbody tr").evaluate_all("rows => rows.forEach((row) => row.click())")
    seen.page.locator(".label .chosen").wait_for()
    assert seen.texts(".label .chosen") == ["3"]
    assert (seen.spot(9)[0] + seen.spot(10)[0]) / 2 == pytest.approx((352 + 1100) / 2, abs=3)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "pole"])
def test_any_kind_of_area_tells_what_it_is_when_pointed_at_or_clicked(visit, kind):
    plan = KINDS[kind]()
    seen = visit(plan)
    row = 3  # whole on one side of the antimeridian
    assert seen.spot(5)[0] - seen.spot(row)[0] > 200
    seen.page.mouse.move(*seen.spot(row))
    assert seen.texts(".leaflet-tooltip :is(h2, h3, dd)")[:4] == ["Église", "A2", "50", "Territory 1"]
    seen.page.mouse.click(*seen.spot(row))
    assert "Église" in seen.page.text_content(POPUP)
    assert seen.texts(CHOSEN) == ["1"]


@pytest.mark.parametrize("kind", ["planar", "pole"])
def test_a_plan_that_no_tiles_cover_has_no_background(visit, kind):
    plan = KINDS[kind]()
    seen = visit(plan, plan.explore())
    seen.page.wait_for_timeout(200)
    assert sorted(seen.texts(".label")) == ["1", "2", "3"]
    assert seen.requests == []


@pytest.mark.parametrize("metres", [0, 1, 100_000, 1_000_000])
def test_the_first_view_fits_a_plan_of_any_extent(visit, metres):
    seen = visit(judged(points([(0, 0), (metres, 0)], territory=[1, 1])))
    (west, _), (east, _) = seen.spot(0), seen.spot(1)
    assert 352 < west <= east < 1100
    assert east - west > 100 or metres <= 1
    seen.page.mouse.click(*seen.spot(1))
    assert seen.texts("#headline, .leaflet-popup h3") == ["1 postman", "Territory 1"]


def test_search_finds_by_id_or_name_whatever_the_case_or_accent(visit):
    seen = visit(judged())
    seen.page.fill("#search", "market")
    assert seen.texts("#results span") == ["B1 Market", "B2 Market Hall"]
    seen.find("EGLISE")
    assert seen.texts(f"{POPUP} h2") == ["Église"]
    seen.find("c2")
    assert seen.texts(CHOSEN) == ["3"]
    seen.find("nowhere")
    assert seen.texts("#results li, #tally") == ["Nothing found"]


def test_the_switch_colours_by_utilisation_or_demand(visit):
    seen = visit(judged())
    assert seen.colour(0) == seen.colour(3) != seen.colour(1)
    seen.page.get_by_label("Utilisation").check()
    assert sum(seen.colour(1)) < sum(seen.colour(0)) < sum(seen.colour(2))  # the fuller, the darker
    seen.page.get_by_label("Demand").check()
    assert sum(seen.colour(4)) < sum(seen.colour(0)) < sum(seen.colour(2))
    assert seen.texts("#key h2") == ["demand per area"]


def test_the_keyboard_reaches_everything(visit):
    seen = visit(judged())
    for key in ["Tab", "Tab", "ArrowRight", *["Tab"] * 5, "ArrowDown", "ArrowDown"]:
        seen.page.keyboard.press(key)
    assert seen.page.get_by_label("Utilisation").is_checked()
    assert seen.texts(CHOSEN) == ["3"]


def test_on_a_phone_the_panel_lies_below_the_map_and_a_tap_chooses(visit):
    seen = visit(judged(), **PHONE)
    panel, view = (seen.page.locator(part).bounding_box() for part in ("#panel", ".folium-map"))
    assert panel["width"] == view["width"] == 375
    assert panel["y"] == pytest.approx(view["height"], abs=1)
    seen.page.touchscreen.tap(*seen.spot(2))
    assert seen.texts("#chosen h2") == ["Quay"]
    expect(seen.page.locator("#chosen .card")).to_be_in_viewport(ratio=1)


def test_labels_never_overlap(visit):
    names = [f"Round {number}" for number in range(144)]
    seen = visit(judged(grid(*[[1] * 12] * 12, territory=names)))
    edges = seen.page.locator(".label span").evaluate_all(
        "all => all.map((one) => one.getBoundingClientRect())"
    )
    boxes = [shapely.box(box["left"], box["top"], box["right"], box["bottom"]) for box in edges]
    assert 20 < len(boxes) < len(names)
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))


def test_users_text_is_shown_literally(visit):
    demand = "<i>{{letters}}</i>"
    areas = town(id=ODD_TEXTS, name=ODD_TEXTS, territory=ODD_TEXTS).rename(columns={"demand": demand})
    seen = visit(judged(areas, demand=demand))
    assert sorted(seen.texts(NAMES)) == sorted(seen.texts(".label")) == sorted(ODD_TEXTS)
    for text in ODD_TEXTS:
        seen.page.fill("#search", text)
        assert seen.texts("#results span")[:2] == [f"Territory {text}", f"{text} {text}"]
        seen.page.click("#results li >> nth=1")
        seen.page.locator(f"{POPUP} h2").last.wait_for()
        assert seen.texts(f"{POPUP} h2")[-1] == text
    assert demand in seen.texts(f"{POPUP} dt")


def test_faults_are_listed_and_drawn(visit):
    plan = judged(town(territory=["Ann", "Bo", "Ann", None, "Bo", "Cy"]), capacity=100)
    seen = visit(plan)
    assert {fault.kind for fault in plan.faults} == {"overloaded", "split", "unassigned"}
    assert seen.texts("#faults li") == [fault.message for fault in plan.faults]
    assert sorted(seen.texts(".label .fault")) == ["Ann", "Bo"]
    assert seen.page.locator(".bar.over").count() == 1
    seen.page.mouse.move(*seen.spot(3))
    assert seen.texts(".leaflet-tooltip h3") == ["No territory"]
    assert seen.count_pixels(FAULT) > 1000
    seen.page.get_by_label("Faults").uncheck()
    assert seen.count_pixels(FAULT) == 0
    seen.page.click(f"#faults li >> nth={[fault.kind for fault in plan.faults].index('overloaded')}")
    assert seen.texts(CHOSEN) == ["Bo"]


def test_a_replan_shows_what_moved_from_where_to_where(visit):
    areas = grid([60, 60, 60, 60, 10], territory=["Ann", "Ann", "Ann", "Bo", None])
    seen = visit(geockm.replan(areas, capacity=150))
    assert "Ann → Bo" in seen.texts("#moves li span")
    seen.page.mouse.move(*seen.spot(2))
    assert seen.texts(".leaflet-tooltip p") == ["Moved from Ann to Bo"]
    assert seen.texts("#key label") == ["Moved", "New"]


def test_streets_and_barriers_are_drawn(visit):
    streets = lines(*([(x, -50), (x, 50)] for x in (50, 150, 250)), [(50, 50), (250, 50)])
    seen = visit(judged(streets=streets, barriers=lines([(200, -100), (200, 100)])))
    assert seen.texts("#key label") == ["Streets", "Barriers", "Chosen round"]
    assert seen.count_pixels(BARRIER) > 100
    before = seen.page.screenshot(clip={"x": 400, "y": 100, "width": 600, "height": 400})
    seen.page.get_by_label("Streets").uncheck()
    assert seen.page.screenshot(clip={"x": 400, "y": 100, "width": 600, "height": 400}) != before


def test_a_crossing_is_drawn(visit):
    areas = grid([10, 10], territory=[1, 1])
    seen = visit(judged(areas.set_geometry([square(0, 0), square(600, 0)], crs=areas.crs)))
    ink = seen.count_pixels("#22303c")
    seen.page.get_by_label("Crossings").uncheck()
    assert seen.count_pixels("#22303c") < ink - 100


def test_each_demand_has_its_bar_and_its_colouring(visit):
    seen = visit(judged(town(parcels=[1, 2, 3, 4, 5, 6]), capacity={"demand": 150, "parcels": 10}))
    assert seen.texts("#territories tbody tr:first-child .load") == ["90 / 150", "5 / 10"]
    assert seen.texts("#colourings label") == ["Territory", "Utilisation", "demand", "parcels"]


def test_a_plan_without_a_capacity_compares_loads(visit):
    seen = visit(judged(capacity=None, territories=3))
    assert seen.texts("#territories td.load") == ["90", "140", "30"]
    assert seen.texts("#colourings label")[1] == "Load"
    assert "NaN" not in seen.page.text_content("#panel")


def test_a_row_without_geometry_is_counted_and_found(visit):
    areas = town(territory=[1, 2, 3, 1, 2, None])
    areas.loc[5, "geometry"] = None
    seen = visit(judged(areas, allow_missing=True))
    assert seen.texts("#notes p") == ["Not drawn: 1 row without a usable position."]
    seen.page.fill("#search", "C2")
    assert seen.texts("#results small") == ["no position"]
    seen.page.press("#search", "Enter")


def test_a_large_plan_shows_outlines_and_faults_only(visit, monkeypatch):
    monkeypatch.setattr(map_layers, "MOST_DRAWN", 5)
    seen = visit(judged(town(territory=[1, 2, 3, 1, 2, None])))
    assert "outlines only" in seen.page.text_content("#notes")
    assert "Mill Lane" not in seen.page.content()
    seen.page.mouse.click(*seen.spot(0))
    assert seen.texts(f"{POPUP} :is(h2, h3)") == ["Territory 1"]
    seen.find("C2")
    assert seen.texts(f"{POPUP} h3")[-1] == "No territory"


def test_days_are_bars_and_a_chosen_round_is_drawn_and_followed_stop_by_stop(visit):
    doors, options = high_street()
    plan = geockm.check(doors, **options)
    seen = visit(plan)
    assert seen.texts("#territories .load") == ["Day", "9 / 30 min", "21 / 30 min"]
    assert seen.texts("#key label") == ["Streets", "Chosen round", "Depot"]
    assert seen.count_pixels(ROUND_INK) == 0
    seen.page.evaluate("""() => {
        const { fillText } = CanvasRenderingContext2D.prototype;
        window.written = {};
        CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
            written[text] = x + this.canvas.getBoundingClientRect().left;
            fillText.call(this, text, x, y);
        };
    }""")
    seen.page.click("td.name >> text=Bo")
    assert seen.count_pixels(ROUND_INK) > 500
    order = plan.areas[plan.labels == "Bo"].sort_values("stop").index
    written = seen.page.evaluate("written")
    for text, row in (("Start", order[0]), ("End", order[-1])):
        assert written[text] == pytest.approx(seen.spot(row)[0], abs=3)
    assert "From depot" not in written  # since it is in view
    seen.page.evaluate("map_plan.panBy([250, 0], { animate: false }).getZoom()")
    assert seen.page.evaluate("written")["From depot"] < seen.spot(3)[0]
    for stop, row in enumerate(order, 1):
        seen.page.keyboard.press("n")
        assert seen.texts(f"{POPUP} h2") == [doors["name"][row]]
        assert f"stop{stop} of 5" in seen.texts(f"{POPUP} dl div")
