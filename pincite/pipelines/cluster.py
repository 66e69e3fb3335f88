"""Running tasks on a Dask cluster. There each runs in a watched process of its own, just as it does here."""

import multiprocessing
import queue
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from pincite.errors import DocumentError, PinciteError, TransientError
from pincite.net.egress import allows, is_this_machine
from pincite.pipelines.progress import console
from pincite.pipelines.workers import TICK_SECONDS, Result, Task, Ticks, run_tasks
from pincite.schemas.settings import Settings

_GPU = "GPU"  # the Dask resource that marks a worker with one
_GONE = "The Dask scheduler has gone. Finished work is kept: start it, and build again."
_QUEUED_PER_THREAD = 4
_SECONDS_BETWEEN_COUNTS = 2


def run_on_cluster(
    tasks: Iterable[Task[Result]], settings: Settings, memory_mb: int | None, *, gpu: bool
) -> Ticks[Result]:
    """As `run_tasks`. Dask gives the tasks of a worker that dies to the others."""
    waiting, seconds = iter(tasks), settings.limits.seconds
    running: dict[str, tuple[str, Any]] = {}
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threads, next_count = -1, 0.0
    with _connect(settings) as client:
        while True:
            if time.monotonic() >= next_count:
                before, threads = threads, sum(worker["nthreads"] for worker in _workers(client, gpu=gpu))
                next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS
                if before and not threads:
                    console.print(f"Waiting for a Dask worker{' with a GPU' * gpu} to join. Ctrl-C gives up.")
            for task in islice(waiting, max(0, max(threads, 1) * _QUEUED_PER_THREAD - len(running))):
                name = f"pincite-{uuid.uuid4().hex}"
                future = client.submit(
                    _isolated, task, seconds, memory_mb, key=name, resources={_GPU: 1} if gpu else None
                )
                future.add_done_callback(done.put)
                running[name] = task.key, future
            if not running:
                return
            futures = []
            with suppress(queue.Empty):
                futures.append(done.get(timeout=TICK_SECONDS))
                while True:
                    futures.append(done.get_nowait())
            yield {running.pop(future.key)[0]: _outcome(future) for future in futures}


def has_gpu_worker(settings: Settings) -> bool:
    with _connect(settings) as client:
        return bool(_workers(client, gpu=True))


def _connect(settings: Settings) -> Any:
    address = str(settings.build.scheduler)
    if not (
        allows(settings.network.egress, "named") or is_this_machine(address if "://" in address else f"//{address}")
    ):
        raise PinciteError('build.scheduler is on another machine, and network.egress is "off". Change one of them.')
    try:
        from distributed import Client

        return Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise PinciteError('build.scheduler needs Dask. In the checkout, run: pip install ".[dask]"') from None
    except (OSError, ValueError):
        raise PinciteError(f"No Dask scheduler answers at {address}. Start it, or unset build.scheduler.") from None


def _workers(client: Any, *, gpu: bool) -> list[Any]:
    if client.status != "running":
        raise PinciteError(_GONE)
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return [worker for worker in workers if not gpu or worker["resources"].get(_GPU)]


def _outcome(future: Any) -> Any:
    from distributed import CancelledError, KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return TransientError("the cluster's workers kept dying while they had it")
    except CancelledError:
        raise PinciteError(_GONE) from None


def _isolated(task: Task[Result], seconds: float, memory_mb: int | None) -> Result | DocumentError:
    multiprocessing.current_process().daemon = False  # Dask's nanny sets it, and a daemon may have no children
    (result,) = (result for finished in run_tasks([task], 1, seconds, memory_mb) for result in finished.values())
    return result
