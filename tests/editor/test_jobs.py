"""Whole jobs in real Chromium against the real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import geockm
from tests.editor.running import village
from tests.outputs.pictured import ODD_TEXTS, as_points
from tests.outputs.web.chromium import PHONE, visits
from tests.outputs.web.walked import high_street


@pytest.fixture
def tab(browser):
    """Open an editor's page."""
    with visits(browser) as open_page:
        yield lambda editor, areas=None, **device: open_page(
            editor.address, geockm.check(village() if areas is None else areas, capacity=150), **device
        )


def shows(seen, *loads):
    expect(seen.page.locator("td.load")).to_have_text([f"{load} / 150" for load in loads])


def press(seen, name):
    seen.page.get_by_role("button", name=name, exact=True).click()


def drag(seen, *spots):
    seen.page.mouse.move(*spots[0])
    seen.page.mouse.down()
    for spot in spots[1:]:
        seen.page.mouse.move(*spot)
    seen.page.mouse.up()


def test_preview_click_undo_redo_and_save(edit, tab):
    seen = tab(edit())
    seen.page.mouse.click(*seen.spot(0))
    seen.page.mouse.move(*seen.spot(2))
    assert seen.texts(".preview :is(h3, dd)") == [
        "Territory Ann",
        "100 → 130 / 150",
        "Territory Bo",
        "100 → 70 / 150",
    ]
    seen.page.mouse.click(*seen.spot(2))
    shows(seen, 130, 70, 100)
    seen.page.mouse.move(*seen.spot(9))
    expect(seen.page.locator(".preview .fault").first).to_contain_text("cuts off 1 area")
    seen.page.mouse.click(*seen.spot(8))
    shows(seen, 150, 50, 100)
    seen.page.mouse.move(0, 0)
    assert seen.colour(8) == seen.colour(0) != seen.colour(9)
    press(seen, "Undo")
    shows(seen, 130, 70, 100)
    press(seen, "Redo")
    expect(seen.page.locator("#standing")).to_have_text("Unsaved edits")
    press(seen, "Save")
    expect(seen.page.locator("#standing")).to_have_text("Saved")
    assert geockm.check("maps/village_edited.gpkg").territories["load"].tolist() == [150, 50, 100]
    assert seen.requests == []
    press(seen, "Quit")
    expect(seen.page.locator("#alarm")).to_have_text("The editor has ended, and this tab can be closed.")


@pytest.mark.parametrize("areas", [village(), as_points(village())], ids=["polygons", "points"])
def test_a_stroke_of_the_brush_or_the_lasso_is_one_step(edit, tab, areas):
    seen = tab(edit(areas), areas)
    seen.page.mouse.click(*seen.spot(0))
    seen.page.get_by_label("Brush").check()
    drag(seen, seen.spot(1), seen.spot(4))
    shows(seen, 160, 60, 80)
    expect(seen.page.locator("#faults li").first).to_contain_text("10 over")
    press(seen, "Undo")
    seen.page.get_by_label("Lasso").check()
    (left, top), (right, bottom) = seen.spot(2), seen.spot(9)
    corners = [(left - 20, top - 20), (right + 50, top - 20), (left - 20, bottom + 50)]
    drag(seen, *corners)  # a triangle, which misses the fourth square
    shows(seen, 160, 40, 100)


def test_new_rename_and_dissolve_with_any_text(edit, tab):
    seen = tab(edit())
    press(seen, "New territory")
    seen.page.get_by_label("Name", exact=True).fill("bo")
    press(seen, "OK")
    expect(seen.page.locator("#naming [role=alert]")).to_contain_text("already a territory Bo")
    seen.page.get_by_label("Name", exact=True).fill("Dee")
    press(seen, "OK")
    seen.page.mouse.click(*seen.spot(5))
    shows(seen, 100, 100, 70, 30)
    for text in ODD_TEXTS[1:4]:
        press(seen, "Rename")
        seen.page.get_by_label("Name", exact=True).fill(text)
        press(seen, "OK")
        expect(seen.page.locator("#target h3")).to_have_text(f"Territory {text}")
        seen.page.reload()
        seen.page.locator("td.name", has_text=text).click()
    press(seen, "Dissolve")
    shows(seen, 100, 100, 70)
    assert "No territory is given to 1 area" in seen.page.text_content("#faults li")


def test_repair_keeps_what_was_placed_shows_what_it_moved_and_is_one_step(edit, tab):
    editor = edit()
    editor.act("take", territory="Ann", rows=[2, 3, 9])
    seen = tab(editor)
    press(seen, "Repair")
    expect(seen.page.locator("#message")).to_contain_text("Repair moved", timeout=300_000)  # it may compile
    assert seen.page.is_hidden("#faults")
    assert [editor.labels()[row] for row in (2, 3, 9)] == ["Ann"] * 3
    assert any(move.startswith("Ann → ") for move in seen.texts("#moves li span"))
    press(seen, "Undo")
    shows(seen, 180, 20, 100)
    assert seen.page.is_hidden("#moves")


