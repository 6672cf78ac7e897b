"""Moved."""

from geockm.outputs.maps import write_handouts

__all__ = ["write_handouts"]
