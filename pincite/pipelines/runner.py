"""Running one stage: find the work that has no receipt, do it in workers, and commit as it finishes."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Literal

from pincite.digest import digest
from pincite.errors import DocumentError, TransientError
from pincite.pipelines.cluster import run_on_cluster
from pincite.pipelines.context import Build, Stage, Tally
from pincite.pipelines.progress import Meter
from pincite.pipelines.workers import Task, run_in_threads, run_tasks
from pincite.text.clean import storable
from pincite.warehouse.cache import Receipt, Record

_COMMIT_EVERY_SECONDS = 1.0
_SECONDS_TO_ESTIMATE = 5.0


def pending_keys(build: Build, stage: Stage[Record], keys: Iterable[str]) -> list[str]:
    receipts = build.cache(stage).receipts

    def is_settled(receipt: Receipt) -> bool:
        return receipt.outcome == "ok" or (receipt.digest == build.conditions and not build.retry_failed)

    return [key for key in keys if key not in receipts or not is_settled(receipts[key])]


def run_stage(
    build: Build,
    stage: Stage[Record],
    work: Mapping[str, float],
    make_tasks: Callable[[list[str]], Iterable[Task[Record]]],
    *,
    slow: bool = False,
    place: Literal["workers", "gpu", "one local worker", "threads"] = "workers",
    reads_files: bool = False,
) -> Tally:
    """`work` gives each wanted key its relative cost.

    A `slow` stage publishes as it goes. One that `reads_files` from strangers runs under the memory limit.
    One that calls an endpoint stays on this machine, since that is where its address holds.
    """
    cache = build.cache(stage)
    pending = pending_keys(build, stage, work)
    if pending:
        tasks, limits = make_tasks(pending), build.settings.limits
        memory_mb = limits.memory_mb if reads_files else None
        if place == "threads":
            ticks = run_in_threads(tasks, build.settings.claims.parallel)
        elif build.settings.build.scheduler and place != "one local worker":
            ticks = run_on_cluster(tasks, build.settings, memory_mb, gpu=place == "gpu")
        else:
            count = min(build.workers, len(pending)) if place == "workers" else 1
            ticks = run_tasks(tasks, count, limits.seconds, memory_mb)
        with Meter(stage.activity, sum(work[key] for key in pending), quiet=build.interim) as meter, closing(ticks):
            _collect(build, stage, work, ticks, meter, slow)
    failed = sum(not cache.succeeded(key) for key in work)
    new = sum(map(cache.succeeded, pending))
    return Tally(new, len(work) - new - failed, failed)


def _collect(
    build: Build,
    stage: Stage[Record],
    work: Mapping[str, float],
    ticks: Iterable[dict[str, Record | DocumentError]],
    meter: Meter,
    slow: bool,
) -> None:
    results: list[tuple[Receipt, Record | None]] = []

    def commit() -> None:
        build.cache(stage).commit(results)
        results.clear()

    gap = worth_it = build.settings.build.publish_every
    next_commit, next_publish = 0.0, min(gap, _SECONDS_TO_ESTIMATE)
    try:
        for finished in ticks:
            results += [_with_receipt(build, key, result) for key, result in finished.items()]
            meter.advance(sum(work[key] for key in finished))
            if not results or meter.elapsed < next_commit:
                continue
            commit()
            next_commit = meter.elapsed + _COMMIT_EVERY_SECONDS
            if slow and build.publish_so_far and meter.elapsed >= next_publish and (meter.remaining or 0) > worth_it:
                build.publish_so_far(build)
                next_publish, gap = meter.elapsed + gap, gap * 2
    finally:  # on Ctrl-C too
        commit()


def _with_receipt(build: Build, key: str, result: Record | DocumentError) -> tuple[Receipt, Record | None]:
    if isinstance(result, DocumentError):
        conditions = "" if isinstance(result, TransientError) else build.conditions
        return Receipt(key, "failed", storable(str(result)), conditions), None
    return Receipt(key, "ok", None, digest(result)), result
