"""The command as a real process: its status, its terminal, and Ctrl-C."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

import geockm
from tests.support import ROOT, SAMPLE

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals")

# Stands in for a library call that never returns to Python, in the middle of writing the plan.
STUCK = """
import ctypes, multiprocessing, sys
from geockm.cli import main
from geockm.outputs.saving import fingerprint

def stuck(_path):
    print("Stuck", file=sys.stderr, flush=True)
    ctypes.PyDLL(None).sleep(600)

fingerprint.seal = stuck
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")  # as on Windows and macOS
    main()
"""

BUG = """
from geockm.cli import main
from geockm.outputs.saving import plugin_zip

plugin_zip.write_plugin = None
if __name__ == "__main__":
    main()
"""

# Windows gives a crashed or killed process a positive exit code, which is often 1.
CRASH = """
import os
from geockm.cli import main
from geockm.outputs.saving import plugin_zip

plugin_zip.write_plugin = lambda *_, **__: {}
if __name__ == "__main__":
    main()
"""


@pytest.fixture
def start(tmp_path):
    """Starts Python in an empty folder, which is also its place for temporary files."""
    (folder := tmp_path / "work").mkdir()
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(folder), "TERM": "xterm"}

    def launch(*arguments, stderr=subprocess.PIPE):
        pipes = {"stdout": subprocess.PIPE, "stderr": stderr, "text": True}
        return subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, start_new_session=True, **pipes
        )

    return launch


def wait_for(process, stage):
    assert any(line.startswith(stage) for line in process.stderr)


def assert_interrupted(process, folder):
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, "")
    assert err.endswith("Interrupted.\n")
    assert "Traceback" not in err
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("argument", "status", "out"), [("--version", 0, geockm.__version__), ("nope", 2, "")]
)
def test_the_status_reaches_the_shell(start, argument, status, out):
    process = start("-m", "geockm", argument)
    assert out in process.communicate()[0]
    assert process.returncode == status


def test_a_bug_has_a_status_of_its_own(start, tmp_path):
    (script := tmp_path / "bug.py").write_text(BUG)
    process = start(script, "qgis-plugin")
    assert process.communicate()[1].startswith("Error: geockm met a bug of its own: TypeError")
    assert process.returncode == 3


@pytest.mark.parametrize("end", ["os._exit(1)", "os._exit(0xC5)", "os.kill(os.getpid(), 9)"])
def test_a_crash_is_reported_whatever_its_exit_code(start, tmp_path, end):
    (script := tmp_path / "crash.py").write_text(CRASH.format(end))
    process = start(script, "qgis-plugin")
    assert process.communicate()[1].startswith("Error: the system ended geockm")
    assert process.returncode == 3


@posix
def test_ctrl_c_ends_a_search(start, tmp_path):
    process = start("-m", "geockm", "assign", SAMPLE, "--capacity", "150", "--time-limit", "600")
    wait_for(process, "Finding neighbours")
    process.send_signal(signal.SIGINT)
    assert_interrupted(process, tmp_path / "work")


@posix
def test_ctrl_c_ends_a_call_that_holds_the_interpreter_and_leaves_nothing(start, tmp_path):
    (script := tmp_path / "stuck.py").write_text(STUCK)
    process = start(script, "assign", SAMPLE, "--capacity", "9999", "-o", "plan.gpkg")
    wait_for(process, "Stuck")
    os.killpg(process.pid, signal.SIGINT)
    assert_interrupted(process, tmp_path / "work")


@posix
def test_killing_the_command_ends_its_work_too(start, tmp_path):
    process = start("-m", "geockm", "assign", SAMPLE, "--capacity", "150", "--time-limit", "600")
    wait_for(process, "Finding neighbours")
    process.kill()
    process.communicate(timeout=30)  # the pipes close only when every process has ended
    assert list((tmp_path / "work").iterdir()) == []


@posix
def test_a_terminal_gets_moving_bars_and_its_cursor_back(start):
    ours, theirs = os.openpty()
    process = start("-m", "geockm", "assign", SAMPLE, "--capacity", "9999", "--no-map", stderr=theirs)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.communicate()[0].startswith("A valid plan: 1 postman")
    assert b"Finding neighbours" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
