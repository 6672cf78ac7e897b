"""The ``geockm`` command.

GDAL and others hold Python's lock for many seconds, during which Ctrl-C goes unheard. The work is
therefore done in a second process, while this one only waits, and ends the other when asked to.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from multiprocessing.connection import Connection, wait
from typing import NoReturn

INTERRUPTED = 130
_GRACE_S = 0.5
_SHOW_CURSOR = "\x1b[?25h"


def main() -> NoReturn:
    """Run the command line and exit with its status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    heard, tell = multiprocessing.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix="geockm-", ignore_cleanup_errors=True) as scratch:
        worker = multiprocessing.Process(target=_work, args=(sys.argv[1:], scratch, heard))
        try:
            worker.start()
            while worker.is_alive():
                worker.join(0.2)  # on Windows an endless wait cannot be interrupted
        except KeyboardInterrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            tell.send("stop")
            if worker.is_alive():
                worker.join(_GRACE_S)
                worker.kill()
                worker.join(_GRACE_S)
            _leave("Interrupted.", INTERRUPTED)
    if (status := worker.exitcode or 0) < 0:
        _leave(
            f"Error: the system ended geockm ({signal.strsignal(-status)}). Is memory short?", 128 - status
        )
    sys.exit(status)


def _leave(message: str, status: int) -> NoReturn:
    sys.stderr.write(f"{_SHOW_CURSOR}\n{message}\n" if sys.stderr.isatty() else f"{message}\n")
    sys.exit(status)


def _work(arguments: list[str], scratch: str, heard: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    tempfile.tempdir = scratch  # so that nothing is left there, even by a kill
    threading.Thread(target=_stop_when_told, args=(heard, scratch), daemon=True).start()
    from geockm.cli.commands import geockm

    geockm(arguments, prog_name="geockm")


def _stop_when_told(heard: "Connection", scratch: str) -> None:
    """End this process tidily when its parent says so, or is gone."""
    parent = multiprocessing.parent_process()
    wait([heard, parent.sentinel] if parent else [heard])
    import shutil

    from geockm.outputs.safety import abandon

    abandon()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(INTERRUPTED)
