"""`pincite serve`."""

import socket
from typing import Annotated

import typer

from pincite.cli.options import CorpusOption
from pincite.cli.output import note
from pincite.errors import PinciteError
from pincite.warehouse.folder import CorpusFolder

_SHORTEST_TOKEN = 16


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="PINCITE_TOKEN", help="What clients must give. Or set $PINCITE_TOKEN.")
    ] = None,
    rate: Annotated[int, typer.Option(min=1, help="Requests in a minute from one address, at most.")] = 12_000,
    corpus: CorpusOption = None,
) -> None:
    """Serve the reader and its JSON API."""
    import uvicorn

    from pincite.query.following import Follower
    from pincite.query.web.app import create_app
    from pincite.query.web.door import LOOPBACK, Door

    if (token or host not in LOOPBACK) and not (token and token.isascii() and len(token) >= _SHORTEST_TOKEN):
        raise PinciteError(
            f"Serving beyond this machine needs a token, and a token needs {_SHORTEST_TOKEN} or more ASCII characters. "
            "Set PINCITE_TOKEN, or leave out --host."
        )
    folder = CorpusFolder.locate(corpus)
    if not folder.is_bundle:
        folder.settings()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PinciteError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
    note(
        f"The reader is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/ (Ctrl-C stops it)"
    )
    app = create_app(Follower(folder), Door(token, rate))
    config = uvicorn.Config(app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])
