"""The QGIS plugin as a zip that knows where this installation of geockm is."""

import json
import sys
import zipfile
from pathlib import Path

from geockm.outputs.saving import fingerprint, safety
from geockm.version import __version__

_FOLDER = "geockm_qgis"
"""The name by which QGIS imports the plugin. Not ``geockm``, which its Python may have too."""


def write_plugin(path: Path, *, force: bool) -> None:
    """Write the zip for QGIS's "Install from ZIP"."""
    safety.PLUGIN.check(path, force=force)
    package = Path(__file__).parents[2]
    files = {file.name: file.read_text("utf-8") for file in sorted((package / "qgis_plugin").glob("[!.]*.*"))}
    files["metadata.txt"] = files["metadata.txt"].format(version=__version__)
    files["installation.json"] = json.dumps({"python": sys.executable, "packages": str(package.parent)})
    with safety.staged(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = fingerprint.MARK.encode()
        for name, text in files.items():
            archive.writestr(f"{_FOLDER}/{name}", text)
