"""The fewest compact, contiguous delivery territories under a hard capacity."""

from importlib import import_module
from typing import TYPE_CHECKING

from geockm.errors import GeockmError, InputError, NoPlanError, OutputError
from geockm.version import __version__

if TYPE_CHECKING:
    from geockm.api import Comparison, Cover, assign, check, compare, cover, edit, replan, sweep
    from geockm.estimator import CapacitatedKMeans
    from geockm.plan import Plan
    from geockm.plan_data import Fault

__all__ = [
    "CapacitatedKMeans",
    "Comparison",
    "Cover",
    "Fault",
    "GeockmError",
    "InputError",
    "NoPlanError",
    "OutputError",
    "Plan",
    "__version__",
    "assign",
    "check",
    "compare",
    "cover",
    "edit",
    "replan",
    "sweep",
]


def __getattr__(name: str) -> object:
    """Load each name when it is first used, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"CapacitatedKMeans": "estimator", "Fault": "plan_data", "Plan": "plan"}.get(name, "api")
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
