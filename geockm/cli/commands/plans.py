"""The commands that end with one plan: assign, check, replan and cover."""

from functools import partial
from pathlib import Path
from typing import Any
lazy import webbrowser

import click

from geockm.cli import NOT_VALID, console, flags
from geockm.cli.invocation import Invocation
from geockm.options import Options, ReplanOptions
from geockm.outputs.saving import plan_files
lazy from geockm import api

_PLAN_FILE = "The plan: .gpkg, .geojson, .shp, .parquet, .csv or .xlsx."
_PLAN_OUTPUT = flags.output(f"{_PLAN_FILE} Default: maps/<input>_territories.gpkg.")


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "AREAS", *flags.api_flags(Options, without=flags.EARLIER_PLAN), _PLAN_OUTPUT, *flags.MAP
    ),
)
def assign(**given: Any) -> None:
    """Make a plan with the fewest territories."""
    _plan_command("assign", **given)


@click.command(
    cls=flags.Command,
    params=flags.parameters("PLAN", *flags.api_flags(Options), flags.output(_PLAN_FILE), *flags.MAP),
)
def check(**given: Any) -> None:
    """Judge any plan, such as one edited in QGIS.

    It writes nothing unless asked: -o saves the plan with fresh outlines and loads, and --map draws its
    faults. Columns and limits that the plan remembers need not be repeated.
    """
    _plan_command("check", **given)


@click.command(
    cls=flags.Command,
    params=flags.parameters("AREAS", *flags.api_flags(ReplanOptions), _PLAN_OUTPUT, *flags.MAP),
)
def replan(**given: Any) -> None:
    """Repair a plan, changing little.

    Columns and limits that the earlier plan remembers need not be repeated.
    """
    _plan_command("replan", **given)


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "PLAN",
        flags.Flag(
            ["--absent"],
            "Limits",
            multiple=True,
            required=True,
            metavar="NAME",
            help="A postman, or territory, whose round the others share. Repeat it for each.",
        ),
        *flags.api_flags(Options, without=flags.SEARCH),
        flags.output(f"{_PLAN_FILE} Default: maps/<plan>_cover.gpkg."),
        *flags.MAP,
    ),
)
def cover(**given: Any) -> None:
    """Share out absent postmen's rounds for a day.

    Everyone else keeps their areas, and a few take a piece of an absent round as well, so that the worst
    overtime is small. Columns and limits that the plan remembers need not be repeated.
    """
    _plan_command("cover", **given)


def _plan_command(
    name: str,
    *,
    output: Path | None,
    map_file: Path | None,
    no_map: bool,
    tiles: str | None,
    show: bool,
    **rest: Any,
) -> None:
    """Call the function of this name, and save, draw and print its plan."""
    run = Invocation(**rest)
    output = output or {"check": None, "cover": run.default("cover.gpkg")}.get(name, run.default_plan())
    map_file = run.claim_plan(output, map_file, no_map=no_map, show=show, tiles=tiles)
    fits = partial(plan_files.check_plan_fits, path=output) if output else None
    with console.progress_display(run.quiet) as progress:
        plan = getattr(api, name)(run.source, progress=progress, on_read=fits, **run.keywords)
        paths, remarks = [], []
        if output:
            progress("Writing the plan", None)
            written = plan.to_file(output, force=run.force)
            paths, remarks = [*written.paths], [*written.notices]
        if map_file:
            progress("Drawing the map", None)
            remarks += plan.to_map(map_file, tiles=tiles, force=run.force)
            paths.append(map_file)
    console.conclude(plan.to_dict() if run.as_json else plan.as_text(), plan.notices, paths, remarks)
    if show and map_file:
        _open(map_file)
    click.get_current_context().exit(0 if plan.valid else NOT_VALID)


def _open(path: Path) -> None:
    if not webbrowser.open(path.resolve().as_uri()):
        console.say(f"Note: no browser was found. Open {path} yourself.", err=True)
