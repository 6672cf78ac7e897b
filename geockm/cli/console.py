"""All that the command prints. Users' text passes through here, and stays text."""

import json
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
lazy from rich import progress as rich
lazy from rich.console import Console

from geockm.options import Progress

_MOST_NOTICES = 20
_STEP = 10

# Control codes, and those that reverse the direction of the text that follows.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str, *, err: bool = False) -> None:
    """Print text, spelling out what the terminal would obey or cannot encode."""
    plain = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(plain.encode(encoding, "backslashreplace").decode(encoding), err=err)


def conclude(
    summary: str | Mapping[str, Any],
    notices: Iterable[str],
    files: Sequence[Path],
    remarks: Sequence[str] = (),
) -> None:
    """Print the end of a run: the summary as text or else as JSON, and the files with `remarks` on them."""
    notices = list(dict.fromkeys(notices))
    for notice in notices[:_MOST_NOTICES]:
        say(f"Note: {notice}", err=True)
    if len(notices) > _MOST_NOTICES:
        say(f"Note: there are {len(notices) - _MOST_NOTICES:,} more notes, which --json lists.", err=True)
    if isinstance(summary, str):
        written = "\n".join([*(f"Wrote {file}" for file in files), *remarks])
        say("\n\n".join(filter(None, [summary, written])))
    else:
        more = {"notices": [*notices, *remarks], "outputs": [str(file) for file in files]}
        click.echo(json.dumps({**summary, **more}, allow_nan=False))


@contextmanager
def progress_display(quiet: bool) -> Iterator[Progress]:
    """Show stages on standard error: as a moving bar on a terminal, and elsewhere as a few plain lines."""
    if quiet:
        yield lambda _stage, _share: None
    elif sys.stderr.isatty():
        with _bars() as progress:
            yield progress
    else:
        yield _lines()


def _lines() -> Progress:
    shown: dict[str, int] = {}
    lock = threading.Lock()

    def progress(stage: str, share: float | None) -> None:
        percent = int(100 * (share or 0))
        with lock:
            if stage not in shown or percent >= shown[stage] + _STEP:
                shown[stage] = percent
                say(stage if share is None else f"{stage} {percent}%", err=True)

    return progress


@contextmanager
def _bars() -> Iterator[Progress]:
    columns = (
        rich.SpinnerColumn("line"),
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
    )
    stages: dict[str, rich.TaskID] = {}
    lock = threading.Lock()
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:

        def progress(stage: str, share: float | None) -> None:
            with lock:
                if stage not in stages:
                    stages[stage] = bars.add_task(stage, total=None)
                for other in stages.values():
                    bars.update(other, visible=other == stages[stage])
                if share is not None:
                    bars.update(stages[stage], total=1, completed=min(share, 0.99))

        yield progress
