"""The background, with every answer made up here: no host is contacted."""

import base64
import hashlib
import json

import pytest
import xyzservices

from geockm.errors import InputError
from geockm.outputs.cartography import tiles
from tests.outputs.pictured import judged

STYLE = "https://tiles.openfreemap.org/styles/positron"
STAND_INS = [
    "window.loaded = ['renderer'];",
    "loaded.push('binding'); L.maplibreGL = (options) => ({ addTo() { window.drawn = options; } });",
]


def answers():
    return {STYLE: json.dumps({"name": "made up"}), **dict(zip(tiles.RENDERER, STAND_INS, strict=True))}


def test_without_a_network_the_map_is_whole_and_gives_up_after_one_request(visit):
    plan = judged()
    seen = visit(plan, plan.explore())
    seen.page.wait_for_timeout(500)
    assert seen.requests == [STYLE]
    assert len(seen.texts(".label")) == 3


def test_the_renderer_is_loaded_in_order_and_given_the_style(visit, monkeypatch):
    for url, script in zip(tiles.RENDERER, STAND_INS, strict=True):
        digest = base64.b64encode(hashlib.sha384(script.encode()).digest()).decode()
        monkeypatch.setitem(tiles.RENDERER, url, f"sha384-{digest}")
    plan = judged()
    seen = visit(plan, plan.explore(), answers())
    drawn = seen.page.wait_for_function("window.drawn").json_value()
    assert seen.page.evaluate("loaded") == ["renderer", "binding"]
    assert drawn["style"] == {"name": "made up"}
    assert "OpenStreetMap" in drawn["attributionControl"]["customAttribution"]


def test_a_renderer_that_is_not_the_pinned_one_never_runs(visit):
    plan = judged()
    seen = visit(plan, plan.explore(), answers())
    with seen.page.expect_console_message(lambda message: "integrity" in message.text):
        seen.page.reload()
    assert seen.page.evaluate("window.loaded") is None


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("https://tiles.example/{z}/{x}/{y}.png", "https://tiles.example/1"),
        ("osm", "https://tile.openstreetmap.org/1"),
    ],
)
def test_raster_tiles_come_from_where_the_user_says(visit, name, start):
    plan = judged()
    seen = visit(plan, plan.explore(tiles=name))
    tile = seen.page.locator("img.leaflet-tile").first
    assert tile.get_attribute("src").startswith(start)


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ({"status": "broken"}, "broken"),
        ({"crs": "EPSG:3031"}, "polar"),
        ({"TileMatrixSet": "2154_6"}, "national"),
    ],
)
def test_a_provider_that_is_broken_or_would_not_line_up_is_refused(monkeypatch, marks, cause):
    provider = xyzservices.TileProvider(
        name="Odd", url="https://t.example/{z}/{x}/{y}", attribution="", **marks
    )
    monkeypatch.setitem(xyzservices.providers, "Odd", provider)
    with pytest.raises(InputError, match=cause):
        tiles.background("odd")
