"""The words and figures that go with a picture of a plan."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geockm import report
from geockm.core.problem import TOLERANCE
from geockm.phrases import counted, first_few, span
from geockm.plan_data import PlanData


class Loads(NamedTuple):
    """One demand's load and capacity per territory. A capacity that was not set is NaN."""

    name: str
    load: NDArray[np.float64]
    capacity: NDArray[np.float64]


def loads(plan: PlanData) -> list[Loads]:
    """The territories' loads, for each demand."""
    return [
        Loads(
            str(name), *(plan.territories[start + suffix].to_numpy(float) for start in ("load", "capacity"))
        )
        for name, suffix in zip(plan.demand, plan.load_suffixes, strict=True)
    ]


def days(plan: PlanData) -> Loads | None:
    """The territories' days in whole minutes, if known. Rounding neither hides nor feigns overtime."""
    if "minutes" not in plan.territories:
        return None
    minutes, limit = (plan.territories[name].to_numpy(float) for name in ("minutes", "day"))
    over = minutes > limit * (1 + TOLERANCE)
    shown = np.where(over, np.fmax(minutes.round(), np.floor(limit) + 1), np.fmin(minutes.round(), limit))
    return Loads("Minutes", shown, limit)


def title(plan: PlanData) -> str:
    """What the plan is of: its input file, without the folder."""
    return plan.sources[0].name if plan.sources else "Territories"


def crew(plan: PlanData) -> str:
    """How many postmen the plan needs."""
    return counted(plan.postmen, "postman", "postmen")


def verdict(plan: PlanData) -> str:
    """How good the plan is, in a few words."""
    if plan.faults:
        return counted(len(plan.faults), "fault")
    if names := plan.absent:
        return f"covering for {first_few(names, len(names))}"
    if not _limited(plan):
        return "sharing the work"
    if plan.is_minimal:
        return f"proven minimum{report.conditions(plan)}"
    return f"{plan.postmen - plan.lower_bound:,} above the lower bound"


def facts(plan: PlanData) -> dict[str, str]:
    """The plan's main figures, by their captions."""
    table = plan.territories
    found = {"Lower bound": f"{plan.lower_bound:,}"} if _limited(plan) and not plan.absent else {}
    found["Areas"] = f"{len(plan.areas):,}"
    if plan.n_territories != plan.postmen:
        found["Territories"] = f"{plan.n_territories:,}"
    if plan.groups is not None:
        found[f"Groups by {plan.groups.index.name}"] = f"{len(plan.groups):,}"
    if day := days(plan):
        found["Days, minutes"] = " of ".join(_spans(day.load, day.capacity))
    demands, postmen = loads(plan), table["postmen"].to_numpy()
    for name, load, capacity in demands:
        spans = _spans(load / postmen, capacity / postmen)
        if len(demands) == 1:
            found |= dict(reversed(list(zip(("Loads", "Capacity"), spans, strict=False))))
        else:
            found[f"Loads, {name}"] = " of ".join(spans)
    if "walk_m" in table:
        found["Walking"] = report.length(table["walk_m"].sum())
    return found


def texts(values: pd.Series) -> list[str]:
    """Users' values as they are shown; a missing one is blank."""
    return list(values.astype(object).where(values.notna(), "").map(str))


def _limited(plan: PlanData) -> bool:
    return any(np.isfinite(work.capacity).any() for work in [*loads(plan), days(plan)] if work)


def _spans(load: NDArray[np.float64], capacity: NDArray[np.float64]) -> list[str]:
    """From the least to the most of the loads, and of the capacities if there are any."""
    pairs = (load, capacity), (capacity, load)
    return [span(own, np.fmax.reduce(others)) for own, others in pairs if np.isfinite(own).any()]
