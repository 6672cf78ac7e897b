"""Putting files in place all or not at all, whatever fails and whoever else is writing."""

import glob
import os
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_LOCK = ".geockm.lock"
_PATIENCE_S = 120  # several times what copying the largest plan takes

_unfinished: set[Path] = set()
_renaming = threading.RLock()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs from looking at or replacing files in `folder`. One thread may nest this."""
    # Windows gives one error for a lock that is taken and a folder that is read-only, and filelock and
    # tempfile both go on trying. So the folder is tried first.
    with temporary([trial := _part(folder / "geockm")]):
        trial.touch(exist_ok=False)
    lock = FileLock(folder / _LOCK, timeout=_PATIENCE_S, mode=0o666, is_singleton=True)
    with lock, temporary([folder / _LOCK] if lock.lock_counter == 1 else []):
        yield


def publish(drafts: Mapping[Path, Path]) -> None:
    """Give each path the content of its draft, in order, or remove it if the draft does not exist.

    The caller holds the folder's lock. Everything is first copied next to its path, so that a full disk
    stops this before any has changed. If a later step fails, the earlier ones are undone.
    """
    sources = {path.resolve(): draft for path, draft in drafts.items() if draft.exists() or path.exists()}
    new = {path: _part(path) for path, draft in sources.items() if draft.exists()}
    *undoable, last = sources  # nothing can fail after the last
    old = {path: _part(path) for path in undoable if path.exists()}
    for path in sources:
        for left_by_a_kill in path.parent.glob(_part(Path(glob.escape(path.name)), "?" * 8).name):
            _remove(left_by_a_kill)
    with temporary([*new.values(), *old.values()]):
        for path, part in new.items():
            _copy(sources[path], part, like=sources[path] if sources[path].resolve() in sources else path)
        for path, part in old.items():
            _copy(path, part, like=path)
        with _renaming, ExitStack() as undoing:
            for path in undoable:
                _become(path, new.get(path))
                undoing.callback(_become, path, old.get(path))
            _become(last, new.get(last))
            undoing.pop_all()


@contextmanager
def temporary(paths: Iterable[Path]) -> Iterator[None]:
    """Remove these files or folders after the block, or when the process is abandoned."""
    ours = set(paths)
    _unfinished.update(ours)
    try:
        yield
    finally:
        _unfinished.difference_update(ours)
        for path in ours:
            _remove(path)


def abandon() -> None:
    """Remove all that is half written. Any thread may call this, just before the process exits."""
    with _renaming:
        for path in _unfinished.copy():
            _remove(path)


def _part(path: Path, token: str = "") -> Path:
    return path.with_name(f".{path.name}.{token or secrets.token_hex(4)}.part")


def _copy(source: Path, part: Path, *, like: Path) -> None:
    """Put a copy of `source` safely on the disk, with the permissions of `like`."""
    shutil.copyfile(source, part)
    with part.open("r+b") as file:
        os.fsync(file.fileno())
    with suppress(OSError):  # there may be no earlier file, and some disks have no permissions
        shutil.copymode(like, part)


def _become(path: Path, part: Path | None) -> None:
    if part is None:
        path.unlink()
    else:
        part.replace(path)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
