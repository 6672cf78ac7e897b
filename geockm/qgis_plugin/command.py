"""Running the geockm command in another process."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from qgis.core import QgsProcessingException, QgsProcessingFeedback

_QGIS_ONLY = ("PYTHON", "GDAL_", "OGR_", "PROJ_", "QT_")
"""Beginnings of the variables with which QGIS would lead another Python to the wrong libraries."""

_REINSTALL = "If it was moved or removed, run `geockm qgis-plugin` again and install the new zip."


def run(
    arguments: list[str],
    folder: Path,
    originals: list[str],
    words: dict[str, str],
    feedback: QgsProcessingFeedback,
) -> dict[str, Any]:
    """Run geockm in `folder` and return its summary, or nothing if the user cancels.

    It reads copies of the files `originals`, which it must not replace. In what it says, `words` replace the
    options and files that the user has never seen.
    """
    with tempfile.TemporaryFile() as output:
        with _start([*arguments, "--json"], folder, originals, output) as process:
            threading.Thread(target=_end_on_cancel, args=(process, feedback), daemon=True).start()
            error = _follow(process.stderr or (), feedback)
        output.seek(0)
        printed = output.read()
    if feedback.isCanceled():
        return {}
    if not printed:
        silence = f"geockm stopped with status {process.returncode}. {_REINSTALL}"
        raise QgsProcessingException(_reworded(error, words) or silence)
    summary = json.loads(printed)
    return {**summary, "notices": [_reworded(notice, words) for notice in summary["notices"]]}


def _start(
    arguments: list[str], folder: Path, originals: list[str], output: IO[bytes]
) -> subprocess.Popen[str]:
    installation = json.loads(Path(__file__).with_name("installation.json").read_text("utf-8"))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_QGIS_ONLY)}
    environment["GEOCKM_ORIGINALS"] = json.dumps(originals)
    try:
        return subprocess.Popen(
            [installation["python"], "-P", "-m", "geockm", *arguments],
            env={**environment, "PYTHONPATH": installation["packages"], "PYTHONIOENCODING": "utf-8"},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise QgsProcessingException(f"geockm cannot be started: {error}. {_REINSTALL}") from error


def _end_on_cancel(process: subprocess.Popen[str], feedback: QgsProcessingFeedback) -> None:
    while process.poll() is None:
        if feedback.isCanceled():
            process.terminate()
            return
        time.sleep(0.1)


def _follow(lines: Iterable[str], feedback: QgsProcessingFeedback) -> str:
    """Show lines such as ``Searching`` and ``Searching 42%`` as progress, and return the error, if any."""
    error, shown = "", ""
    for line in lines:
        if error or line.startswith(("Error: ", "Traceback")):
            error += line
        elif not line.startswith("Note: "):  # the summary has these too
            stage, percent = re.findall(r"(.*?)(?: (\d+)%)?$", line.rstrip())[0]
            feedback.setProgress(int(percent or 0))
            if stage != shown:
                feedback.setProgressText(shown := stage)
    return error.removeprefix("Error: ").strip()


def _reworded(message: str, words: dict[str, str]) -> str:
    return re.sub(f"({'|'.join(map(re.escape, words))})(?![\\w-])", lambda found: words[found[0]], message)
