"""The ``geockm`` command.

GDAL and others hold Python's lock for many seconds, during which Ctrl-C goes unheard. The work is
therefore done in a second process, while this one only waits, and ends the other when asked to.
"""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from multiprocessing.connection import Connection, wait
from typing import NoReturn

lazy from geockm.outputs.saving.atomic import abandon

NOT_VALID, BAD_INPUT, BROKEN, INTERRUPTED = 1, 2, 3, 130

_GRACE_S = 0.5
_OBJECTS_UNCOLLECTED = 500_000  # more than the imports make: searching those for garbage takes 0.1 s
_SHOW_CURSOR = "\x1b[?25h"
# Linux's default, a fork server, starts later and hides the work's time and memory from `time`.
_PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing


def main() -> NoReturn:
    """Run the command line and exit with its status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="geockm-", ignore_cleanup_errors=True) as scratch:
            status = _supervise(scratch)
    except KeyboardInterrupt:
        _leave("Interrupted.", INTERRUPTED)
    except OSError as error:
        _leave(f"Error: cannot start ({error}). Check that the disk has room for temporary files.", BAD_INPUT)
    sys.exit(status)


def _supervise(scratch: str) -> int:
    heard, tell = multiprocessing.Pipe(duplex=False)
    result, report = multiprocessing.Pipe(duplex=False)
    worker = _PROCESSES.Process(target=_work, args=(sys.argv[1:], scratch, heard, report))
    try:
        worker.start()
        while worker.exitcode is None:
            worker.join(0.2)  # on Windows an endless wait cannot be interrupted
        # Its exit code would not do: a crash or a kill can give any, and on Windows often gives 1.
        if result.poll():
            return int(result.recv())
        code = worker.exitcode
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code:#x}"
        _leave(f"Error: the system ended geockm ({cause}). Is memory short?", BROKEN)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        tell.send("stop")
        if worker.is_alive():
            worker.join(_GRACE_S)
            worker.kill()
            worker.join(_GRACE_S)


def _leave(message: str, status: int) -> NoReturn:
    sys.stderr.write(f"{_SHOW_CURSOR}\n{message}\n" if sys.stderr.isatty() else f"{message}\n")
    sys.exit(status)


def _work(arguments: list[str], scratch: str, heard: Connection, report: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.set_threshold(_OBJECTS_UNCOLLECTED)
    tempfile.tempdir = scratch  # so that nothing is left behind, even by a kill
    threading.Thread(target=_stop_when_told, args=(heard, scratch), daemon=True).start()
    try:
        _run(arguments)
    except SystemExit as end:
        report.send(end.code or 0)


def _run(arguments: list[str]) -> None:
    try:
        from geockm.cli.commands import geockm  # which imports this module

        geockm(arguments, prog_name="geockm")
    except Exception as error:  # noqa: BLE001 - Python's own status, 1, would pass for "no valid plan"
        if os.environ.get("GEOCKM_DEBUG"):
            traceback.print_exc()
        advice = "Please report it, with what it prints when GEOCKM_DEBUG=1 is set."
        _leave(f"Error: geockm met a bug of its own: {error!a}. {advice}", BROKEN)


def _stop_when_told(heard: Connection, scratch: str) -> None:
    """End this process tidily when its parent says so, or is gone."""
    parent = multiprocessing.parent_process()
    wait([heard, parent.sentinel] if parent else [heard])
    abandon()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(INTERRUPTED)
