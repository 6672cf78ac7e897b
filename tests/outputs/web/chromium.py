"""Real Chromium, with every request beyond the page's own aborted and every script error a failure."""

import io
import shutil
from contextlib import contextmanager

import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support import need

expect.set_options(timeout=20_000)

PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium")
    with sync_playwright() as playwright:
        # Software WebGL lets a machine without a graphics card take the vector background's path.
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])


def middles(shapes):
    """A point well inside each shape. A representative point may lie in a tail narrower than a pixel."""
    points, solid = shapes.representative_point(), shapely.area(shapes.to_numpy()) > 0
    points[solid] = shapely.get_point(shapely.maximum_inscribed_circle(shapes.to_numpy()[solid]), 0)
    return points


class Visit:
    """An open map. `requests` lists the addresses that it asked for."""

    def __init__(self, page, plan, answers, address):
        self.page, self.plan, self.answers = page, plan, answers
        self.requests, self.errors = [], []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.route(lambda url: not url.startswith(address), self._answer)

    def _answer(self, route):
        self.requests.append(route.request.url)
        if (body := self.answers.get(route.request.url)) is None:
            route.abort()
        else:
            route.fulfill(body=body, headers={"Access-Control-Allow-Origin": "*"})

    def spot(self, row):
        """Where on the screen an area is."""
        shape = middles(self.plan.areas.geometry.iloc[[row]])
        (point,) = shape if shape.crs is None else shape.to_crs(4326)
        return self.page.evaluate(
            """([x, y]) => {
                const { wrapLng } = map_plan.options.crs;
                const turns = wrapLng ? Math.round((map_plan.getCenter().lng - x) / 360) : 0;
                const at = map_plan.latLngToContainerPoint([y, x + 360 * turns]);
                const { left, top } = map_plan.getContainer().getBoundingClientRect();
                return [left + at.x, top + at.y];
            }""",
            [point.x, point.y],
        )

    def colour(self, row, offset=18):
        """The colour of an area, a little off its middle, where a label may be."""
        x, y = self.spot(row)
        picture = self.page.screenshot(clip={"x": x + offset, "y": y + offset, "width": 1, "height": 1})
        return Image.open(io.BytesIO(picture)).convert("RGB").getpixel((0, 0))

    def count_pixels(self, colour):
        """How many pixels of the plan's own canvas have exactly this colour."""
        return self.page.evaluate(
            """(wanted) => {
                const canvas = document.querySelector(".leaflet-plan-pane canvas");
                const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
                return new Uint32Array(data.buffer).filter((pixel) => pixel === wanted).length;
            }""",
            int.from_bytes(bytes.fromhex(f"{colour[1:]}ff"), "little"),
        )

    def zoom(self):
        return self.page.evaluate("map_plan.getZoom()")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def find(self, query):
        self.page.fill("#search", query)
        self.page.press("#search", "Enter")


@contextmanager
def visits(browser):
    """Give a function that opens an address. At the end, no page may have had a script error."""
    opened = []

    def open_page(address, plan, answers=(), **device):
        device = {"viewport": {"width": 1100, "height": 700}, "reduced_motion": "reduce"} | device
        opened.append(Visit(browser.new_page(**device), plan, dict(answers), address))
        opened[-1].page.goto(address)
        assert opened[-1].errors == []
        return opened[-1]

    yield open_page
    for visit in opened:
        visit.page.close()
    assert [error for visit in opened for error in visit.errors] == []
