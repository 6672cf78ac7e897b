"""One plan as it is being edited. Every change is judged by the pipeline, and kept before it is shown."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from geockm.editor import changes
from geockm.editor.destination import Destination
from geockm.editor.history import History, Placements, placements_of, stops_of
from geockm.editor.unsaved import UnsavedEdits
from geockm.errors import GeockmError, InputError, NoPlanError
from geockm.phrases import counted
from geockm.pipeline import Planner
from geockm.pipeline.evaluation import Evaluation
from geockm.plan_data import PlanData


class ConflictError(GeockmError):
    """A request that does not fit what has happened since its page last looked."""


class _CancelledError(Exception):
    pass


class Message(NamedTuple):
    """What happened last, for every open page. `serial` tells it from an equal one before it."""

    text: str = ""
    troubled: bool = False
    serial: int = 0


@dataclass
class Repair:
    """A search that is under way."""

    stage: str = "Starting"
    share: float | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, stage: str, share: float | None) -> None:
        """Note the progress, or end the search."""
        if self.cancelled.is_set():
            raise _CancelledError
        self.stage, self.share = stage, share


class Session:
    """The plan, its history, and what can be done to it. Callers hold `lock`, or are `at` a revision.

    Attributes
    ----------
    revision
        Counts the changes, so that a page can tell whether it is behind.
    offer
        The edits of an earlier run, until the planner has said what becomes of them.
    risk
        Why the unsaved edits are not on disk, if they are not.
    """

    def __init__(
        self, planner: Planner, plan: PlanData, column: object, unsaved: UnsavedEdits, target: Destination
    ) -> None:
        self._planner, self._column, self._unsaved = planner, column, unsaved
        self.plan, self.destination = plan, target
        self.history = History(placements_of(plan))
        self.lock = threading.Lock()
        self.revision, self.message, self.risk = 0, Message(), ""
        self.offer = unsaved.offer()
        self.repair: Repair | None = None
        self._safe = self.history.placements
        if plan.routes is not None:
            self._warm_up()
        if target.plan_file.exists():
            self._tell(
                f"{target.plan_file} exists, and Save will replace it. To go on with it, edit that file."
            )

    @property
    def is_unsaved(self) -> bool:
        """Whether the plan differs from the one that was last saved, or else opened."""
        placements = self.history.placements
        return any((placements[column] != self._safe[column]).any() for column in ("territory", "stop"))

    @contextmanager
    def at(self, revision: int, *, answering: bool = False) -> Iterator[None]:
        """Act on the plan, provided that it is as the page last saw it. Only an answer passes an offer."""
        with self.lock:
            if revision != self.revision:
                raise ConflictError("Nothing was done, since the plan had changed in another tab. Try again.")
            if self.repair:
                raise ConflictError("Nothing was done, since Repair is running.")
            if answering != bool(self.offer):
                raise ConflictError("First restore or discard the unsaved edits, once.")
            yield

    def change(self, make: Callable[..., changes.Change], *details: object) -> None:
        """Make one of the `changes`."""
        caption, placements = make(self.plan, self.history.placements, *details)
        if (placements != self.history.placements).any():
            self._step(caption, placements)
            self._publish("")

    def travel(self, *, back: bool) -> None:
        """Undo the last step, or else redo it."""
        if not (self.history.done if back else self.history.undone):
            raise InputError(f"There is nothing to {'undo' if back else 'redo'}.")
        self.plan = self._revised(self.history.beyond(back=back))
        self._publish(f"{'Undone' if back else 'Redone'}: {self.history.travel(back=back).caption}.")

    def answer_offer(self, *, restore: bool) -> None:
        """Take up the earlier edits. If they are not wanted they are undone, so a slip costs nothing yet."""
        if self.offer:
            opened = self.plan
            self._step("Restore the unsaved edits", self.offer.placements)
            if not restore:
                self.plan = opened
                self.history.travel(back=True)
            self.offer = None
            self._publish("Restored the unsaved edits." if restore else "Discarded. Redo brings them back.")

    def preview(self, territory: str, rows: Sequence[int]) -> Evaluation:
        """The figures and faults that moving these areas would give."""
        _, placements = changes.take(self.plan, self.history.placements, territory, rows)
        return self._planner.evaluate(self._labels(placements), placements["stop"])

    def save(self) -> None:
        """Write the plan and its map."""
        told, troubled = self.destination.write(self.plan)
        self._safe = self.history.placements
        self._keep()
        self._tell(told, troubled=troubled)

    def start_repair(self) -> None:
        """Replan around the areas that were placed by hand, in the background."""
        self.repair = Repair()
        threading.Thread(target=self._run_repair, args=(self.repair,), daemon=True).start()

    def cancel_repair(self) -> None:
        """End the search, if there is one, with nothing changed."""
        if repair := self.repair:
            repair.cancelled.set()

    def _warm_up(self) -> None:
        """Fit in one stop and drop the result, so that the first change does not wait for compiled code."""
        placements = self.history.placements.copy()
        placements["stop"][placements["stop"].argmax()] = 0
        self._revised(placements)

    def _run_repair(self, repair: Repair) -> None:
        before = self.history.placements
        try:
            found = self._planner.repair(
                self._labels(before), before["by_hand"], repair.report, before["stop"]
            )
            with self.lock:
                repair.report("Drawing", None)
                self._accept_repair(before, placements_of(found))
        except _CancelledError:
            self._tell("Repair was cancelled, and nothing has changed.")
        except Exception as error:  # noqa: BLE001 - no caller is left to tell the planner
            cause = str(error) if isinstance(error, GeockmError) else f"geockm met a bug: {error!a}."
            if isinstance(error, NoPlanError) and before["by_hand"].any():
                cause += " Areas placed by hand count as locks; Unpin frees those of the chosen territory."
            self._tell(f"Repair changed nothing. {cause}", troubled=True)
        finally:
            self.repair = None

    def _accept_repair(self, before: Placements, after: Placements) -> None:
        after["by_hand"] = before["by_hand"]
        if (located := self.plan.located) is not None:  # the search knows nothing of the other rows
            after[~located] = before[~located]
        if (after == before).all():
            self._tell("Repair found nothing to change.")
            return
        postmen, moved = self.plan.postmen, int((after["territory"] != before["territory"]).sum())
        self._step("Repair", after, is_repair=True)
        crew = f" It takes {counted(self.plan.postmen, 'postman', 'postmen')}, not {postmen}."
        self._publish(f"Repair moved {counted(moved, 'area')}.{crew * (self.plan.postmen != postmen)}")

    def _step(self, caption: str, placements: Placements, *, is_repair: bool = False) -> None:
        self.plan = self._revised(placements)
        placements["stop"] = stops_of(self.plan)
        self.history.record(caption, placements, is_repair=is_repair)

    def _revised(self, placements: Placements) -> PlanData:
        return self._planner.revise(self.plan, self._labels(placements), placements["stop"])

    def _labels(self, placements: Placements) -> pd.Series:
        names = pd.Series(placements["territory"], dtype="str", name=self._column)
        return names.mask(names == "")

    def _publish(self, text: str) -> None:
        self._keep()
        self.revision += 1
        self._tell(text)

    def _keep(self) -> None:
        try:
            if self.is_unsaved:
                self._unsaved.keep(self.history.placements)
            else:
                self._unsaved.forget()
            self.risk = ""
        except OSError as error:
            self.risk = f"These edits will be lost if the editor ends ({error.strerror}). Save them now."

    def _tell(self, text: str, *, troubled: bool = False) -> None:
        self.message = Message(text, troubled, self.message.serial + 1)
