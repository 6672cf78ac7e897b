"""The six commands. Each parses, calls the API and prints."""

# ruff: noqa: ANN401 - click hands each command its options as keywords of many types

from __future__ import annotations

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import geockm as library
from geockm import report
from geockm.cli import BAD_INPUT, NOT_VALID, console, flags
from geockm.cli.run import Run
from geockm.errors import GeockmError, NoPlanError, counted
from geockm.options import Options, ReplanOptions, Search, SweepOptions
from geockm.outputs.saving import plan_files

if TYPE_CHECKING:
    from geockm.plan import Plan

_SEARCH = {option.name for option in fields(Search)} - {"n_jobs", "scheduler"}
_EARLIER_PLAN = {"territory", "forget"}
_PLAN_FILE = "The plan: .gpkg, .geojson, .shp, .parquet, .csv or .xlsx."
_PLAN_OUTPUT = flags.output(f"{_PLAN_FILE} Default: maps/<input>_territories.gpkg.")


class _Commands(click.Group):
    command_class = flags.Command

    def list_commands(self, ctx: click.Context) -> list[str]:  # noqa: ARG002 - click's signature
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        """Turn errors into a message and an exit status."""
        try:
            super().invoke(ctx)
        except GeockmError as error:
            console.say(f"Error: {error}", err=True)
            ctx.exit(NOT_VALID if isinstance(error, NoPlanError) else BAD_INPUT)
        except MemoryError:
            console.say("Error: memory ran out. Plan in groups with --by, or use fewer --jobs.", err=True)
            ctx.exit(BAD_INPUT)


def _version(context: click.Context, _flag: click.Parameter, wanted: bool) -> None:
    if wanted:
        console.say(f"geockm {library.__version__}")
        context.exit()


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.option("--version", is_flag=True, expose_value=False, callback=_version, help="Show the version.")
def geockm() -> None:
    """Give each postman one compact territory, with as few postmen as the capacity allows.

    Start with: geockm assign areas.geojson --capacity 150

    Exit status: 0 done; 1 no valid plan, or check found a fault; 2 bad input; 130 interrupted.
    """


def _parameters(source: str, *others: click.Parameter) -> list[click.Parameter]:
    return [click.Argument(["source"], metavar=source), *others, *flags.COMMON]


@geockm.command(
    params=_parameters("AREAS", *flags.api_flags(Options, without=_EARLIER_PLAN), _PLAN_OUTPUT, *flags.MAP)
)
def assign(**given: Any) -> None:
    """Make a plan with the fewest territories."""
    _plan_command("assign", **given)


@geockm.command(params=_parameters("PLAN", *flags.api_flags(Options), flags.output(_PLAN_FILE), *flags.MAP))
def check(**given: Any) -> None:
    """Judge any plan, such as one edited in QGIS.

    It writes nothing unless asked: -o saves the plan with fresh outlines and loads, and --map draws its
    faults. Columns and limits that the plan remembers need not be repeated.
    """
    _plan_command("check", **given)


@geockm.command(params=_parameters("AREAS", *flags.api_flags(ReplanOptions), _PLAN_OUTPUT, *flags.MAP))
def replan(**given: Any) -> None:
    """Repair a plan, changing little.

    Columns and limits that the earlier plan remembers need not be repeated.
    """
    _plan_command("replan", **given)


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
    run = Run(**rest)
    output = output or (None if name == "check" else run.default_plan())
    map_file = run.claim_plan(output, map_file, no_map=no_map, show=show, tiles=tiles)
    fits = partial(plan_files.check_plan_fits, path=output) if output else None
    with console.progress_display(run.quiet) as progress:
        plan: Plan = getattr(library, name)(run.source, progress=progress, on_read=fits, **run.keywords)
        paths, remarks = [], []
        if output:
            progress("Writing the plan", None)
            written = plan.to_file(output, force=run.force)
            paths, remarks = [*written.paths], [*written.notices]
        if map_file:
            progress("Drawing the map", None)
            remarks += plan.to_map(map_file, tiles=tiles, force=run.force)
            paths.append(map_file)
    console.conclude(plan.to_dict() if run.as_json else report.as_text(plan), plan.notices, paths, remarks)
    if show and map_file:
        _open(map_file)
    click.get_current_context().exit(0 if plan.valid else NOT_VALID)


