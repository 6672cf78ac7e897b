"""The command that writes the QGIS plugin."""

from pathlib import Path

import click

from geockm.cli import console, flags
lazy from geockm.outputs.saving.plugin_zip import write_plugin


@click.command(cls=flags.Command, params=[flags.output("The zip. Default: geockm_qgis.zip."), *flags.COMMON])
def qgis_plugin(*, output: Path | None, as_json: bool, force: bool, **_: object) -> None:
    """Write the QGIS plugin, set up for this installation."""
    output = output or Path("geockm_qgis.zip")
    write_plugin(output, force=force)
    advice = "In QGIS, choose Plugins > Manage and Install Plugins > Install from ZIP."
    console.conclude({} if as_json else "", [], [output], [advice])
