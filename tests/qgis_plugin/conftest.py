"""A real, headless QGIS with the plugin installed.

It is the one whose `qgis_process` is in the folder that GEOCKM_QGIS names, or else on the PATH.
"""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from geockm.outputs.saving.plugin_zip import write_plugin
from tests.support import need


@pytest.fixture(scope="session")
def qgis_programs(tmp_path_factory):
    """The folder of QGIS's programs, and the environment that they need."""
    found = shutil.which("qgis_process", path=os.environ.get("GEOCKM_QGIS"))
    need(found, "QGIS")
    prefix, home = Path(found).resolve().parents[1], tmp_path_factory.mktemp("qgis")
    write_plugin(home / "plugin.zip", force=False)
    with zipfile.ZipFile(home / "plugin.zip") as archive:
        archive.extractall(home / "plugins")
    python = prefix / "share" / "qgis" / "python"
    return (
        prefix / "bin",
        os.environ
        | {
            # Or QGIS would take an active virtual environment for its own Python.
            "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "QT_QPA_PLATFORM": "offscreen",
            "QGIS_PREFIX_PATH": str(prefix),
            "QGIS_CUSTOM_CONFIG_PATH": str(home),
            "QGIS_PLUGINPATH": str(home / "plugins"),
            "PROJ_DATA": str(prefix / "share" / "proj"),
            "GDAL_DATA": str(prefix / "share" / "gdal"),
            # As QGIS's launchers set them. Passed on, they would break geockm's own Python.
            "PYTHONHOME": str(prefix),
            "PYTHONPATH": os.pathsep.join(map(str, (python, python / "plugins", home / "plugins"))),
        },
    )


@pytest.fixture(scope="session")
def qgis(qgis_programs):
    """Call a function of `inside_qgis.py` in QGIS, which keeps running between calls."""
    programs, environment = qgis_programs
    command = [programs / "python3", Path(__file__).with_name("inside_qgis.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:

        def call(function, *arguments, **keywords):
            print(json.dumps([function, arguments, keywords], default=str), file=process.stdin, flush=True)
            result, failure = json.loads(process.stdout.readline())
            assert not failure, failure
            return result

        yield call
