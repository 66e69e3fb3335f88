"""Pools of spawned workers. One outlives its stage, so that the next need not pay for starting Python again."""

import atexit
import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

import psutil
from pebble import ProcessPool

from pincite.watchdog import start_worker

_TASKS_PER_WORKER = 10_000  # then it is replaced, and whatever its libraries leaked goes with it


class _Spare(NamedTuple):
    pool: ProcessPool
    size: int
    surroundings: object  # what its workers inherited


_spares: list[_Spare] = []


@contextmanager
def borrowed_pool(workers: int, memory_mb: int | None) -> Iterator[tuple[ProcessPool, int]]:
    """A pool of at least that many workers, and its size. It is stopped if the block fails or is abandoned."""
    surroundings, spare = (dict(os.environ), Path.cwd()), None
    with suppress(IndexError):
        spare = _spares.pop()
    # What an earlier stage loaded must not count against a document's memory.
    if spare and (
        spare.size < workers or spare.surroundings != surroundings or (memory_mb and workers_over(memory_mb / 3))
    ):
        _stop(spare.pool)
        spare = None
    if not spare:
        pool = ProcessPool(workers, _TASKS_PER_WORKER, start_worker, context=multiprocessing.get_context("spawn"))
        spare = _Spare(pool, workers, surroundings)
    try:
        yield spare.pool, spare.size
    except BaseException:
        _stop(spare.pool)
        raise
    _spares.append(spare)


def workers_over(memory_mb: float) -> list[BaseProcess]:
    large = []
    for worker in multiprocessing.active_children():
        with suppress(psutil.NoSuchProcess):
            large += [worker] if psutil.Process(worker.pid).memory_info().rss > memory_mb * 1e6 else []
    return large


@atexit.register
def stop_spare_pools() -> None:
    while _spares:
        _stop(_spares.pop().pool)


def _stop(pool: ProcessPool) -> None:
    pool.stop()
    pool.join()
