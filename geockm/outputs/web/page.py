"""A folium map that carries Leaflet, the panel and the plan within itself."""

import base64
import json
import re
from importlib.resources import files
from typing import NamedTuple

import folium
from branca.element import CssLink, Element, JavascriptLink
from jinja2 import Template

from geockm.outputs.cartography.map_layers import MapLayers
from geockm.outputs.cartography.tiles import background
from geockm.outputs.saving.fingerprint import MARK
from geockm.outputs.web.grid import Grid, projection
from geockm.outputs.web.page_data import Json, assignment, setting
from geockm.plan_data import PlanData

_LEAFLET = files("xstatic.pkg.leaflet") / "data"
_STYLES = ("panel", "map", "paper")
# A page that is opened from disk cannot import modules, so the scripts share one scope, in this order.
_SCRIPTS = (
    *("wording", "dom", "tracing", "model", "colouring", "canvases", "paint", "marks", "round", "name_tags"),
    *("cards", "controls", "summary", "territory_list", "finder", "pointer", "camera", "printing"),
    *("background", "main"),
)


class Extension(NamedTuple):
    """What a page has beyond the map: markup, a script, and the function that starts it."""

    markup: str = ""
    script: str = ""
    start: str = "showPlan"


def explore(plan: PlanData, *, tiles: str | None = None) -> folium.Map:
    """Make the interactive map of a plan.

    Parameters
    ----------
    plan
        Left unchanged.
    tiles
        The background: a name, a URL or ``"none"``. The default is OpenFreeMap.

    Returns
    -------
    folium.Map
        Takes further layers, markers and controls like any other.
    """
    place, on_earth = projection(plan)
    layers = MapLayers(plan, place)
    grid = Grid(layers.bounds)
    data = setting(layers, grid) | {"assignment": assignment(layers, grid)}
    return build_page(data, Extension(), on_earth=on_earth, tiles=tiles)


def build_page(data: Json, extension: Extension, *, on_earth: bool, tiles: str | None) -> folium.Map:
    """The map that shows `data`. One that is not `on_earth` has no background."""
    backdrop = background(tiles)
    page = _Map("EPSG3857" if on_earth else "Simple")
    body = _body(data | {"background": backdrop if on_earth else None}, extension)
    page.get_root().html.add_child(_Verbatim(body))
    _PlanLayer(name="Territories", overlay=True).add_to(page)
    return page


class _Verbatim(Element):
    """Text that bypasses Jinja, which would run whatever looks like a template in users' data."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **_: object) -> str:
        return self.text


class _PlanLayer(folium.map.Layer):
    """The plan as one layer, so that a LayerControl can switch it."""

    _template = Template(
        "{% macro script(this, kwargs) %}var layer_plan = startPage(map_plan);{% endmacro %}"
    )

    def get_name(self) -> str:
        return "layer_plan"  # not random, so that the same plan gives the same file


class _Map(folium.Map):
    """A map that links to folium's usual libraries only when the user adds something that needs them."""

    default_js = default_css = ()
    glyphicons_css = ""

    def __init__(self, crs: str) -> None:
        super().__init__(tiles=None, crs=crs, zoom_snap=0.1, font_size="13px")
        self.libraries = _Verbatim("")
        self.get_root().header.add_child(_Verbatim(_head())).add_child(self.libraries)

    def get_name(self) -> str:
        return "map_plan"

    def render(self, **kwargs: object) -> None:
        super().render(**kwargs)
        if '"Icon"' in self.to_json() or '"JavascriptLink"' in self.get_root().header.to_json():
            self.libraries.text = f"<style>{folium.Map.glyphicons_css}</style>" + "".join(
                link(url).render()
                for link, urls in ((JavascriptLink, folium.Map.default_js), (CssLink, folium.Map.default_css))
                for name, url in urls
                if not name.startswith(("leaflet", "bootstrap"))
            )


def _head() -> str:
    styles = "".join(asset(f"{name}.css") for name in _STYLES)
    return f'<meta name="generator" content="{MARK}">{_leaflet()}<style>{styles}</style>'


def _body(data: Json, extension: Extension) -> str:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    text = text.replace("<", "\\u003c")  # so that no text of the user's can end the element that holds it
    scripts = "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    return (
        f"{asset('panel.html')}{extension.markup}"
        f'<script type="application/json" id="geockm-plan">{text}</script>\n'
        f'<script>const startPage = (() => {{\n"use strict";\n{scripts}\n{extension.script}\n'
        f"return {extension.start};\n}})();</script>"
    )


def asset(name: str, package: str = __package__) -> str:
    """The text of a script, a style sheet or markup."""
    return (files(package) / "assets" / name).read_text("utf-8")


def _leaflet() -> str:
    """Leaflet with its pictures inlined, and what else folium's markers and popups expect to find."""

    def picture(path: str) -> str:
        return "data:image/png;base64," + base64.b64encode((_LEAFLET / path).read_bytes()).decode()

    style = re.sub(
        r"images/[\w-]+\.png", lambda path: picture(path[0]), (_LEAFLET / "leaflet.css").read_text("utf-8")
    )
    script = (_LEAFLET / "leaflet.js").read_text("utf-8").partition("//# sourceMappingURL")[0]
    pin, shadow = picture("images/marker-icon-2x.png"), picture("images/marker-shadow.png")
    stand_ins = f'{asset("stand_ins.js")}standIn("{pin}", "{shadow}");'
    return f"<style>{style}</style><script>{script}\n{stand_ins}</script>"
