"""Running tasks in spawned processes, where a hang or a crash fails one task alone."""

import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

import psutil
from pebble import ProcessExpired, concurrent

from pincite.errors import DocumentError
from pincite.pipelines.pools import borrowed_pool, workers_over
from pincite.watchdog import STALLED_EXIT_CODE, run_watched

Result = TypeVar("Result")
Ticks = Generator[dict[str, Result | DocumentError], None, None]

TICK_SECONDS = 0.25
_QUEUED_PER_WORKER = 4
_BYTES_PER_WORKER = 1_500_000_000

_outgrown: set[int | None] = set()  # the workers that were stopped for their size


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
    with borrowed_pool(workers, memory_mb) as (pool, size):
        at_once = workers * _QUEUED_PER_WORKER if size == workers else workers
        while True:
            for task in islice(waiting, at_once - len(running)):
                running[pool.schedule(run_watched, [task.call, seconds])] = task.key, time.monotonic()
            if not running:
                return
            finished: dict[str, Result | DocumentError] = {}
            for future in wait(running, TICK_SECONDS, FIRST_COMPLETED).done:
                key, queued = running.pop(future)
                try:
                    finished[key] = future.result()
                except DocumentError as error:
                    finished[key] = error
                except ProcessExpired as death:
                    if death.pid in _outgrown:
                        reason = f"it needed over {memory_mb} MB of memory; raise limits.memory_mb"
                    elif death.exitcode == STALLED_EXIT_CODE and time.monotonic() - queued >= seconds:
                        reason = f"it timed out, making no progress for {seconds:g} s; raise limits.seconds"
                    else:
                        reason = f"it crashed the worker (exit code {death.exitcode}); try another copy of it"
                    finished[key] = DocumentError(reason)
            for worker in workers_over(memory_mb) if memory_mb else []:
                _outgrown.add(worker.pid)
                worker.kill()
            yield finished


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
        for future in wait(running, TICK_SECONDS, FIRST_COMPLETED).done:
            error = future.exception()
            finished[running.pop(future)] = error if isinstance(error, DocumentError) else future.result()
        yield finished
