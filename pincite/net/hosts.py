"""Taking turns at a host. What is known of it lies in files, so that all threads and processes share it."""

import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from pincite.errors import TransientError
from pincite.files import committing
from pincite.net.addresses import Origin
from pincite.net.egress import is_this_machine

PACE_VARIABLE = "PINCITE_LOOPBACK_PACE"  # for tests: scales the waits for this machine, and for no other host
LONGEST_WAIT = 30  # seconds; rather than wait longer, the work is left for a later build
STRIKES = 3  # requests that fail in a row before the host counts as down

_DOWN_SECONDS = 300
_LONGEST_PAUSE = 86400


class Pause(BaseModel):
    reason: str
    since: float
    until: float


class Host(BaseModel):
    next_request: float = 0
    strikes: int = 0
    down: Pause | None = None
    pauses: dict[str, Pause] = {}  # that the host asked for, by quota; "" stops every request

    def wait(self, quota: str, started: float) -> None:
        """Sleep until the next request is due. An outage from before `started` may be over, so it does not count."""
        down = self.down if self.down and self.down.since >= started else None
        for pause in (self.pauses.get(""), self.pauses.get(quota), down):
            if pause and pause.since <= time.time() < pause.until:
                raise TransientError(pause.reason)
        self.next_request = min(self.next_request, time.time() + LONGEST_WAIT)  # the clock may have been set back
        time.sleep(max(self.next_request - time.time(), 0))

    def rest(self, seconds: float) -> None:
        self.next_request = max(self.next_request, time.time() + seconds)

    def pause(self, seconds: float, reason: str, quota: str = "") -> TransientError:
        pause = self.pauses[quota] = _pause(seconds, reason)
        pause.reason += f"; build again after {datetime.fromtimestamp(pause.until, UTC):%Y-%m-%d %H:%M} UTC"
        return TransientError(pause.reason)

    def strike(self, count: int, reason: str) -> None:
        self.strikes += count
        if self.strikes >= STRIKES:
            self.strikes, self.down = 0, _pause(_DOWN_SECONDS, reason)


@contextmanager
def holding(state: Path, origin: Origin) -> Iterator[Host]:
    """The host, to the exclusion of everyone else. Changes to it are saved."""
    state.mkdir(parents=True, exist_ok=True)
    name = f"{quote(origin.host, safe='')[-200:]}_{origin.port}"
    record = state / f"{name}.json"
    with FileLock(state / f"{name}.lock"):
        try:
            host = Host.model_validate_json(record.read_bytes())
        except (FileNotFoundError, ValidationError):
            host = Host()
        before = host.model_dump_json()
        try:
            yield host
        finally:
            if host.model_dump_json() != before:
                with committing(record, durable=False) as scratch:
                    scratch.write_text(host.model_dump_json(), encoding="utf-8")


def pace(url: str) -> float:
    return float(os.environ.get(PACE_VARIABLE, 1)) if is_this_machine(url) else 1


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a reply asks for, as a number or as a date."""
    value = headers.get("Retry-After", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            date = parsedate_to_datetime(value)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return 0 if math.isnan(seconds) else max(seconds, 0)


def advertised_interval(headers: Mapping[str, str]) -> float:
    """The gap between requests that Crossref's style of headers asks for."""
    try:
        return min(int(headers["X-Rate-Limit-Interval"].rstrip("s")) / int(headers["X-Rate-Limit-Limit"]), LONGEST_WAIT)
    except (KeyError, ValueError, ArithmeticError):
        return 0


def _pause(seconds: float, reason: str) -> Pause:
    now = time.time()
    return Pause(reason=reason, since=now, until=now + min(seconds, _LONGEST_PAUSE))
