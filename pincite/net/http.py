"""GET requests that keep to the egress rule, to each host's limits, and to public addresses unless trusted."""

import io
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import urljoin

import requests
from requests.cookies import RequestsCookieJar
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from pincite.digest import file_digest
from pincite.errors import DocumentError, TransientError
from pincite.files import committing
from pincite.net import egress, hosts
from pincite.net.addresses import Origin, origin, without_credentials
from pincite.net.transport import DroppedError, TooSlowError, UnreachableError, exchange
from pincite.schemas.settings import NetworkSettings

_ATTEMPTS = 3
_MOST_REDIRECTS = 10
_REPLY_BYTES = 64_000_000
_REPLY_SECONDS = 120
_CHUNK_BYTES = 1 << 16
_INTERVAL = 1.0  # for a host that has no rule of its own


class Stop(NamedTuple):
    """A service's word that it wants no requests for a while."""

    seconds: float
    reason: str


class Site(NamedTuple):
    """A service's rules. They hold at the origin first asked, and not where it redirects to."""

    name: str
    interval: float  # seconds between requests
    read_refusal: Callable[[int, bytes], Stop | None] | None = None  # given status and body; it may raise too
    quota: str = ""  # if set, a Stop holds back only the requests that draw on this quota


class Downloaded(NamedTuple):
    url: str  # as asked for, without credentials: where a redirect leads often expires
    sha256: str
    size: int
    media_type: str
    sender: str  # the service or host, for messages
    final_url: str  # to resolve the document's links against; it may hold credentials
    trusted: bool  # whether the document came from the trusted origin


class RefusedError(DocumentError):
    """A settled answer in the 400s."""

    def __init__(self, message: str, status: int = 0, body: bytes = b"") -> None:
        super().__init__(message)
        self.status, self.body = status, body


class _BusyError(TransientError):
    """A server error."""


class _ThrottledError(_BusyError):
    """Too many requests."""


@dataclass
class _Transfer:
    """A request on its way through retries and redirects."""

    url: str
    trusted: bool
    site: Site | None
    body: BinaryIO
    max_bytes: int
    seconds_left: float  # waiting for a turn is not counted
    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: RequestsCookieJar = field(default_factory=RequestsCookieJar)  # publishers set them as they redirect
    media_type: str = ""
    sender: str = ""


