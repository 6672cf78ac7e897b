"""The commands as functions. They take the options of `geockm.options` as keywords."""

from geockm.api.comparison import Comparison, compare
from geockm.api.covering import Cover, cover
from geockm.api.editing import edit
from geockm.api.planning import assign, check, open_plan, replan, sweep

__all__ = [
    "Comparison",
    "Cover",
    "assign",
    "check",
    "compare",
    "cover",
    "edit",
    "open_plan",
    "replan",
    "sweep",
]
