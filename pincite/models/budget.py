"""What a run may spend on a language model. A call reserves the most that it could cost before it is sent."""

import math
import threading
import time

from pincite.errors import TransientError


class BudgetSpentError(TransientError):
    """The next call could cross the budget, so it is not sent."""


class Budget:
    def __init__(self, section: str, tokens: int | None, usd: float | None, seconds: float | None = None) -> None:
        """`section` is where these stand in the settings."""
        self._section = section
        self._left = {"tokens": tokens or math.inf, "usd": math.inf if usd is None else usd}
        self._deadline = time.monotonic() + (seconds or math.inf)
        self._in_flight = 0
        self._settled = threading.Condition()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def reserve(self, tokens: int, usd: float) -> None:
        def lacking() -> str | None:
            short = (name for name, wanted in (("tokens", tokens), ("usd", usd)) if wanted > self._left[name])
            return "seconds" if self.seconds_left <= 0 else next(short, None)

        with self._settled:
            # Calls in flight give back what they did not use.
            self._settled.wait_for(lambda: not (lacking() and self._in_flight))
            if name := lacking():
                raise BudgetSpentError(f"the budget is spent; raise {self._section}.budget_{name}")
            self._left["tokens"] -= tokens
            self._left["usd"] -= usd
            self._in_flight += 1

    def give_back(self, tokens: int, usd: float) -> None:
        """Call it once for each reservation."""
        with self._settled:
            self._left["tokens"] += tokens
            self._left["usd"] += usd
            self._in_flight -= 1
            self._settled.notify_all()
