"""Stand-ins for the scholarly services and the web, on loopback.

    with Replay() as replay:
        replay.route("arxiv", "/api/query", Reply(status=503), replay.recorded("arxiv/id_hit.xml"))
        replay.route("arxiv", "/pdf/*", PDF)
        configure(corpus, network={"services": replay.services})

Each site has its own port, since limits and outages are kept by host and port. A path with no route gives 404.
"""

import os
import re
import selectors
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from pincite.net.hosts import PACE_VARIABLE
from pincite.net.http import Client
from pincite.schemas.settings import NetworkSettings, ServiceAddresses

REPLIES = Path(__file__).parents[2] / "shared" / "data" / "services" / "replies"
needs_replies = pytest.mark.skipif(not REPLIES.exists(), reason="the recorded replies in ../shared are absent")

PDF = b"%PDF-1.4\n1 0 obj\n<<>>\nendobj\nstartxref\n9\n%%EOF\n"  # enough to be downloaded, not to be read

_LINK = re.compile(rb'("(?:pdf_url|landing_page_url|url)":\s*")https?://')


class Reply(NamedTuple):
    body: bytes | str = b""
    status: int = 200
    headers: Mapping[str, str | None] = {}  # None takes out a header that would be sent
    cut_at: int | None = None  # hang up after this many bytes of the body
    drip: float = 0  # seconds after each byte of the body
    drip_headers: bool = False  # of the headers too
    delay: float = 0  # seconds before anything is sent


DROP = Reply(status=0)  # hang up without a word


class Request(NamedTuple):
    site: str
    path: str  # decoded
    query: dict[str, str]
    headers: Mapping[str, str]
    time: float


def redirect(url, **headers):
    return Reply(status=302, headers={"Location": url, **headers})


class Replay:
    """`pace` scales the clients' waits for loopback hosts, in child processes too. At 1, arXiv's is three seconds."""

    def __init__(self, pace=0.0):
        self.pace, self.requests = pace, []
        self._routes, self._servers = {}, {}
        self._lock, self._stopped, self._cleanup = threading.Lock(), threading.Event(), ExitStack()

    def __enter__(self):
        self._cleanup.enter_context(patch.dict(os.environ, {PACE_VARIABLE: str(self.pace)}))
        selector = self._cleanup.enter_context(selectors.DefaultSelector())
        for site in [*ServiceAddresses.model_fields, "web"]:
            server = self._servers[site] = self._cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
            server.replay, server.site = self, site
            selector.register(server, selectors.EVENT_READ)
        thread = threading.Thread(target=self._serve, args=(selector,), daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(self._stopped.set)
        return self

    def __exit__(self, *error):
        self._cleanup.close()

    @property
    def services(self):
        """The `[network.services]` settings that lead here."""
        return {service: self.url(service) for service in ServiceAddresses.model_fields}

    def url(self, site, path=""):
        return f"http://127.0.0.1:{self._servers[site].server_port}{path}"

    def client(self, state, purpose="named", **settings):
        return Client(NetworkSettings(**{"services": self.services, **settings}), state, purpose)

    def route(self, site, path, *replies):
        """Answer with each reply in turn, and with the last from then on. The latest route that matches is used.

        `path` may hold `*`. A reply is a Reply, a body, or a function from a Request to either.
        """
        with self._lock:
            self._routes.pop((site, path), None)
            self._routes[site, path] = list(replies)

    def recorded(self, name, **options):
        """A recorded reply, with links such as `https://host/a.pdf` turned to `/host/a.pdf` at the same stand-in."""
        site = name.partition("/")[0].replace("ncbi", "pmc")
        here = f"{self.url(site)}/".encode()
        return Reply(_LINK.sub(lambda link: link[1] + here, (REPLIES / name).read_bytes()), **options)

    def asked(self, site):
        return [request for request in self.requests if request.site == site]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            matching = (
                replies
                for (site, path), replies in reversed(self._routes.items())
                if site == request.site and fnmatchcase(request.path, path)
            )
            replies = next(matching, [Reply("Not found", 404)])
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _serve(self, selector):
        while not self._stopped.is_set():
            for key, _ in selector.select(0.01):
                key.fileobj.handle_request()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        request = Request(self.server.site, unquote(url.path), dict(parse_qsl(url.query)), self.headers, time.time())
        reply = self.server.replay.answer(request)
        if reply == DROP:
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Length": len(body), **reply.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
        time.sleep(reply.delay)
        with suppress(OSError):  # the client may have hung up
            self._send(f"HTTP/1.0 {reply.status} Replayed\r\n{lines}\r\n".encode(), reply.drip * reply.drip_headers)
            self._send(body[: reply.cut_at], reply.drip)

    def _send(self, content, drip):
        for piece in [bytes([byte]) for byte in content] if drip else [content]:
            self.wfile.write(piece)
            time.sleep(drip)
