"""The web map: one HTML page that needs no network."""

from geockm.outputs.web.page import explore

__all__ = ["explore"]
