"""Showing a stage's progress on stderr: a bar in a terminal, a line now and then in a log."""

import time
from datetime import timedelta
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_LOG_EVERY_SECONDS = 30

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class Meter:
    def __init__(self, label: str, total: float, *, quiet: bool = False) -> None:
        self._label, self._total, self._done, self._quiet = label, total, 0.0, quiet
        self._started = self._logged = time.monotonic()
        columns = (TextColumn(label), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left"))
        self._bar = Progress(
            *columns,
            console=console,
            transient=True,
            speed_estimate_period=600,
            disable=quiet or not console.is_terminal,
        )
        self._task = self._bar.add_task(label, total=total)

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if not self._bar.disable:
            self._bar.stop()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def remaining(self) -> float | None:
        return self.elapsed * (self._total - self._done) / self._done if self._done else None

    def advance(self, amount: float) -> None:
        self._done += amount
        self._bar.update(self._task, completed=self._done)
        is_due = time.monotonic() - self._logged >= _LOG_EVERY_SECONDS
        if is_due and self._bar.disable and not self._quiet and self.remaining is not None:
            self._logged = time.monotonic()
            left = timedelta(seconds=round(self.remaining))
            console.print(f"{self._label}: {self._done / self._total:.0%}, about {left} left")