class Client:
    """Make one for a build, and share it between threads. A new one tries again the hosts that were down."""

    def __init__(self, settings: NetworkSettings, state: Path, purpose: egress.Purpose) -> None:
        self.settings, self.state, self.purpose = settings, state, purpose
        self._started = time.time()

    def get(
        self,
        url: str,
        site: Site,
        params: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """The body of an API's reply. The URL is trusted, so it must be built on a base from the settings."""
        body = io.BytesIO()
        url = str(_prepare(requests.Request("GET", url, params=params)).url)
        self._follow(_Transfer(url, True, site, body, _REPLY_BYTES, _REPLY_SECONDS, headers or {}))
        return body.getvalue()

    def download(
        self, url: str, target: Path, *, max_bytes: int, trusted: bool, site: Site | None = None
    ) -> Downloaded:
        """Write `target` whole or not at all. Only a URL that the user gave, or a service's own, is `trusted`."""
        with committing(target, durable=False) as scratch, scratch.open("wb") as body:
            transfer = _Transfer(url, trusted, site, body, max_bytes, self.settings.download_seconds)
            try:
                self._follow(transfer)
            except TooSlowError as error:
                raise TransientError(f"{error}; if the file is large, raise network.download_seconds") from None
        return Downloaded(
            url=without_credentials(url),
            sha256=file_digest(target),
            size=target.stat().st_size,
            media_type=transfer.media_type,
            sender=transfer.sender,
            final_url=transfer.url,
            trusted=transfer.trusted,
        )

    def _follow(self, transfer: _Transfer) -> None:
        egress.require(self.settings.egress, self.purpose)
        for _ in range(_MOST_REDIRECTS):
            if not (here := origin(transfer.url)):
                raise DocumentError("a link or redirect is not an http(s) URL, so it was not followed")
            transfer.url = str(_prepare(requests.Request("GET", transfer.url)).url)
            transfer.sender = transfer.site.name if transfer.site else here.host
            if (location := self._persist(transfer, here)) is None:
                return
            try:
                transfer.url = urljoin(transfer.url, location)
            except ValueError:
                raise DocumentError(f"{transfer.sender} redirects to something that is not a URL") from None
            if origin(transfer.url) != here:
                transfer.trusted, transfer.site, transfer.headers = False, None, {}
        raise DocumentError("the link redirects without end; download the file in a browser and add it")

    def _persist(self, transfer: _Transfer, here: Origin) -> str | None:
        """Try one URL a few times. Returns where it redirects to, if it does."""
        # Offline, a list of many different hosts must not cost a wait for each.
        passing = (_BusyError, DroppedError, UnreachableError) if transfer.site else (_BusyError, DroppedError)
        retrying = Retrying(
            retry=retry_if_exception_type(passing),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(0.5 * hosts.pace(transfer.url)),
            reraise=True,
        )
        try:
            return retrying(self._attempt, transfer, here)
        except (_BusyError, DroppedError, TooSlowError, UnreachableError) as error:
            # One broken file must not put a host out of use, but these two failures are never a file's fault.
            strikes = hosts.STRIKES if isinstance(error, UnreachableError | _ThrottledError) else 1
            with hosts.holding(self.state, here) as host:
                host.strike(strikes, str(error))
            raise

    def _attempt(self, transfer: _Transfer, here: Origin) -> str | None:
        site, name = transfer.site, transfer.sender
        headers = {"User-Agent": "pincite", "Accept": "*/*", "Accept-Encoding": "gzip"}
        request = _prepare(
            requests.Request("GET", transfer.url, headers={**headers, **transfer.headers}, cookies=transfer.cookies)
        )
        interval = site.interval if site else 0 if egress.is_this_machine(transfer.url) else _INTERVAL
        pace = hosts.pace(transfer.url)
        with hosts.holding(self.state, here) as host:
            host.wait(site.quota if site else "", self._started)
            if transfer.seconds_left <= 0:
                raise TooSlowError(f"{name} took too long")
            start = time.monotonic()
            try:
                with exchange(request, name=name, trusted=transfer.trusted, seconds=transfer.seconds_left) as response:
                    host.rest(max(interval, hosts.advertised_interval(response.headers)) * pace)
                    transfer.cookies.update(response.cookies)
                    if response.status_code == 200:
                        _receive(response, transfer)
                    elif not response.is_redirect:
                        raise _failure(response, host, site, name)
            except (DroppedError, TooSlowError):
                host.rest(interval * pace)
                raise
            finally:
                transfer.seconds_left -= time.monotonic() - start
            host.strikes = 0
        return _location(response) if response.is_redirect else None


def _prepare(request: requests.Request) -> requests.PreparedRequest:
    try:
        return request.prepare()
    except ValueError:  # its text would quote the URL or header
        raise DocumentError("the URL is not valid; check it, and the addresses in network.services") from None


def _location(response: requests.Response) -> str:
    """Headers are read as Latin-1, but servers write this one in UTF-8."""
    return response.headers["Location"].encode("latin-1", "replace").decode("utf-8", "replace")


def _receive(response: requests.Response, transfer: _Transfer) -> None:
    too_large = DocumentError(f"{transfer.sender} sends more than {transfer.max_bytes / 1e6:g} MB; see limits.file_mb")
    if (response.raw.length_remaining or 0) > transfer.max_bytes:
        raise too_large
    transfer.media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    transfer.body.seek(0)
    transfer.body.truncate()
    for chunk in response.iter_content(_CHUNK_BYTES):
        if transfer.body.tell() + len(chunk) > transfer.max_bytes:
            raise too_large
        transfer.body.write(chunk)


def _failure(response: requests.Response, host: hosts.Host, site: Site | None, name: str) -> DocumentError:
    """What a status means. Whatever it says of the host as a whole is noted there."""
    status, body = response.status_code, next(response.iter_content(_CHUNK_BYTES), b"")
    if site and site.read_refusal and (stop := site.read_refusal(status, body)):
        return host.pause(max(stop.seconds, hosts.retry_after(response.headers)), stop.reason, site.quota)
    if status in (408, 425, 429) or status >= 500:
        reason = f"{name} {'is limiting requests' if status == 429 else 'is not working'} (HTTP {status})"
        if (asked := hosts.retry_after(response.headers)) > hosts.LONGEST_WAIT:
            return host.pause(asked, reason)
        host.rest(asked)
        return _ThrottledError(reason) if status == 429 else _BusyError(reason)
    host.strikes = 0
    if status < 400 or (site and status in (401, 403)):  # a bot check, or a service that is open to all as a rule
        return TransientError(f"{name} turned the request away (HTTP {status})")
    cause = {404: "does not have it", 410: "no longer has it", 400: "did not accept the request"}
    return RefusedError(f"{name} {cause.get(status, 'refused access')} (HTTP {status})", status, body)
