"""Serves a session on this computer alone."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import uvicorn

from geockm.editor.endpoints import application
from geockm.editor.guard import LOOPBACK, Guard
from geockm.editor.session import Session
from geockm.errors import InputError

_GRACE_S = 5
"""For requests that are under way when the server is to end."""


class Serving(NamedTuple):
    """A running server. `wait` returns when the planner quits."""

    guard: Guard
    wait: Callable[[], None]


def listen(port: int) -> socket.socket:
    """Take a port on the loopback interface; 0 is any free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError(f"Cannot use port {port}: {cause}. Leave out --port to get a free one.") from error
    # Or a short answer would wait 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serving(session: Session, listener: socket.socket) -> Iterator[Serving]:
    """Serve in a thread, which leaves Ctrl-C and a notebook's event loop to the caller."""

    def close() -> None:
        server.should_exit = True

    def wait() -> None:
        while thread.is_alive():
            thread.join(0.2)  # on Windows an endless wait cannot be interrupted

    guard = Guard(application(session, close), listener.getsockname()[1])
    config = uvicorn.Config(
        guard,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_S,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield Serving(guard, wait)
    finally:
        session.cancel_repair()
        close()
        wait()
