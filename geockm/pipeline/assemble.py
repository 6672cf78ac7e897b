"""The parts of all groups, put together as one plan."""

from collections.abc import Iterator, Mapping

import geopandas as gpd
import numpy as np
import pandas as pd

from geockm.core.problem import NONE, Floats
from geockm.errors import counted, first_few
from geockm.inputs.column_lookup import fold
from geockm.options import STREET_M, Options
from geockm.pipeline.messages import faults
from geockm.pipeline.naming import Naming, name_territories
from geockm.pipeline.plan_columns import BEFORE, MOVED_FROM, TERRITORY, Labelled, namesake, with_columns
from geockm.pipeline.run_inputs import Job, natural_order
from geockm.pipeline.saved_options import remember
from geockm.pipeline.solve_group import Outcome, Part
from geockm.pipeline.split import Split
from geockm.plan_data import PlanData


def assemble(
    split: Split, options: Options, outcomes: Mapping[int, Outcome], parts: Mapping[int, Part]
) -> PlanData:
    """The plan that has one of its `parts` in each group, with every frame in the input's CRS."""
    job, naming = split.job, name_territories(split, parts)
    street_m = street_metres(split, outcomes)
    demand, groups = job.demand(street_m), _groups(job, parts)
    areas, renamed, renamings = _areas(split, naming, street_m)
    replanned = split.searching and split.ties.before is not None
    notices = [*job.areas.notices, *_of_groups(job, outcomes), *renamings]
    notices += [
        f"{name!r} is zero in every area. Is it the right column?" for name in demand.columns[~demand.any()]
    ]
    if replanned and (new := int(((naming.before == NONE) & job.areas.located).sum())):
        notices.append(
            f"{counted(new, 'area')} had no territory before; taking one does not count as a move."
        )
    crew = [] if job.roster is None else job.roster.names.tolist()
    return PlanData(
        areas=areas,
        territories=_territories(job, parts, naming, street_m),
        demand=demand,
        ids=job.areas.ids,
        names=job.areas.names,
        lower_bound=int(groups["lower_bound"].sum()),
        distance=float(groups["distance"].sum()),
        silhouette=_mean_silhouette(groups),
        silhouette_sampled=any(part.silhouette_sampled for part in parts.values()),
        crossings=_crossings(parts, naming),
        faults=tuple(faults(split, parts, naming)),
        moved=_moved(naming) if replanned else None,
        notices=tuple(notices),
        options=remember(job, options, renamed),
        sources=job.sources,
        streets=job.layers.get("streets"),
        barriers=job.layers.get("barriers"),
        groups=groups if job.by else None,
        free_postmen=tuple(crew[code] for code in np.setdiff1d(np.arange(len(crew)), naming.used)),
        distance_error=max(outcome.distance_error for outcome in outcomes.values()),
    )


def street_metres(split: Split, outcomes: Mapping[int, Outcome]) -> Floats:
    """Every area's share of the streets."""
    metres = np.zeros(len(split.group))
    for group, outcome in outcomes.items():
        if outcome.street_m is not None:
            metres[split.rows[group]] = outcome.street_m
    return metres


def _areas(split: Split, naming: Naming, street_m: Floats) -> Labelled:
    frame, ties = split.job.areas.frame, split.ties
    own = namesake(frame, TERRITORY)
    # Judging changes no name, not even that of a row without geometry.
    columns: dict[str, object] = {TERRITORY: naming.of(naming.after if split.searching else naming.before)}
    if split.searching and ties.before is not None:
        columns[MOVED_FROM] = naming.of(np.where(naming.moved, naming.before, NONE))
        if own in (None, ties.column):
            columns[BEFORE] = naming.of(naming.before)
    if "streets" in split.job.layers:
        columns[STREET_M] = street_m
    return with_columns(frame, columns, same_plan=not split.searching and own == ties.column)


def _territories(job: Job, parts: Mapping[int, Part], naming: Naming, street_m: Floats) -> gpd.GeoDataFrame:
    def stacked(figure: str) -> np.ndarray:
        return np.concatenate([getattr(part.verdict, figure) for part in parts.values()])

    names, load, capacity = naming.names[naming.used], stacked("load"), stacked("capacity")
    capacity[np.isinf(capacity)] = np.nan
    x, y = np.concatenate([part.centres for part in parts.values()]).T
    table = {
        TERRITORY: names,
        "areas": stacked("areas"),
        "postmen": stacked("postmen"),
        "load": load[:, 0],
        "capacity": capacity[:, 0],
        "utilisation": np.fmax.reduce(load / capacity, axis=1),
        "radius_m": stacked("radius"),
        "centre_x": x,
        "centre_y": y,
    }
    for column, name in enumerate(job.demands if len(job.demands) > 1 else ()):
        table |= {f"load_{name}": load[:, column], f"capacity_{name}": capacity[:, column]}
    if "streets" in job.layers:
        table[STREET_M] = np.bincount(naming.after + 1, street_m)[naming.used + 1]
    if job.by:
        title = "group" if fold(job.by) in map(fold, [*table, "geometry"]) else job.by
        table[title] = job.groups[list(parts)].repeat([len(part.outlines) for part in parts.values()])
    outlines = pd.concat([part.outlines for part in parts.values()])
    order = names.argsort() if names.dtype.kind == "i" else natural_order(names)
    return gpd.GeoDataFrame(table, geometry=outlines.array).iloc[order].reset_index(drop=True)


def _crossings(parts: Mapping[int, Part], naming: Naming) -> gpd.GeoDataFrame:
    codes = np.concatenate(
        [naming.code_of[group][part.crossings[TERRITORY]] for group, part in parts.items()]
    )
    crossings = pd.concat([part.crossings for part in parts.values()], ignore_index=True)
    return crossings.assign(territory=naming.of(codes))


def _moved(naming: Naming) -> pd.DataFrame:
    rows = np.flatnonzero(naming.moved)
    return pd.DataFrame(
        {"before": naming.of(naming.before[rows]), "after": naming.of(naming.after[rows])}, rows
    )


def _groups(job: Job, parts: Mapping[int, Part]) -> pd.DataFrame:
    def figures(part: Part) -> dict[str, object]:
        loads = pd.Series(part.verdict.load[:, 0] / part.verdict.postmen)
        return {
            "areas": len(part.labels),
            "territories": len(loads),
            "postmen": int(part.verdict.postmen.sum()),
            "lower_bound": part.lower_bound,
            "min_load": loads.min(),
            "max_load": loads.max(),
            "distance": part.verdict.distance,
            "silhouette": np.nan if part.silhouette is None else part.silhouette,
        }

    return pd.DataFrame([figures(part) for part in parts.values()], job.groups[list(parts)].rename(job.by))


def _mean_silhouette(groups: pd.DataFrame) -> float | None:
    """A territory of another group is no alternative for an area, so each group is scored by itself."""
    scored = groups.dropna(subset="silhouette")
    return float(np.average(scored["silhouette"], weights=scored["areas"])) if len(scored) else None


def _of_groups(job: Job, outcomes: Mapping[int, Outcome]) -> Iterator[str]:
    """The groups' notices, each once."""
    groups: dict[str, list[str]] = {}
    for group, outcome in outcomes.items():
        for notice in outcome.notices:
            groups.setdefault(notice, []).append(job.groups[group])
    for notice, names in groups.items():
        yield f"In {job.by} {first_few(names, len(names))}: {notice}" if job.by else notice
