"""The QGIS Processing plugin. It runs in QGIS's own Python, 3.9 or later, and imports nothing from geockm."""


def classFactory(iface: object) -> object:  # noqa: ARG001, N802 - QGIS calls it so
    """Give QGIS the plugin."""
    from .provider import Plugin

    return Plugin()
