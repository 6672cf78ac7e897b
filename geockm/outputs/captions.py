"""The words and figures that go with a picture of a plan."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

    from geockm.plan import Plan


class Loads(NamedTuple):
    """One demand's load and capacity per territory. A capacity that was not set is NaN."""

    name: str
    load: NDArray[np.float64]
    capacity: NDArray[np.float64]


def loads(plan: Plan) -> list[Loads]:
    """The territories' loads, for each demand."""
    suffixes = [f"_{name}" for name in plan.demand] if plan.demand.shape[1] > 1 else [""]
    return [
        Loads(str(name), *plan.territories[[f"load{suffix}", f"capacity{suffix}"]].to_numpy(float).T)
        for name, suffix in zip(plan.demand, suffixes, strict=True)
    ]


def title(plan: Plan) -> str:
    """What the plan is of: its input file, without the folder."""
    return plan.sources[0].stem if plan.sources else "Territories"


def headline(plan: Plan) -> str:
    """How many postmen the plan needs."""
    return counted(plan.postmen, "postman", "postmen")


def verdict(plan: Plan) -> str:
    """How good the plan is, in a few words."""
    if plan.faults:
        return counted(len(plan.faults), "fault")
    if np.isnan(loads(plan)[0].capacity).all():
        return "sharing the work"
    return (
        "proven minimum" if plan.is_minimal else f"{plan.postmen - plan.lower_bound:,} above the lower bound"
    )


def facts(plan: Plan) -> dict[str, str]:
    """The plan's main figures, by their captions."""
    found = {"Lower bound": f"{plan.lower_bound:,}", "Areas": f"{len(plan.areas):,}"}
    if plan.n_territories != plan.postmen:
        found["Territories"] = f"{plan.n_territories:,}"
    demands = loads(plan)
    for name, load, capacity in demands:
        of = f", {name}" if len(demands) > 1 else ""
        each = capacity / plan.territories["postmen"].to_numpy()
        found |= {f"Capacity{of}": _span(each), f"Loads{of}": _span(load)}
    return {caption: text for caption, text in found.items() if text}


def texts(values: pd.Series) -> list[str]:
    """Users' values as they are shown; a missing one is blank."""
    return list(values.astype(object).where(values.notna(), "").map(str))


def counted(count: int, one: str, many: str | None = None) -> str:
    """A count with its noun, as in ``1 area`` and ``2,500 areas``."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def number(value: float) -> str:
    """A demand or a load, with no more digits than a reader needs."""
    if abs(value) < 1:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.2f}".rstrip("0").rstrip(".")


def _span(values: NDArray[np.float64]) -> str:
    known = values[np.isfinite(values)]
    ends = (known.min(), known.max()) if known.size else ()
    return " to ".join(dict.fromkeys(map(number, ends)))
