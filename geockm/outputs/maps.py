"""Writing a plan's map, in the format that the file's suffix names."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from geockm.outputs.safety import check_suffix, check_target, staged
from geockm.outputs.tiles import background

if TYPE_CHECKING:
    from geockm.plan import Plan

PICTURES = (".png", ".svg", ".pdf")


def check_map_target(path: Path, *, sources: Iterable[Path], force: bool, tiles: str | None = None) -> None:
    """Raise now whatever would stop `write_map` after the search."""
    check_suffix(path, "a map", (".html", *PICTURES))
    background(tiles)
    check_target(path, sources=sources, force=force)


def write_map(plan: Plan, path: Path, *, tiles: str | None = None, force: bool = False) -> list[str]:
    """Write the web map or a still picture, and return the notices."""
    # Each kind of map has a heavy library of its own.
    from geockm.outputs.scene import size_notices

    check_map_target(path, sources=plan.sources, force=force, tiles=tiles)
    if path.suffix.lower() in PICTURES:
        from geockm.outputs.printing.figures import saved_figure
        from geockm.outputs.stills import SIZE, draw_still

        with saved_figure(path, SIZE) as figure:
            return size_notices(plan) + draw_still(plan, figure.add_subplot())

    from geockm.outputs.web import explore

    page = explore(plan, tiles=tiles).get_root().render()
    with staged(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))  # a file's name may hold bytes that are no text
    return size_notices(plan)
