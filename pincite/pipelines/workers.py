"""Running tasks in spawned processes, where a hang or a crash fails one task alone."""

import multiprocessing
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

import psutil
from pebble import ProcessExpired, ProcessPool, concurrent

from pincite.errors import DocumentError
from pincite.pipelines.watchdog import STALLED_EXIT_CODE, run_watched, start_worker

Result = TypeVar("Result")
Ticks = Generator[dict[str, Result | DocumentError], None, None]

_TICK_SECONDS = 0.25
_QUEUED_PER_WORKER = 4
_TASKS_PER_WORKER = 2000  # then it is replaced, and whatever its libraries leaked goes with it
_BYTES_PER_WORKER = 1_500_000_000


@dataclass(frozen=True)
class Task(Generic[Result]):
    key: str
    call: Callable[[], Result]


def default_worker_count() -> int:
    import joblib

    cores = joblib.cpu_count(only_physical_cores=True)  # it knows about containers and affinity
    return max(1, min(int(cores), psutil.virtual_memory().total // _BYTES_PER_WORKER - 1))


def run_tasks(
    tasks: Iterable[Task[Result]], workers: int, seconds: float, memory_mb: int | None = None
) -> Ticks[Result]:
    """Several times a second, yield whatever has finished. Closing the generator kills the workers."""
    waiting = iter(tasks)
    running: dict[Future[Result], tuple[str, float]] = {}
    outgrown: set[int] = set()
    pool = ProcessPool(workers, _TASKS_PER_WORKER, start_worker, context=multiprocessing.get_context("spawn"))
    try:
        while True:
            for task in islice(waiting, workers * _QUEUED_PER_WORKER - len(running)):
                running[pool.schedule(run_watched, [task.call, seconds])] = task.key, time.monotonic()
            if not running:
                return
            finished: dict[str, Result | DocumentError] = {}
            for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                key, queued = running.pop(future)
                try:
                    finished[key] = future.result()
                except DocumentError as error:
                    finished[key] = error
                except ProcessExpired as death:
                    if death.pid in outgrown:
                        reason = f"it needed over {memory_mb} MB of memory; raise limits.memory_mb"
                    elif death.exitcode == STALLED_EXIT_CODE and time.monotonic() - queued >= seconds:
                        reason = f"it timed out, making no progress for {seconds:g} s; raise limits.seconds"
                    else:
                        reason = f"it crashed the worker (exit code {death.exitcode}); try another copy of it"
                    finished[key] = DocumentError(reason)
            if memory_mb:
                outgrown.update(_kill_workers_over(memory_mb))
            yield finished
    finally:
        pool.stop()
        pool.join()


def run_in_threads(tasks: Iterable[Task[Result]], threads: int) -> Ticks[Result]:
    """For tasks that only wait on the network. Closing the generator abandons those in flight."""
    waiting = iter(tasks)
    running: dict[Future[Result], str] = {}
    while True:
        for task in islice(waiting, threads - len(running)):
            running[concurrent.thread(task.call)()] = task.key
        if not running:
            return
        finished: dict[str, Result | DocumentError] = {}
        for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
            error = future.exception()
            finished[running.pop(future)] = error if isinstance(error, DocumentError) else future.result()
        yield finished


def _kill_workers_over(memory_mb: int) -> Iterator[int]:
    for worker in multiprocessing.active_children():
        with suppress(psutil.NoSuchProcess):
            if worker.pid and psutil.Process(worker.pid).memory_info().rss > memory_mb * 1e6:
                worker.kill()
                yield worker.pid
