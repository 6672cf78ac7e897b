"""Writing a plan's map or handouts, in the format that the file's suffix names."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from geockm.errors import InputError
from geockm.options.rules import listed
from geockm.outputs.cartography.tiles import background
from geockm.outputs.saving.safety import HANDOUTS, MAP, staged
from geockm.phrases import first_few
lazy from geockm.outputs.cartography.map_layers import size_notices
lazy from geockm.outputs.formats.gpx import write_gpx
lazy from geockm.outputs.printing.figure_files import saved_figure
lazy from geockm.outputs.printing.handout_pages import write_pages
lazy from geockm.outputs.printing.stills import STILL_INCHES, draw_still
lazy from geockm.outputs.web import explore
lazy from geockm.plan_data import PlanData


def check_map_target(path: Path, *, sources: Iterable[Path], force: bool, tiles: str | None = None) -> None:
    """Raise now whatever would stop `write_map` after the search."""
    background(tiles)
    MAP.check(path, sources=sources, force=force)


def write_map(plan: PlanData, path: Path, *, tiles: str | None = None, force: bool = False) -> list[str]:
    """Write the web map or a still picture, and return the notices."""
    check_map_target(path, sources=plan.sources, force=force, tiles=tiles)
    if path.suffix.lower() != ".html":
        with saved_figure(path, STILL_INCHES) as figure:
            return size_notices(plan) + draw_still(plan, figure.add_subplot())

    page = explore(plan, tiles=tiles).get_root().render()
    with staged(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))  # a file's name may hold bytes that are no text
    return size_notices(plan)


def write_handouts(
    plan: PlanData, path: Path, *, only: Sequence[object] = (), force: bool = False
) -> list[str]:
    """Write a PDF to print or GPX for a phone, of all territories or `only` some, and return the notices."""
    HANDOUTS.check(path, sources=plan.sources, force=force)
    names = [str(name) for name in plan.territories["territory"]]
    position = {name.casefold(): at for at, name in enumerate(names)}
    wanted = {(name := str(given).strip()): position.get(name.casefold(), -1) for given in listed(only)}
    if unknown := [name for name in wanted if wanted[name] < 0]:
        raise InputError(
            f"There is no territory {unknown[0]!r}. The plan has {first_few(names, len(names), 20)}."
        )
    write = write_gpx if path.suffix.lower() == ".gpx" else write_pages
    return write(plan, path, list(dict.fromkeys(wanted.values())))
