"""The commands. Each parses, calls the API and prints."""

import click

from geockm.cli import BAD_INPUT, NOT_VALID, console
from geockm.cli.commands import compare, edit, handouts, plans, qgis_plugin, sweep
from geockm.errors import GeockmError, NoPlanError
from geockm.version import __version__


class _Commands(click.Group):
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


@click.group(
    cls=_Commands,
    commands=[
        plans.assign,
        plans.check,
        plans.replan,
        sweep.sweep,
        compare.compare,
        plans.cover,
        edit.edit,
        handouts.handouts,
        qgis_plugin.qgis_plugin,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="geockm %(version)s", help="Show the version.")
def geockm() -> None:
    """Give each postman one compact territory, with as few postmen as the capacity allows.

    Start with: geockm assign areas.geojson --capacity 150

    Exit status: 0 done; 1 no valid plan, or check found a fault; 2 bad input; 130 interrupted.
    """
