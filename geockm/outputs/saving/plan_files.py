"""Saving a plan, or a table, in the format that its file's suffix names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

lazy import geopandas as gpd
lazy import pandas as pd

from geockm import record
from geockm.errors import OutputError
from geockm.outputs.saving import atomic, fingerprint, safety
lazy from geockm.outputs.formats import geojson, geopackage, parquet, shapefile, sheets
lazy from geockm.plan_data import PlanData

_WITH_ROUTES_FILE = (".geojson", ".parquet")
"""The one-layer formats with a record, by which routes that have gone stale are told from a user's own."""

_SIDECARS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj")
"""What belongs to a shapefile. The last four are other programs', and go stale when it is replaced."""


@dataclass(frozen=True)
class Written:
    """The files that hold a plan, the one with the areas first, and what the user should know of them."""

    paths: tuple[Path, ...]
    notices: tuple[str, ...]
    fingerprints: Mapping[Path, str] = field(repr=False)


def check_plan_target(path: Path, *, sources: Iterable[Path], force: bool, routes: bool = False) -> None:
    """Raise OutputError unless a plan, with `routes` or without, can be written with nothing lost."""
    safety.PLAN.check_suffix(path)
    sources = tuple(sources)
    for file in _all_files(path, routes or _has_routes_file(path)):
        safety.check_target(file, sources=sources, force=force)


def check_plan_fits(areas: gpd.GeoDataFrame, path: Path) -> None:
    """Raise OutputError if the format of `path` would cut a value of `areas`, to spare a search in vain."""
    match path.suffix.lower():
        case ".gpkg":
            geopackage.check(areas)
        case ".xlsx":
            sheets.check_xlsx(areas)
        case ".shp":  # only writing one shows what GDAL makes of each value
            with safety.scratch_folder(path) as folder:
                shapefile.write(areas, "areas", folder / "trial.shp", "")


def write_plan(plan: PlanData, path: Path, *, force: bool, supersedes: Written | None = None) -> Written:
    """Save `plan`. An earlier, different plan at `path` is kept beside it.

    One that the caller wrote itself and now `supersedes` is simply replaced, unless it has changed since.
    """
    safety.PLAN.check_suffix(path)
    with safety.scratch_folder(path) as folder:
        draft = folder / f"draft{path.suffix.lower()}"
        notices, routes = _write_drafts(plan, draft), plan.routes is not None
        files = zip(_all_files(path, routes), _all_files(draft, routes), strict=True)
        fingerprints = {file: fingerprint.seal(its_draft) for file, its_draft in files if its_draft.exists()}
        with safety.exclusive(path):
            # As late as can be, since someone may have edited the earlier plan meanwhile.
            drafts = _replacing(path, draft)
            is_own = supersedes is not None and _are_among(drafts, supersedes.fingerprints)
            check_plan_target(path, sources=plan.sources, force=force or is_own, routes=routes)
            if not is_own and record.is_plan(path) and not _are_among(drafts, fingerprints):
                previous = _previous(path, plan.sources)
                drafts = _replacing(previous, path) | drafts
                notices.append(f"The earlier plan differs from this one, and is kept as {previous}.")
            atomic.publish(drafts)
    return Written(tuple(_layer_files(path, routes)), tuple(dict.fromkeys(notices)), fingerprints)


def write_table(frame: pd.DataFrame, path: Path, *, force: bool) -> None:
    """Save a table without geometry."""
    safety.TABLE.check(path, force=force)
    with safety.staged(path) as draft:
        if draft.suffix == ".csv":
            sheets.write_csv(frame, "table", draft, "")
        else:
            sheets.write_xlsx({"table": frame}, draft)


def _write_drafts(plan: PlanData, draft: Path) -> list[str]:
    layers = {"areas": plan.areas, "territories": plan.territories}
    if plan.routes is not None and draft.suffix in (".gpkg", *_WITH_ROUTES_FILE):
        layers["routes"] = plan.routes
    carried = geopackage.carried_inputs(plan) if draft.suffix == ".gpkg" else {}
    described = record.describe(plan.options, fingerprint.MARK, carried)
    if draft.suffix == ".gpkg":
        return geopackage.write(plan, layers | carried, draft, described)
    if draft.suffix == ".xlsx":
        return sheets.write_xlsx(layers, draft, described)
    writers = {
        ".geojson": geojson.write,
        ".shp": shapefile.write,
        ".parquet": parquet.write,
        ".csv": sheets.write_csv,
    }
    files = zip(layers.items(), _layer_files(draft, "routes" in layers), strict=True)
    return [
        note for (name, frame), file in files for note in writers[draft.suffix](frame, name, file, described)
    ]


def _layer_files(path: Path, routes: bool) -> list[Path]:
    """`path`, and the files for the other layers where the format has only one."""
    if path.suffix.lower() in (".gpkg", ".xlsx"):
        return [path]
    others = ["outlines", "routes"] if routes and path.suffix.lower() in _WITH_ROUTES_FILE else ["outlines"]
    return [path, *(path.with_stem(f"{path.stem}_{other}") for other in others)]


def _all_files(path: Path, routes: bool) -> list[Path]:
    sidecars = _SIDECARS if path.suffix.lower() == ".shp" else ()
    return [each for file in _layer_files(path, routes) for each in (file, *map(file.with_suffix, sidecars))]


def _has_routes_file(path: Path) -> bool:
    """Whether the file for the plan's routes is there and holds routes, not a plan that has that name."""
    if path.suffix.lower() not in _WITH_ROUTES_FILE:
        return False
    routes = _layer_files(path, routes=True)[-1]
    return record.is_plan(routes) and not _layer_files(routes, routes=False)[-1].exists()


def _replacing(path: Path, other: Path) -> dict[Path, Path]:
    """Each file of the plan at `path`, with the one that takes its place from the `other` plan."""
    routes = _has_routes_file(path) or _has_routes_file(other)
    return dict(zip(_all_files(path, routes), _all_files(other, routes), strict=True))


def _are_among(files: Iterable[Path], fingerprints: Mapping[Path, str]) -> bool:
    """Whether each of the files that exists has the content that its fingerprint stands for."""
    try:
        return all(fingerprint.fingerprint(file) == fingerprints.get(file) for file in files if file.exists())
    except record.UNREADABLE:
        return False


def _previous(path: Path, sources: Iterable[Path]) -> Path:
    """``<stem>.previous``, with a number if that file too is someone's work."""
    routes = _has_routes_file(path)
    for number in count(1):
        previous = path.with_stem(f"{path.stem}.previous{number if number > 1 else ''}")
        try:
            check_plan_target(previous, sources=sources, force=False, routes=routes)
        except OutputError:
            if any(file.exists() for file in _all_files(previous, routes=True)):
                continue
            raise
        break
    return previous
