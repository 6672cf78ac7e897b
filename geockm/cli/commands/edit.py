"""The command that opens a plan for correction in the browser."""

import json
from contextlib import ExitStack
from typing import Any

import click

from geockm.cli import console, flags
from geockm.options import Options
lazy from geockm import api


@click.command(
    cls=flags.Command,
    params=flags.parameters(
        "PLAN",
        *flags.api_flags(Options),
        flags.output("Where Save writes the plan. Default: maps/<plan>_edited.gpkg."),
        *(flag for flag in flags.MAP if flag.name != "show"),
        click.Option(["--port"], type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any."),
        click.Option(["--open/--no-open"], default=True, help="Whether to open the browser. Default: yes."),
    ),
)
def edit(*, source: str, as_json: bool, quiet: bool, **rest: Any) -> None:
    """Correct a plan by hand in the browser, and see the loads move.

    It prints the page's address, and runs until Quit on the page or Ctrl-C. Unsaved edits are kept, and
    offered the next time. Columns and limits that the plan remembers need not be repeated.
    """
    with ExitStack() as preparing:

        def announce(address: str) -> None:
            preparing.close()
            console.say(json.dumps({"address": address}) if as_json else address)
            if not quiet:
                console.say("Edit the plan at this address. Quit there or Ctrl-C here ends it.", err=True)

        api.edit(
            source,
            progress=preparing.enter_context(console.progress_display(quiet)),
            on_ready=announce,
            **rest,
        )
