"""Correcting a plan in the browser."""

import threading
import webbrowser
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from geockm.api.reading import limited, planner_of
from geockm.errors import InputError
from geockm.options import Source, files_read
from geockm.plan import Plan
lazy from geockm.editor.destination import Destination
lazy from geockm.editor.server import listen, serving
lazy from geockm.editor.session import Session
lazy from geockm.editor.unsaved import UnsavedEdits
lazy from geockm.outputs.saving.plan_files import check_plan_fits


def edit(
    areas: Source | Plan,
    *,
    output: str | PathLike[str] | None = None,
    map_file: str | PathLike[str] | None = None,
    no_map: bool = False,
    tiles: str | None = None,
    force: bool = False,
    port: int = 0,
    open: bool = True,  # noqa: A002 - the name of the command's option
    on_ready: Callable[[str], object] = print,
    **keywords: Any,  # noqa: ANN401 - those of `check`
) -> Plan:
    """Correct a plan by hand in the browser. This returns after Quit on the page, or an interrupt.

    Parameters
    ----------
    areas, **keywords
        As for `check`. The input is left unchanged.
    output, map_file
        Where Save writes: by default ``maps/<plan>_edited.gpkg``, and the map beside it unless `no_map`.
    tiles, force
        As for `Plan.to_map`.
    port
        On the loopback interface. The default is any free one.
    open
        Whether to open the page in the browser.
    on_ready
        Called with the page's address, which holds its secret, once it can be opened.

    Returns
    -------
    Plan
        The plan as it stands at the end, saved or not. Once it has changed, it has no silhouette.
    """
    if no_map and map_file:
        raise InputError("--no-map cannot go with --map. Leave one out.")
    source = Path(areas).expanduser() if isinstance(areas, str | PathLike) else None
    plan_file = Path(output or f"maps/{source.stem if source else 'plan'}_edited.gpkg").expanduser()
    drawn = None if no_map else Path(map_file or plan_file.with_suffix(".html")).expanduser()
    destination = Destination(plan_file, drawn, tiles, force)
    destination.check([*files_read(areas, keywords), *(areas.sources if isinstance(areas, Plan) else ())])

    with listen(port) as listener:
        planner, labels = planner_of(areas, keywords)
        limited(planner.options)
        check_plan_fits(planner.inputs.areas.frame, plan_file)
        planner.keep = True
        plan = planner.judge(labels)
        unsaved = UnsavedEdits(plan, source, planner.options.layer)
        with unsaved.claimed():
            session = Session(planner, plan, labels.name, unsaved, destination)
            with serving(session, listener) as server:
                try:
                    on_ready(server.guard.address)
                    if open:  # in a thread, since some browsers keep their caller waiting
                        threading.Thread(
                            target=webbrowser.open, args=(server.guard.ticket(),), daemon=True
                        ).start()
                    server.wait()
                except KeyboardInterrupt:
                    pass
    return Plan.of(session.plan)