def _open(path: Path) -> None:
    import webbrowser

    if not webbrowser.open(path.resolve().as_uri()):
        console.say(f"Note: no browser was found. Open {path} yourself.", err=True)


@geockm.command(
    params=_parameters(
        "AREAS",
        *flags.api_flags(SweepOptions, without=_EARLIER_PLAN),
        flags.output("The table: .csv or .xlsx. Default: it is only printed."),
        flags.path(
            ["--chart"], "The chart: .png, .svg or .pdf. Default: beside -o, or maps/<input>_sweep.png."
        ),
        flags.switch(["--no-chart", "--no-map", "no_chart"], "Write no chart, unless --chart names one."),
        flags.path(["--plans"], "Save each row's plan in this folder.", "FOLDER"),
    )
)
def sweep(
    *, output: Path | None, chart: Path | None, no_chart: bool, plans: Path | None, **rest: Any
) -> None:
    """What if: compare several capacities, or numbers of territories."""
    from geockm.pipeline import sweep_rows

    run = Run(**rest)
    if not (chart or no_chart):
        chart = output.with_suffix(".png") if output else run.default("sweep.png")
    saved = (
        [plans / run.default(f"{name}.gpkg").name for name in sweep_rows.row_names(run.keywords)]
        if plans
        else []
    )
    run.claim(output, plan_files.check_table_target)
    run.claim_picture(chart, "a chart")
    for path in saved:
        run.claim(path, plan_files.check_plan_target)
    with console.progress_display(run.quiet) as progress:
        table = library.sweep(run.source, progress=progress, **run.keywords)
        progress("Writing", None)
        written, remarks = [path for path in (output, chart) if path], []
        if output:
            plan_files.write_table(table.drop(columns="plan"), output, force=run.force)
        if chart:
            from geockm.outputs.printing.chart import write_chart

            write_chart(table[table["error"].isna()], chart, force=run.force)
        for path, plan in zip(saved, table["plan"], strict=False):
            if plan:
                remarks += plan.to_file(path, force=run.force).notices
                written.append(path)
    notices = [notice for plan in table["plan"].dropna() for notice in plan.notices]
    console.conclude(
        sweep_rows.as_dict(table) if run.as_json else sweep_rows.as_text(table), notices, written, remarks
    )


@geockm.command(
    params=_parameters(
        "PLAN",
        *flags.api_flags(Options, without=_SEARCH),
        flags.output("The PDF. Default: maps/<plan>_handouts.pdf."),
    )
)
def handouts(*, output: Path | None, **rest: Any) -> None:
    """Print a plan as a PDF, with one page for each postman."""
    from geockm.api import open_plan

    run = Run(**rest)
    output = output or run.default("handouts.pdf")
    run.claim_picture(output, "handouts", [".pdf"])
    with console.progress_display(run.quiet) as progress:
        plan = open_plan(run.source, progress=progress, **run.keywords)
        progress("Drawing the pages", None)
        notices = [*plan.notices, *plan.to_handouts(output, force=run.force)]
    if not plan.valid:
        notices.append(f"The plan has {counted(len(plan.faults), 'fault')}, which 'geockm check' lists.")
    console.conclude(plan.to_dict() if run.as_json else report.headline(plan), notices, [output])


@geockm.command(params=[flags.output("The zip. Default: geockm_qgis.zip."), *flags.COMMON])
def qgis_plugin(*, output: Path | None, as_json: bool, force: bool, **_: object) -> None:
    """Write the QGIS plugin, set up for this installation."""
    from geockm.outputs.saving.plugin_zip import write_plugin

    output = output or Path("geockm_qgis.zip")
    write_plugin(output, force=force)
    advice = "In QGIS, choose Plugins > Manage and Install Plugins > Install from ZIP."
    console.conclude({} if as_json else "", [], [output], [advice])