def test_by_keyboard_alone(edit, tab):
    seen = tab(edit())

    def keys(*names):
        for name in names:
            seen.page.keyboard.press(name)

    keys("m", "ArrowUp", "ArrowLeft", "Enter")  # from the middle of the map, where Bo's four squares meet
    assert seen.texts("#target h3") == ["Territory Bo"]
    keys(*["Shift+ArrowLeft"] * 3, "Enter")
    shows(seen, 80, 120, 100)
    keys("b", "Enter", "Shift+ArrowDown", "Enter")
    shows(seen, 40, 160, 100)
    keys("Control+z", "Control+z", "Control+y", "F2", "Z", "Enter")
    expect(seen.page.locator("td.name")).to_have_text(["Ann", "Cy", "Z"])
    seen.find("a4")
    keys("c", "Enter")
    shows(seen, 80, 80, 140)
    keys("Control+s")
    expect(seen.page.locator("#standing")).to_have_text("Saved")


def test_by_touch(edit, tab):
    seen = tab(edit(), **PHONE)
    seen.page.touchscreen.tap(*seen.spot(2))
    seen.page.touchscreen.tap(*seen.spot(1))
    shows(seen, 80, 120, 100)
    seen.page.get_by_label("Brush").tap()
    finger = seen.page.context.new_cdp_session(seen.page)
    for kind, rows in (("touchStart", [3]), ("touchMove", [4]), ("touchMove", [10])):
        touches = [dict(zip("xy", seen.spot(row), strict=True)) for row in rows]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    expect(seen.page.locator(".preview dd").first).to_have_text("120 → 180 / 150")
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    shows(seen, 80, 180, 40)
    for name in ("Undo", "Repair", "Save", "Quit", "Rename"):
        expect(seen.page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_edits_outlive_a_reload_a_second_tab_and_the_server(edit, tab):
    editor = edit()
    first, second = tab(editor), tab(editor)
    for row in (0, 2):
        first.page.mouse.click(*first.spot(row))
    shows(second, 130, 70, 100)
    first.page.reload()
    shows(first, 130, 70, 100)

    editor.quit()
    expect(first.page.locator("#alarm")).to_contain_text("has stopped")
    for row in (0, 8):
        first.page.mouse.click(*first.spot(row))
    expect(first.page.locator("#message")).to_contain_text("did not answer")
    shows(first, 130, 70, 100)
    assert first.page.is_disabled("#save")

    third = tab(edit())
    assert "change 1 area" in third.page.text_content("#offer")
    press(third, "Discard")
    expect(third.page.locator("#message")).to_contain_text("Discarded")
    shows(third, 100, 100, 100)
    press(third, "Redo")
    shows(third, 130, 70, 100)


def test_a_save_that_fails_claims_nothing(edit, tab):
    editor = edit(output="out.gpkg")
    editor.act("take", territory="Ann", rows=[2])
    seen = tab(editor)
    Path("out.gpkg").write_text("someone's work")
    press(seen, "Save")
    expect(seen.page.locator("#message")).to_contain_text("Not saved. out.gpkg does not bear")
    assert seen.texts("#standing") == ["Unsaved edits"]
    assert Path("out.gpkg").read_text() == "someone's work"


def test_with_streets_a_click_takes_a_stretch_and_the_days_follow(edit, tab):
    doors, options = high_street()
    editor = edit(doors, capacity=None, **options)
    seen, stops = tab(editor, doors), editor.assignment()["stops"]
    days = seen.page.locator("td.load")
    seen.page.mouse.click(*seen.spot(1))
    seen.page.mouse.move(*seen.spot(3))
    expect(seen.page.locator(".preview dd")).to_have_text(["9 → 15 / 30 min", "21 → 19 / 30 min"])
    seen.page.mouse.click(*seen.spot(3))
    expect(days).to_have_text(["15 / 30 min", "19 / 30 min"])
    seen.page.get_by_label("whole stretches").uncheck()
    seen.page.mouse.click(*seen.spot(5))
    expect(days).to_have_text(["18 / 30 min", "18 / 30 min"])
    press(seen, "Save")
    expect(seen.page.locator("#standing")).to_have_text("Saved")
    saved = geockm.check("maps/plan_edited.gpkg")
    assert saved.areas["stop"].tolist() == editor.assignment()["stops"]
    assert saved.territories["minutes"].tolist() == pytest.approx([18, 18], abs=0.05)
    editor.act("undo")
    editor.act("undo")
    assert editor.assignment()["stops"] == stops
