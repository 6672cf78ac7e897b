"""Where the groups' tasks run: in this thread, in joblib's threads or on a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from joblib import Parallel, cpu_count, delayed
from numba.core import event

from geockm.errors import GeockmError, InputError
from geockm.options import Progress, Search
from geockm.pipeline.group_tasks import GroupOutcome, GroupTask, work

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_S = 4
_FIRST_WORKER_S = 10


@dataclass
class Batch:
    """The tasks of all groups. Where they run changes no plan.

    Attributes
    ----------
    task_of
        Makes a group's task. That is put off until it is due, since each holds a copy of its areas.
    sizes
        The number of areas in each group.
    """

    task_of: Callable[[int], GroupTask]
    sizes: Mapping[int, int]
    progress: Progress
    _outcomes: dict[int, GroupOutcome] = field(default_factory=dict)

    def run(self, search: Search) -> dict[int, GroupOutcome]:
        """Do every task, and return the outcomes in the order of the groups."""
        jobs, present = search.n_jobs or -1, cpu_count()
        cores = min(jobs, 4 * present) if jobs > 0 else max(present + 1 + jobs, 1)
        with event.install_listener("numba:compile", _Compiling(self.progress)):
            if search.scheduler is not None:
                self._on_cluster(search.scheduler)
            elif len(self.sizes) > 1:
                self._in_threads(cores)
            else:
                return {group: work(task, self.progress) for group, task in self._tasks(1, cores)}
        return {group: self._outcomes[group] for group in self.sizes}

    def _tasks(self, at_once: int, cores: int) -> Iterator[tuple[int, GroupTask]]:
        """Each task with its cores and its share of the time limit.

        The largest go first, so that none of them is left running alone at the end.
        """
        total = sum(self.sizes.values())
        for group in sorted(self.sizes, key=lambda group: -self.sizes[group]):
            task, share = self.task_of(group), min(1.0, at_once * self.sizes[group] / total)
            if (settings := task.settings) is not None:
                seconds = settings.time_limit and settings.time_limit * share
                task = replace(task, settings=replace(settings, jobs=cores, time_limit=seconds))
            yield group, task

    def _report(self) -> None:
        self.progress("Planning the groups", len(self._outcomes) / len(self.sizes))

    def _in_threads(self, cores: int) -> None:
        over = threading.Event()

        def heed(_stage: str, _share: float | None) -> None:
            # A thread cannot be interrupted, so its search has to end itself.
            if over.is_set():
                raise CancelledError

        def run(group: int, task: GroupTask) -> None:
            self._outcomes[group] = work(task, heed)
            self._report()

        threads = min(cores, len(self.sizes))
        self._report()
        try:
            parallel = Parallel(threads, backend="threading", batch_size=1)
            parallel(delayed(run)(*pair) for pair in self._tasks(threads, cores // threads))
        finally:
            over.set()

    def _on_cluster(self, address: str) -> None:
        with _connect(address) as client:
            from distributed import as_completed

            self._report()
            with warnings.catch_warnings():
                # Dask advises scattering large tasks, but only what it keeps itself survives a lost worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                tasks = self._tasks(sum(client.nthreads().values()), 1)
                sent = {
                    client.submit(work, task, pure=False): (group, task.areas.prefix) for group, task in tasks
                }
            for future in as_completed(sent, loop=client.loop):
                group, prefix = sent.pop(future)
                try:
                    self._outcomes[group] = future.result()
                except GeockmError:
                    raise
                except Exception as error:
                    raise GeockmError(
                        f"{prefix}The cluster could not finish: {type(error).__name__}. Check that the "
                        "scheduler still runs, and that every machine has enough memory and this geockm."
                    ) from error
                self._report()


@contextmanager
def _connect(address: str) -> Iterator["Client"]:
    """A client of a cluster that has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'geockm[dask]'") from error
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with 'dask scheduler' and give the address "
            "that it prints, or leave out --scheduler."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler has no workers. Start one with: dask worker {address}"
            ) from error
        yield client


class _Compiling(event.Listener):
    """Explains the wait when numba finds nothing in its cache."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_start(self, _event: event.Event) -> None:
        self._progress("Compiling the solver, which is needed only once", None)

    def on_end(self, _event: event.Event) -> None:
        pass
