"""The web application: the API, the reader's files, and the endpoints for monitoring."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, generate_latest

from pincite import __version__
from pincite.errors import PinciteError
from pincite.query.following import Follower
from pincite.query.read import NotInCorpusError
from pincite.query.web.api import router
from pincite.query.web.door import HEADERS, Door, failure
from pincite.query.web.renderer import Renderer

_THREADS = 16  # further requests wait their turn


def create_app(follower: Follower, door: Door) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _THREADS
        app.state.follower, app.state.renderer = follower, Renderer()
        with suppress(PinciteError):  # so that the first search need not load the models
            follower.current().search("results")
        yield
        app.state.renderer.close()

    # FastAPI's own documentation pages load scripts from another host.
    app = FastAPI(title="pincite", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    registry = CollectorRegistry()
    seconds = Histogram("pincite_request_seconds", "Time to answer.", ["route", "status"], registry=registry)
    counts = Gauge("pincite_corpus", "The counts of `pincite status`.", ["count"], registry=registry)

    @app.middleware("http")
    async def admit(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        started = time.monotonic()
        response = door.refusal(request) or await answer(request)
        response.headers.update(HEADERS)
        route = getattr(request.scope.get("route"), "path", "") or "other"
        seconds.labels(route, response.status_code).observe(time.monotonic() - started)
        return response

    @app.exception_handler(PinciteError)
    async def explain(request: Request, error: PinciteError) -> Response:
        return failure(404 if isinstance(error, NotInCorpusError) else 400, str(error))

    @app.exception_handler(RequestValidationError)
    async def explain_parameters(request: Request, error: RequestValidationError) -> Response:
        return failure(422, "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors()))

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    @app.get("/ready", response_model=None)
    def ready() -> dict[str, str] | Response:
        """A snapshot is published and opens."""
        try:
            return {"snapshot": follower.current().snapshot.path.name}
        except PinciteError:
            return failure(503, "No snapshot can be opened. Run `pincite build`.")

    @app.get("/metrics")
    def metrics() -> Response:
        """For Prometheus."""
        with suppress(PinciteError):
            for name, count in follower.current().status()["counts"].items():
                counts.labels(name).set(count)
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    app.include_router(router)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
