"""Writing that loses nothing: files appear whole or not at all, and never in place of someone's work."""

import glob
import os
import secrets
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from geockm import record
from geockm.errors import OutputError
from geockm.outputs.saving import fingerprint

_unfinished: set[Path] = set()
_renaming = threading.RLock()


def check_suffix(path: Path, what: str, suffixes: Sequence[str]) -> None:
    """Raise OutputError unless `path` ends in one of `suffixes`, which name the formats of `what`."""
    if path.suffix.lower() not in suffixes:
        choice = " or ".join(", ".join(suffixes).rsplit(", ", 1))
        raise OutputError(f"Cannot write {what} to {path}. End its name in {choice}.")


def check_target(path: Path, *, sources: Iterable[Path], force: bool) -> None:
    """Raise OutputError unless `path` can be written with nothing lost.

    `force` gives up a file that is not geockm's or has been edited, but never one of the `sources`.
    """
    with _explained(path):
        _check_place(path)
        if not path.exists():
            return
        if any(source.exists() and path.samefile(source) for source in sources):
            raise OutputError(f"{path} is an input, which is never replaced. Choose another name.")
        path.open("r+b").close()  # fails if it is read-only or, on Windows, open in another program
    if force or (state := fingerprint.state(path)) == "untouched":
        return
    cause = "does not bear geockm's mark (CSV and shapefiles cannot)"
    if state == "edited" or record.is_plan(path):
        cause = "has been edited since geockm wrote it"
    raise OutputError(f"{path} {cause}, so it is kept. Choose another name, or use --force to replace it.")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a plainly named file to write, which becomes `path` if the block ends without an error."""
    with scratch_folder(path) as folder:
        draft = folder / f"draft{path.suffix.lower()}"
        yield draft
        fingerprint.seal(draft)
        publish({path: draft})


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """Give a temporary folder in which to prepare `path`.

    It is not beside `path`, since GDAL misreads some names and SQLite is slow on network drives.
    """
    with _explained(path, ", both there and in the temporary folder (TMPDIR)"):
        folder = Path(tempfile.mkdtemp(prefix="geockm-"))
        with _temporary([folder]):
            yield folder


def publish(drafts: Mapping[Path, Path]) -> None:
    """Give each path the content of its draft, in order, or remove it if the draft does not exist.

    All are first copied next to their paths, so that a full disk stops this before any has changed.
    """
    targets = {path.resolve(): draft for path, draft in drafts.items()}
    parts = {path: _part(path, secrets.token_hex(4)) for path, draft in targets.items() if draft.exists()}
    with _temporary(parts.values()):
        for path, part in parts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            for left_by_a_kill in path.parent.glob(_part(Path(glob.escape(path.name)), "?" * 8).name):
                _remove(left_by_a_kill)
            shutil.copyfile(targets[path], part)
            with part.open("r+b") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # there may be no earlier file, and some disks have no permissions
                shutil.copymode(targets[path] if targets[path].resolve() in targets else path, part)
        with _renaming:
            for path in targets:
                if path in parts:
                    parts[path].replace(path)
                else:
                    path.unlink(missing_ok=True)


def abandon() -> None:
    """Remove all that is half written. Any thread may call this, just before the process exits."""
    with _renaming:
        for path in _unfinished.copy():
            _remove(path)


def _check_place(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise OutputError(f"{path} is a folder or a device. Give the name of a file.")
    if any(path.resolve().with_name(path.resolve().name + end).exists() for end in ("-wal", "-journal")):
        # SQLite would apply the pending edits to whatever file then has this name.
        raise OutputError(
            f"{path} is being edited in QGIS or another program. Close it there (after a crash, open and "
            "close it once), or choose another name."
        )
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    if not nearest.is_dir():
        raise OutputError(f"Cannot write {path}: {nearest} is a file, not a folder. Choose another name.")
    tempfile.TemporaryFile(dir=nearest).close()


def _part(path: Path, token: str) -> Path:
    return path.with_name(f".{path.name}.{token}.part")


@contextmanager
def _temporary(paths: Iterable[Path]) -> Iterator[None]:
    ours = set(paths)
    _unfinished.update(ours)
    try:
        yield
    finally:
        for path in ours:
            _remove(path)
        _unfinished.difference_update(ours)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _explained(path: Path, where: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or str(error).rpartition(": ")[2]  # GDAL gives it last
        raise OutputError(
            f"Cannot write {path}: {cause}. Check that it is not open in another program, and that there is "
            f"room and permission to write{where}."
        ) from error
