"""The words and figures that go with a picture of a plan."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geockm.errors import counted, figure

if TYPE_CHECKING:
    import pandas as pd

    from geockm.plan_data import PlanData


class Loads(NamedTuple):
    """One demand's load and capacity per territory. A capacity that was not set is NaN."""

    name: str
    load: NDArray[np.float64]
    capacity: NDArray[np.float64]


def loads(plan: PlanData) -> list[Loads]:
    """The territories' loads, for each demand."""
    suffixes = [f"_{name}" for name in plan.demand] if plan.demand.shape[1] > 1 else [""]
    return [
        Loads(str(name), *plan.territories[[f"load{suffix}", f"capacity{suffix}"]].to_numpy(float).T)
        for name, suffix in zip(plan.demand, suffixes, strict=True)
    ]


def title(plan: PlanData) -> str:
    """What the plan is of: its input file, without the folder."""
    return plan.sources[0].name if plan.sources else "Territories"


def headline(plan: PlanData) -> str:
    """How many postmen the plan needs."""
    return counted(plan.postmen, "postman", "postmen")


def verdict(plan: PlanData) -> str:
    """How good the plan is, in a few words."""
    if plan.faults:
        return counted(len(plan.faults), "fault")
    if not _limited(plan):
        return "sharing the work"
    return (
        "proven minimum" if plan.is_minimal else f"{plan.postmen - plan.lower_bound:,} above the lower bound"
    )


def facts(plan: PlanData) -> dict[str, str]:
    """The plan's main figures, by their captions."""
    found = {"Lower bound": f"{plan.lower_bound:,}"} if _limited(plan) else {}
    found["Areas"] = f"{len(plan.areas):,}"
    if plan.n_territories != plan.postmen:
        found["Territories"] = f"{plan.n_territories:,}"
    demands, postmen = loads(plan), plan.territories["postmen"].to_numpy()
    for name, load, capacity in demands:
        each, most = _span(load / postmen), _span(capacity / postmen)
        if len(demands) == 1:
            found |= {"Capacity": most, "Loads": each}
        else:
            found[f"Loads, {name}"] = f"{each} of {most}" if most else each
    return {caption: text for caption, text in found.items() if text}


def texts(values: pd.Series) -> list[str]:
    """Users' values as they are shown; a missing one is blank."""
    return list(values.astype(object).where(values.notna(), "").map(str))


def _limited(plan: PlanData) -> bool:
    return any(np.isfinite(demand.capacity).any() for demand in loads(plan))


def _span(values: NDArray[np.float64]) -> str:
    known = values[np.isfinite(values)]
    ends = (known.min(), known.max()) if known.size else ()
    return " to ".join(dict.fromkeys(map(figure, ends)))
