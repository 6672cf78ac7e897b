"""The fewest compact, contiguous delivery territories under a hard capacity."""

from geockm.errors import GeockmError, InputError, NoPlanError, OutputError
from geockm.version import __version__
lazy from geockm.api import Comparison, Cover, assign, check, compare, cover, edit, replan, sweep
lazy from geockm.estimator import CapacitatedKMeans
lazy from geockm.plan import Plan
lazy from geockm.plan_data import Fault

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
