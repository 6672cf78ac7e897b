"""Where the groups' tasks run: in this thread, in joblib's threads or on a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec

from joblib import Parallel, cpu_count, delayed
from numba.core import event
lazy from distributed import Client, as_completed

from geockm.core.settings import silent
from geockm.errors import GeockmError, InputError
from geockm.options import Options, Progress
from geockm.pipeline.group_tasks import GroupTask

_CONNECT_S = 4
_FIRST_WORKER_S = 10


type GroupStep[Outcome] = Callable[[GroupTask, Progress], Outcome]


@dataclass(frozen=True)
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
    options: Options

    def run[Outcome](self, step: GroupStep[Outcome], stage: str) -> dict[int, Outcome]:
        """Take a step on every task, and return the outcomes in the order of the groups."""
        jobs, present, progress = self.options.n_jobs or -1, cpu_count(), self.options.progress or silent
        cores = min(jobs, 4 * present) if jobs > 0 else max(present + 1 + jobs, 1)
        outcomes: dict[int, Outcome] = {}

        def done(group: int, outcome: Outcome) -> None:
            outcomes[group] = outcome
            progress(stage, len(outcomes) / len(self.sizes))

        with event.install_listener("numba:compile", _Compiling(progress)):
            if self.options.scheduler is None and len(self.sizes) == 1:
                return {group: step(task, progress) for group, task in self._tasks(1, cores)}
            progress(stage, 0)
            if self.options.scheduler is None:
                self._in_threads(step, done, cores)
            else:
                self._on_cluster(step, done, self.options.scheduler)
        return {group: outcomes[group] for group in self.sizes}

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

    def _in_threads[Outcome](
        self, step: GroupStep[Outcome], done: Callable[[int, Outcome], None], cores: int
    ) -> None:
        over = threading.Event()

        def heed(_stage: str, _share: float | None) -> None:
            # A thread cannot be interrupted, so its search has to end itself.
            if over.is_set():
                raise CancelledError

        def run(group: int, task: GroupTask) -> None:
            done(group, step(task, heed))

        threads = min(cores, len(self.sizes))
        try:
            parallel = Parallel(threads, backend="threading", batch_size=1)
            parallel(delayed(run)(*pair) for pair in self._tasks(threads, cores // threads))
        finally:
            over.set()

    def _on_cluster[Outcome](
        self, step: GroupStep[Outcome], done: Callable[[int, Outcome], None], address: str
    ) -> None:
        with _connect(address) as client:
            with warnings.catch_warnings():
                # Dask advises scattering large tasks, but only what it keeps itself survives a lost worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                tasks = self._tasks(sum(client.nthreads().values()), 1)
                sent = {
                    client.submit(step, task, silent, pure=False): (group, task.areas.prefix)
                    for group, task in tasks
                }
            for future in as_completed(sent, loop=client.loop):
                group, prefix = sent.pop(future)
                try:
                    outcome = future.result()
                except GeockmError:
                    raise
                except Exception as error:
                    raise GeockmError(
                        f"{prefix}The cluster could not finish: {type(error).__name__}. Check that the "
                        "scheduler still runs, and that every machine has enough memory and this geockm."
                    ) from error
                done(group, outcome)


@contextmanager
def _connect(address: str) -> Iterator[Client]:
    """A client of a cluster that has a worker."""
    if find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'geockm[dask]'")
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
