"""Edits that are not yet saved, kept on disk so that no way of ending the editor loses them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import filelock
import numpy as np
import pandas as pd
import platformdirs

from geockm.editor.history import PLACEMENT, Placements, placements_of
from geockm.errors import InputError, OutputError
from geockm.plan_data import PlanData


class Offer(NamedTuple):
    """The plan with the edits of an earlier run, and how many of them name areas that it no longer has."""

    placements: Placements
    made: datetime
    strays: int


class UnsavedEdits:
    """The file that holds how a plan's placements differ from those that it was opened with.

    An area is known by a hash of its id and position, so edits still find it after the plan's file has
    been saved anew, and never land on another area.
    """

    def __init__(self, plan: PlanData, source: Path | None, layer: str | None) -> None:
        self._opened = placements_of(plan)
        known_by = plan.areas.geometry.bounds.round(6).assign(id=plan.ids.astype("str").array)
        hashes = pd.util.hash_pandas_object(known_by, index=False).reset_index(drop=True)
        self._keys = pd.Index(hashes + hashes.groupby(hashes).cumcount().astype(np.uint64))
        identity = self._keys.to_numpy().tobytes() if source is None else os.fsencode(source.resolve())
        name = hashlib.sha256(identity + ascii(layer).encode()).hexdigest()[:32]
        self.path = platformdirs.user_state_path("geockm", appauthor=False) / "unsaved" / f"{name}.json"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other editors of this plan out, since each would overwrite the other's edits."""
        lock = filelock.FileLock(self.path.with_suffix(".lock"), blocking=False)
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                "This plan is open in another 'geockm edit'. Use the address that it printed, or end it."
            ) from None
        except OSError as error:
            raise OutputError(
                f"Cannot keep unsaved edits in {self.path.parent}: {error.strerror}. Make it writable."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def offer(self) -> Offer | None:
        """What an earlier run left, if that would change the plan."""
        try:
            stored = json.loads(self.path.read_bytes())
            rows = self._keys.get_indexer(np.array(stored["areas"], np.uint64))
            edits = np.array(
                list(zip(*(stored[field] for field in PLACEMENT.names or ()), strict=True)), PLACEMENT
            )
            placements = self._opened.copy()
            placements[rows[rows >= 0]] = edits[rows >= 0]
            made = datetime.fromtimestamp(self.path.stat().st_mtime)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"The unsaved edits of this plan in {self.path} cannot be read ({error}). Remove that file "
                "to go on without them."
            ) from error
        strays = int((rows < 0).sum())
        differs = any((placements[field] != self._opened[field]).any() for field in ("territory", "stop"))
        return Offer(placements, made, strays) if differs or strays else None

    def keep(self, placements: Placements) -> None:
        """Replace the file, whole or not at all."""
        rows = np.flatnonzero(placements != self._opened)
        stored = {field: placements[field][rows].tolist() for field in PLACEMENT.names or ()}
        part = self.path.with_suffix(".part")
        with part.open("w", encoding="ascii") as file:
            file.write(json.dumps({"areas": self._keys[rows].tolist(), **stored}))
            file.flush()
            os.fsync(file.fileno())
        part.replace(self.path)

    def forget(self) -> None:
        """Remove the file."""
        self.path.unlink(missing_ok=True)
