"""Which files may be replaced: never someone's work."""

import errno
import json
import os
import sqlite3
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from geockm import record
from geockm.errors import OutputError
from geockm.outputs.saving import atomic, fingerprint

_ORIGINALS = "GEOCKM_ORIGINALS"
"""The variable in which the QGIS plugin, which passes copies of its inputs, lists their files as JSON."""


class FileKind(NamedTuple):
    """What geockm writes, in the words of a message, and the suffixes of its formats."""

    what: str
    suffixes: tuple[str, ...]

    def check_suffix(self, path: Path) -> None:
        """Raise OutputError unless `path` names one of the formats."""
        if path.suffix.lower() not in self.suffixes:
            choice = " or ".join(", ".join(self.suffixes).rsplit(", ", 1))
            raise OutputError(f"Cannot write {self.what} to {path}. End its name in {choice}.")

    def check(self, path: Path, *, sources: Iterable[Path] = (), force: bool) -> None:
        """Raise OutputError unless one such file can be written to `path` with nothing lost."""
        self.check_suffix(path)
        check_target(path, sources=sources, force=force)


PLAN = FileKind("a plan", (".gpkg", ".geojson", ".shp", ".parquet", ".csv", ".xlsx"))
TABLE = FileKind("a table", (".csv", ".xlsx"))
MAP = FileKind("a map", (".html", ".png", ".svg", ".pdf"))
CHART = FileKind("a chart", (".png", ".svg", ".pdf"))
HANDOUTS = FileKind("handouts", (".pdf", ".gpx"))
COMPARISON = FileKind("a comparison", (".xlsx", ".pdf"))
PLUGIN = FileKind("the plugin", (".zip",))


def check_target(path: Path, *, sources: Iterable[Path], force: bool) -> None:
    """Raise OutputError unless `path` can be written with nothing lost.

    `force` gives up a file that is not geockm's or has been edited, but never one of the `sources`.
    """
    with _explained(path), atomic.locked(_check_place(path)):
        if not path.exists():
            return
        inputs = [*sources, *map(Path, json.loads(os.environ.get(_ORIGINALS, "[]")))]
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise OutputError(f"{path} is an input, which is never replaced. Choose another name.")
        path.open("r+b").close()  # fails if it is read-only
        path.resolve().rename(path.resolve())  # on Windows, fails if another program has it open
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
        draft, before = folder / f"draft{path.suffix.lower()}", _last_change(path)
        yield draft
        fingerprint.seal(draft)
        with exclusive(path):
            # No --force reaches to what someone saved there in the meantime.
            check_target(path, sources=(), force=_last_change(path) == before)
            atomic.publish({path: draft})


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Make the folder of `path`, and keep other runs out of it while the block checks and publishes."""
    _check_place(path)
    (folder := path.resolve().parent).mkdir(parents=True, exist_ok=True)
    with atomic.locked(folder):
        yield


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """Give a temporary folder in which to prepare `path`.

    It is not beside `path`, since GDAL misreads some names and SQLite is slow on network drives.
    """
    with _explained(path, ", both there and in the temporary folder (TMPDIR)"):
        folder = Path(tempfile.mkdtemp(prefix="geockm-"))
        with atomic.temporary([folder]):
            yield folder


def _check_place(path: Path) -> Path:
    """Refuse a name that no file can be given now. Return the nearest of its folders that exists."""
    real = Path(os.path.realpath(path))
    with suppress(FileNotFoundError, NotADirectoryError):
        if not stat.S_ISREG(real.stat().st_mode):  # unlike `is_file`, this fails on a loop of links
            raise OutputError(f"{path} is a folder or a device. Give the name of a file.")
    if any(real.with_name(real.name + end).exists() for end in ("-wal", "-journal")):
        # SQLite would apply the pending edits to whatever file then has this name.
        raise OutputError(
            f"{path} is being edited in QGIS or another program. Close it there (after a crash, open and "
            "close it once), or choose another name."
        )
    nearest = next(folder for folder in real.parents if folder.exists())
    if not nearest.is_dir():
        raise OutputError(f"Cannot write {path}: {nearest} is a file, not a folder. Choose another name.")
    return nearest


def _last_change(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


@contextmanager
def _explained(path: Path, where: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "errno", None) == errno.ELOOP:
            raise OutputError(f"Cannot write {path}: its links form a loop. Choose another name.") from error
        cause = getattr(error, "strerror", None) or str(error).rpartition(": ")[2]  # GDAL gives it last
        raise OutputError(
            f"Cannot write {path}: {cause}. Check that it is not open in another program, and that there is "
            f"room and permission to write{where}."
        ) from error
