"""Where the groups' tasks run: in this thread, in joblib's threads or on a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from typing import TypeAlias

from numba.core import event

from geockm.errors import GeockmError, InputError
from geockm.options import Progress, Search
from geockm.pipeline.task import Outcome, Task, work

_CONNECT_S = 4
_FIRST_WORKER_S = 10

Tasks: TypeAlias = Callable[[int, int], Iterator[tuple[int, Task]]]
"""Makes each group's task when it is due, given how many run at once and the cores of each."""

Finished: TypeAlias = Generator[tuple[int, Outcome]]


def run_tasks(
    task_of: Callable[[int], Task], sizes: Mapping[int, int], search: Search, progress: Progress
) -> dict[int, Outcome]:
    """Work through the groups, whose numbers of areas are `sizes`. Where it is done changes no plan."""
    total = sum(sizes.values())

    def tasks(threads: int, cores: int) -> Iterator[tuple[int, Task]]:
        # The largest go first, so that none of them is left running alone at the end.
        for group in sorted(sizes, key=lambda group: -sizes[group]):
            yield group, _allot(task_of(group), cores, min(1.0, threads * sizes[group] / total))

    with event.install_listener("numba:compile", _Compiling(progress)):
        if search.scheduler is not None:
            return _gather(_on_cluster(tasks, search.scheduler), sizes, progress)
        if len(sizes) > 1:
            return _gather(_in_threads(tasks, _cores(search), len(sizes)), sizes, progress)
        return {group: work(task, progress) for group, task in tasks(1, _cores(search))}


class _Compiling(event.Listener):
    """Explains the wait when numba finds nothing in its cache."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_start(self, _event: event.Event) -> None:
        self._progress("Compiling the solver, which is needed only once", None)

    def on_end(self, _event: event.Event) -> None:
        pass


def _gather(finished: Finished, sizes: Mapping[int, int], progress: Progress) -> dict[int, Outcome]:
    outcomes, done, total = {}, 0, sum(sizes.values())
    progress("Planning the groups", 0.0)
    with closing(finished):
        for group, outcome in finished:
            outcomes[group] = outcome
            done += sizes[group]
            progress("Planning the groups", done / total)
    return {group: outcomes[group] for group in sizes}


def _cores(search: Search) -> int:
    from joblib import cpu_count

    return int(cpu_count() if search.n_jobs in (None, -1) else min(search.n_jobs, 4 * cpu_count()))


def _allot(task: Task, cores: int, share: float) -> Task:
    """Give a task its cores, and its share of the time limit."""
    if (settings := task.settings) is None:
        return task
    seconds = settings.time_limit and settings.time_limit * share
    return replace(task, settings=replace(settings, jobs=cores, time_limit=seconds))


def _in_threads(tasks: Tasks, cores: int, groups: int) -> Finished:
    from joblib import Parallel, delayed

    over = threading.Event()

    def heed(_stage: str, _share: float | None) -> None:
        # A thread cannot be interrupted, so its search has to end itself.
        if over.is_set():
            raise CancelledError

    def run(group: int, task: Task) -> tuple[int, Outcome]:
        return group, work(task, heed)

    threads = min(cores, groups)
    parallel = Parallel(threads, backend="threading", batch_size=1, return_as="generator_unordered")
    try:
        yield from parallel(delayed(run)(*pair) for pair in tasks(threads, cores // threads))
    finally:
        over.set()


def _on_cluster(tasks: Tasks, address: str) -> Finished:
    try:
        from distributed import Client, as_completed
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
                f"The scheduler has no workers. Start some with: dask worker {address}"
            ) from error
        with warnings.catch_warnings():
            # Dask advises scattering large tasks, but only what it keeps itself survives a lost worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            threads = sum(client.nthreads().values())
            sent = {client.submit(work, task, pure=False): (g, task.prefix) for g, task in tasks(threads, 1)}
        for future in as_completed(sent, loop=client.loop):
            group, prefix = sent.pop(future)
            try:
                yield group, future.result()
            except GeockmError:
                raise
            except Exception as error:
                raise GeockmError(
                    f"{prefix}the cluster could not finish ({error!r}). Check that the scheduler still "
                    "runs, and that every worker has enough memory and the same geockm."
                ) from error
