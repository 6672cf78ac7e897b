"""The command that compares several limits."""

from pathlib import Path
from typing import Any

import click

from geockm.cli import console, flags
from geockm.cli.invocation import Invocation
from geockm.options import SweepOptions
from geockm.outputs.saving import plan_files, safety
lazy from geockm import api
lazy from geockm.outputs.printing.chart import write_chart
lazy from geockm.pipeline import sweep_rows


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "AREAS",
        *flags.api_flags(SweepOptions, without=flags.EARLIER_PLAN),
        flags.output("The table: .csv or .xlsx. Default: it is only printed."),
        flags.path(
            ["--chart"], "The chart: .png, .svg or .pdf. Default: beside -o, or maps/<input>_sweep.png."
        ),
        flags.switch(["--no-chart", "--no-map", "no_chart"], "Write no chart, unless --chart names one."),
        flags.path(["--plans"], "Save each row's plan in this folder.", "FOLDER"),
    ),
)
def sweep(
    *, output: Path | None, chart: Path | None, no_chart: bool, plans: Path | None, **rest: Any
) -> None:
    """What if: compare several capacities, days, counts or scales."""
    run = Invocation(**rest)
    if not (chart or no_chart):
        chart = output.with_suffix(".png") if output else run.default("sweep.png")
    names = sweep_rows.Sweep(run.keywords).names
    saved = [plans / run.default(f"{name}.gpkg").name for name in names] if plans else []
    run.claim(output, safety.TABLE.check)
    run.claim(chart, safety.CHART.check)
    for path in saved:
        run.claim(path, plan_files.check_plan_target)
    with console.progress_display(run.quiet) as progress:
        table = api.sweep(run.source, progress=progress, **run.keywords)
        progress("Writing", None)
        written, remarks = [path for path in (output, chart) if path], []
        if output:
            plan_files.write_table(table.drop(columns="plan"), output, force=run.force)
        if chart:
            write_chart(table[table["error"].isna()], chart, force=run.force)
        for path, plan in zip(saved, table["plan"], strict=False):
            if plan:
                remarks += plan.to_file(path, force=run.force).notices
                written.append(path)
    notices = [notice for plan in table["plan"].dropna() for notice in plan.notices]
    console.conclude(
        sweep_rows.as_dict(table) if run.as_json else sweep_rows.as_text(table), notices, written, remarks
    )
