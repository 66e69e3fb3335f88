"""Drawing pages in other processes, so that one that hangs or crashes the renderer fails alone."""

import multiprocessing
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool

from pincite.errors import DocumentError, PinciteError
from pincite.watchdog import run_watched, start_worker

Drawn = TypeVar("Drawn")

_WORKERS = 2
_PAGES_PER_WORKER = 200  # then it is replaced, with whatever MuPDF has cached


class Renderer:
    def __init__(self, seconds: float = 20) -> None:
        self._seconds = seconds
        self._pool = ProcessPool(
            _WORKERS, _PAGES_PER_WORKER, start_worker, context=multiprocessing.get_context("spawn")
        )

    def run(self, draw: Callable[[], Drawn]) -> Drawn:
        try:
            drawn: Drawn = self._pool.submit(partial(run_watched, draw, self._seconds), None).result()
        except (DocumentError, ProcessExpired):
            raise PinciteError(
                f"This page could not be drawn in {self._seconds:g} s. Open the file in a PDF viewer."
            ) from None
        return drawn

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()
