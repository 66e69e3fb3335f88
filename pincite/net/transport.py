"""One request and its reply: to an address that is allowed, and within a time limit."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy

from pincite.errors import DocumentError, TransientError
from pincite.net.addresses import is_public
from pincite.net.egress import is_this_machine

_CONNECT_SECONDS = 10
_SILENT_SECONDS = 60
_PRIVATE_NAMES = (".localhost", ".local", ".internal", ".home.arpa")


class UnreachableError(TransientError):
    """No connection was made."""


class DroppedError(TransientError):
    """The connection broke before the reply was whole."""


class TooSlowError(TransientError):
    """The time limit passed, or the server fell silent."""


@contextmanager
def exchange(
    request: requests.PreparedRequest, *, name: str, trusted: bool, seconds: float
) -> Iterator[requests.Response]:
    """Yield the reply with its body unread. There is no session, so nothing follows redirects or reads .netrc."""
    url = str(request.url)
    proxies = {} if is_this_machine(url) else get_environ_proxies(url)
    is_proxied = bool(select_proxy(url, proxies))
    if is_proxied and not trusted:
        _check_for_proxy(urlsplit(url).hostname or "")
    adapter = _Adapter(public_only=not trusted and not is_proxied, seconds=seconds)
    certificates = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True
    timeout = (min(_CONNECT_SECONDS, seconds), _SILENT_SECONDS)
    try:
        with adapter.send(request, stream=True, timeout=timeout, verify=certificates, proxies=proxies) as response:
            yield response
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:  # its text could hold credentials
        if adapter.expired.is_set() or isinstance(error, requests.ReadTimeout):
            raise TooSlowError(f"{name} took too long") from None
        if isinstance(error, requests.exceptions.SSLError):
            raise UnreachableError(f"{name} could not be reached over TLS; check its certificate") from None
        if not adapter.has_connected or isinstance(error, requests.exceptions.ProxyError):
            raise UnreachableError(f"{name} could not be reached{' through the proxy' * is_proxied}") from None
        raise DroppedError(f"{name} broke off its reply") from None
    finally:
        adapter.close()
    if adapter.expired.is_set():  # a body of no stated length just seems to end
        raise TooSlowError(f"{name} took too long")


class _Adapter(HTTPAdapter):
    """Vets the address of each socket that it opens, and cuts the socket when time is up."""

    def __init__(self, *, public_only: bool, seconds: float) -> None:
        super().__init__()
        self.public_only, self.seconds = public_only, seconds
        self.has_connected = False
        self.expired = threading.Event()
        self._cleanup = ExitStack()

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        usual = pool.ConnectionCls

        def open_socket(connection: Any) -> socket.socket:
            opened = _connect_publicly(connection) if self.public_only else usual._new_conn(connection)
            self._watch(opened)
            return opened

        pool.ConnectionCls = type(usual.__name__, (usual,), {"_new_conn": open_socket})
        return pool

    def close(self) -> None:
        self._cleanup.close()
        super().close()

    def _watch(self, opened: socket.socket) -> None:
        """A socket's own timeout starts anew with each byte, so it never ends a slow drip."""
        self.has_connected = True
        handle = self._cleanup.enter_context(opened.dup())  # TLS takes the original over

        def cut() -> None:
            self.expired.set()
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(self.seconds, cut)
        timer.daemon = True
        timer.start()
        self._cleanup.callback(timer.cancel)


def _connect_publicly(connection: Any) -> socket.socket:
    """Connect to the very address that was checked, since a second look-up could give another."""
    failure = OSError()
    for address in _public_addresses(connection.host):
        try:
            return socket.create_connection((address, connection.port), connection.timeout)
        except OSError as error:
            failure = error
    raise failure


def _public_addresses(host: str) -> list[str]:
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except UnicodeError:
        raise DocumentError("a link or redirect is not a valid URL") from None
    if not all(map(is_public, addresses)):
        raise _private(host)
    return addresses


def _check_for_proxy(host: str) -> None:
    """The proxy makes the connection, and may be the only one that can look names up."""
    name = host.rstrip(".")
    if name.endswith(_PRIVATE_NAMES) or not {".", ":"} & set(name):
        raise _private(host)
    with suppress(socket.gaierror):
        _public_addresses(name)


def _private(host: str) -> DocumentError:
    return DocumentError(f"a link or redirect leads to {host}, which is private; list that URL itself if you trust it")
