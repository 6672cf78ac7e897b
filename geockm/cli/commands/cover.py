"""The command for a day on which postmen are absent."""

from typing import Any

import click

from geockm.cli import flags
from geockm.cli.commands.plans import PLAN_FILE, plan_command
from geockm.options import Options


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
        flags.output(f"{PLAN_FILE} Default: maps/<plan>_cover.gpkg."),
        *flags.MAP,
    ),
)
def cover(**given: Any) -> None:
    """Share out absent postmen's rounds for a day.

    Everyone else keeps their areas, and a few take a piece of an absent round as well, so that the worst
    overtime is small. Columns and limits that the plan remembers need not be repeated.
    """
    plan_command("cover", **given)
