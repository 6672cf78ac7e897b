"""The map's background, which is all that an opened page asks the network for."""

from typing import Any

import xyzservices

from geockm.errors import InputError

OPENFREEMAP_STYLES = ("positron", "bright", "liberty", "dark", "fiord")
OPENFREEMAP_CREDIT = (
    '<a href="https://openfreemap.org">OpenFreeMap</a> '
    '&copy; <a href="https://www.openmaptiles.org/">OpenMapTiles</a> '
    'Data from <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a>'
)

# MapLibre 5 is the last version with a plain script, which a page opened from disk can load.
RENDERER = {
    "https://cdn.jsdelivr.net/npm/maplibre-gl@5.24.2/dist/maplibre-gl.js": (
        "sha384-X6kbdejl82fAIaiA17OIV7LfhWyT6rQvwuUjE6h1+vcrMM+DMjVkzy6lgHDrNksF"
    ),
    "https://cdn.jsdelivr.net/npm/@maplibre/maplibre-gl-leaflet@0.1.4/leaflet-maplibre-gl.js": (
        "sha384-tXYNKOHx4T02jMP7YYCtBxPIv1B5gaA5mcVPBzqMp6d7VzWzxJgI2aWF/nJLrQdS"
    ),
}
"""The scripts that draw vector tiles, in the order of loading, each with its integrity hash."""


def background(tiles: str | None) -> dict[str, Any] | None:
    """Tell the page what to load for `tiles`: a vector style, raster tiles or nothing."""
    tiles = "openfreemap" if tiles is None else tiles.strip()
    name = tiles.lower()
    if name == "none":
        return None
    if name in ("openfreemap", *OPENFREEMAP_STYLES):
        style = f"https://tiles.openfreemap.org/styles/{name.replace('openfreemap', 'positron')}"
        return {"style": style, "scripts": RENDERER, "credit": OPENFREEMAP_CREDIT}
    if name.startswith(("http://", "https://")):
        return {"url": tiles} if "{z}" in tiles else {"style": tiles, "scripts": RENDERER}
    return _provider(tiles)


def _provider(name: str) -> dict[str, Any]:
    try:
        provider = xyzservices.providers.query_name(
            "OpenStreetMap.Mapnik" if name.lower() in ("osm", "openstreetmap") else name
        )
    except ValueError:
        raise InputError(
            f"There is no background called {name!r}. Give --tiles none, one of OpenFreeMap's styles "
            f"({', '.join(OPENFREEMAP_STYLES)}), a name from xyzservices such as Esri.WorldImagery, "
            "or a URL such as https://example.org/{z}/{x}/{y}.png."
        ) from None
    if provider.get("status") == "broken":
        raise InputError(
            f"xyzservices marks the background {provider.name} as broken. Give --tiles another, or none."
        )
    # France's map service names its grids instead, and those of Web Mercator begin with PM.
    if provider.get("crs", "EPSG:3857") != "EPSG:3857" or provider.get("TileMatrixSet", "PM")[:2] != "PM":
        raise InputError(
            f"The background {provider.name} is in a polar or national projection, and would not line up "
            "with the map, which is in Web Mercator. Give --tiles another, or none."
        )
    if provider.requires_token():
        raise InputError(
            f"The background {provider.name} needs a key. Give --tiles its URL with your key in it, "
            "bearing in mind that whoever gets the map can read the key."
        )
    return {
        "url": provider.build_url(scale_factor="{r}"),
        "credit": provider.html_attribution,
        "deepest": provider.get("max_zoom"),
    }
