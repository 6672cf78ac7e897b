"""Saving a plan, or a table, in the format that its file's suffix names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from geockm import record
from geockm.errors import OutputError
from geockm.outputs.saving import atomic, fingerprint, safety

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from geockm.plan_data import PlanData

PLAN_SUFFIXES = (".gpkg", ".geojson", ".shp", ".parquet", ".csv", ".xlsx")
TABLE_SUFFIXES = (".csv", ".xlsx")

_SIDECARS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj")
"""What belongs to a shapefile. The last four are other programs', and go stale when it is replaced."""


@dataclass(frozen=True)
class Written:
    """The files that hold a plan, the one with the areas first, and what the user should know of them."""

    paths: tuple[Path, ...]
    notices: tuple[str, ...]


def check_plan_target(path: Path, *, sources: Iterable[Path], force: bool) -> None:
    """Raise OutputError unless a plan can be written to `path` and its companions with nothing lost."""
    safety.check_suffix(path, "a plan", PLAN_SUFFIXES)
    sources = tuple(sources)
    for file in _all_files(path):
        safety.check_target(file, sources=sources, force=force)


def check_plan_fits(areas: gpd.GeoDataFrame, path: Path) -> None:
    """Raise OutputError if the format of `path` would cut a value of `areas`, to spare a search in vain."""
    from geockm.outputs.formats import geopackage, shapefile, sheets

    match path.suffix.lower():
        case ".gpkg":
            geopackage.check(areas)
        case ".xlsx":
            sheets.check_xlsx(areas)
        case ".shp":  # only writing one shows what GDAL makes of each value
            with safety.scratch_folder(path) as folder:
                shapefile.write(areas, "areas", folder / "trial.shp", "")


def check_table_target(path: Path, *, sources: Iterable[Path], force: bool) -> None:
    """Raise OutputError unless a table can be written to `path` with nothing lost."""
    safety.check_suffix(path, "a table", TABLE_SUFFIXES)
    safety.check_target(path, sources=sources, force=force)


def write_plan(plan: PlanData, path: Path, *, force: bool) -> Written:
    """Save `plan`. An earlier, different plan at `path` is kept beside it."""
    safety.check_suffix(path, "a plan", PLAN_SUFFIXES)
    with safety.scratch_folder(path) as folder:
        draft = folder / f"draft{path.suffix.lower()}"
        notices = _write_drafts(plan, draft)
        fingerprints = [fingerprint.seal(file) for file in _layer_files(draft)]
        with safety.exclusive(path):
            # As late as can be, since someone may have edited the earlier plan meanwhile.
            check_plan_target(path, sources=plan.sources, force=force)
            drafts = dict(zip(_all_files(path), _all_files(draft), strict=True))
            if _holds_another_plan(path, fingerprints, is_untouched=not force):
                previous = _previous(path, plan.sources)
                drafts = dict(zip(_all_files(previous), _all_files(path), strict=True)) | drafts
                notices.append(f"The earlier plan differs from this one, and is kept as {previous}.")
            atomic.publish(drafts)
    return Written(tuple(_layer_files(path)), tuple(dict.fromkeys(notices)))


def write_table(frame: pd.DataFrame, path: Path, *, force: bool) -> None:
    """Save a table without geometry."""
    from geockm.outputs.formats import sheets

    check_table_target(path, sources=(), force=force)
    with safety.staged(path) as draft:
        if draft.suffix == ".csv":
            sheets.write_csv(frame, "table", draft, "")
        else:
            sheets.write_xlsx({"table": frame}, draft)


def _write_drafts(plan: PlanData, draft: Path) -> list[str]:
    from geockm.outputs.formats import geojson, geopackage, parquet, shapefile, sheets

    described = record.describe(plan.options, fingerprint.MARK)
    layers = {"areas": plan.areas, "territories": plan.territories}
    if draft.suffix == ".gpkg":
        return geopackage.write(plan, draft, described)
    if draft.suffix == ".xlsx":
        return sheets.write_xlsx(layers, draft, described)
    writers = {
        ".geojson": geojson.write,
        ".shp": shapefile.write,
        ".parquet": parquet.write,
        ".csv": sheets.write_csv,
    }
    files = zip(layers.items(), _layer_files(draft), strict=True)
    return [
        note for (name, frame), file in files for note in writers[draft.suffix](frame, name, file, described)
    ]


def _layer_files(path: Path) -> list[Path]:
    """`path`, and the file for the outlines where the format has only one layer."""
    if path.suffix.lower() in (".gpkg", ".xlsx"):
        return [path]
    return [path, path.with_stem(f"{path.stem}_outlines")]


def _all_files(path: Path) -> list[Path]:
    sidecars = _SIDECARS if path.suffix.lower() == ".shp" else ()
    return [each for file in _layer_files(path) for each in (file, *map(file.with_suffix, sidecars))]


def _holds_another_plan(path: Path, fingerprints: list[str | None], *, is_untouched: bool) -> bool:
    """Whether `path` began as a plan of geockm's, and differs from the one with these fingerprints."""
    read = fingerprint.sealed_fingerprint if is_untouched else fingerprint.fingerprint
    files = zip(_layer_files(path), fingerprints, strict=True)
    return record.is_plan(path) and any(file.exists() and read(file) != new for file, new in files)


def _previous(path: Path, sources: Iterable[Path]) -> Path:
    """``<stem>.previous``, with a number if that file too is someone's work."""
    for number in count(1):
        previous = path.with_stem(f"{path.stem}.previous{number if number > 1 else ''}")
        try:
            check_plan_target(previous, sources=sources, force=False)
        except OutputError:
            if any(file.exists() for file in _all_files(previous)):
                continue
            raise
        break
    return previous
