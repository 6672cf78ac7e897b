"""From the arguments of a function to the inputs of a run."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from geockm.errors import InputError
from geockm.options import Options, Source, WorkingDay, flag_of
from geockm.pipeline import Planner, earlier
from geockm.pipeline.input_files import read_inputs
from geockm.pipeline.run_inputs import RunInputs
from geockm.pipeline.saved_options import is_saved, source_of, with_memory
from geockm.plan import Plan

_ENOUGH_ALONE = ("capacity", "day", "territories", "roster", "max_radius")


def limited[AnyOptions: Options](options: AnyOptions) -> AnyOptions:
    """The options, if they have a limit."""
    if all(getattr(options, name) is None for name in _ENOUGH_ALONE):
        raise InputError(
            "Say how much one postman can take, as in --capacity 150 or --day 300. Or give the number of "
            "postmen with --territories, or a list of them with --roster."
        )
    return options


def read(areas: Source | Plan, options: Options, said: str = "") -> RunInputs:
    """Read the areas and all else that the options name. `said` tells what a plan remembered."""
    _refuse_half_a_day(options)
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


def _refuse_half_a_day(options: Options) -> None:
    given = [o.name for o in fields(WorkingDay) if getattr(options, o.name) is not None]
    if given and options.streets is None:
        raise InputError(
            f"{flag_of(given[0])} needs --streets, since rounds follow them. Give an OpenStreetMap extract "
            "of the place (.osm.pbf, as from download.geofabrik.de or extract.bbbike.org), or any layer of "
            "lines."
        )
    if options.day is not None and options.door is None:
        raise InputError(
            "--day needs --door: the seconds for each unit of demand, as in --door 30, or a column with each "
            "area's seconds. There is no default, since it decides how many postmen are needed."
        )


def planner_of(
    areas: Source | Plan, keywords: Mapping[str, Any], *, strict: bool = True, like: Plan | None = None
) -> tuple[Planner, pd.Series]:
    """A planner for a plan's areas and remembered options, and its labels. `with_memory` has the rest."""
    options, said = with_memory(Options, keywords, areas, strict=strict, like=like)
    inputs = read(areas, options, said)
    inputs, labels = earlier.named_by_group(inputs, earlier.own_territories(inputs.areas, options))
    return Planner(inputs, options), labels
