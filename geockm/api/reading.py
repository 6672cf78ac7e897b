"""From the arguments of a function to the inputs of a run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from geockm.errors import InputError
from geockm.options import Options, Source
from geockm.pipeline import Planner, earlier
from geockm.pipeline.run_inputs import RunInputs, read_inputs
from geockm.pipeline.saved_options import AnyOptions, is_saved, with_memory
from geockm.plan import Plan
from geockm.plan_data import PlanData


def limited(options: AnyOptions) -> AnyOptions:
    """The options, if they have a limit."""
    if all(getattr(options, name) is None for name in ("capacity", "territories", "roster", "max_radius")):
        raise InputError(
            "Say how much one postman can take, as in --capacity 150. Or give the number of postmen with "
            "--territories, or a list of them with --roster."
        )
    return options


def read(areas: "Source | Plan", options: Options, said: str = "") -> RunInputs:
    """Read the areas and all else that the options name. `said` tells what a plan remembered."""
    if options.progress:
        options.progress("Reading", None)
    try:
        inputs = read_inputs(source_of(areas), options, saved=is_saved(areas))
    except InputError as error:
        if said:
            raise InputError(f"{error}\n{said} Give others, or --forget to drop them all.") from error
        raise
    if options.on_read:
        options.on_read(inputs.areas.frame)
    plans = [plan for plan in (areas, getattr(options, "from_", None)) if isinstance(plan, Plan)]
    inputs = replace(inputs, sources=inputs.sources + tuple(file for plan in plans for file in plan.sources))
    return inputs.noting(said) if said else inputs


def source_of(areas: "Source | PlanData") -> Source:
    """A file or a frame, which for a plan is its areas."""
    return areas.areas if isinstance(areas, PlanData) else areas


def planner_of(
    areas: "Source | Plan", keywords: Mapping[str, Any], *, strict: bool = True, like: Plan | None = None
) -> tuple[Planner, pd.Series]:
    """A planner for a plan's areas and remembered options, and its labels. `with_memory` has the rest."""
    options, said = with_memory(Options, keywords, areas, strict=strict, like=like)
    inputs = read(areas, options, said)
    return Planner(inputs, options), earlier.own_territories(inputs.areas, options)
