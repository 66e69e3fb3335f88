"""What every request must pass: its host or token, its size and its rate."""

import hmac
import re
from dataclasses import dataclass, field

from fastapi import Request
from fastapi.responses import JSONResponse
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import SlidingWindowCounterRateLimiter

LOOPBACK = ("127.0.0.1", "localhost", "::1")
LONGEST_URL = 16_000  # bytes
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",  # a paper may be held or removed at any build
}


@dataclass(frozen=True)
class Door:
    token: str | None
    requests_per_minute: int
    _limiter: SlidingWindowCounterRateLimiter = field(
        default_factory=lambda: SlidingWindowCounterRateLimiter(MemoryStorage())
    )

    def refusal(self, request: Request) -> JSONResponse | None:
        path, headers = request.scope["path"], request.headers
        name = re.sub(r":\d+$", "", headers.get("host", "").lower()).strip("[]")
        # Another site can point its own name at this machine, but it cannot know the token.
        if not self.token and name not in LOOPBACK:
            return failure(400, "This server answers only as 127.0.0.1 or localhost.")
        if len(path) + len(request.scope["query_string"]) > LONGEST_URL:
            return failure(414, f"The address is over {LONGEST_URL:,} bytes. Ask something shorter.")
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            return failure(413, "No request has a body. Use GET, with the parameters in the address.")
        limit = RateLimitItemPerMinute(self.requests_per_minute)
        if not self._limiter.hit(limit, request.client.host if request.client else ""):
            message = f"Over {self.requests_per_minute:,} requests in a minute. Wait, or raise --rate."
            return failure(429, message, {"Retry-After": "10"})
        if not path.startswith(("/api/", "/metrics")):  # the rest says nothing of the papers
            return None
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return failure(403, "Pages from other sites may not use this server.")
        if self.token and not hmac.compare_digest(
            headers.get("authorization", "").encode(), f"Bearer {self.token}".encode()
        ):
            return failure(401, "Give the token that this server was started with.", {"WWW-Authenticate": "Bearer"})
        return None


def failure(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)
