import gc
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from helpers import cli, read
from hypothesis import settings
from make_samples import write_samples

gc.set_threshold(200_000)  # as the command line does
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("PINCITE_") and name != "PINCITE_MODEL_CACHE"]:
    del os.environ[name]


@pytest.hookimpl(tryfirst=True, specname="pytest_pyfunc_call")
def pytest_keep_workers_warm():
    """Workers are started afresh whenever the environment changes, and pytest changes this for every test."""
    os.environ["PYTEST_CURRENT_TEST"] = "any"


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def papers(tmp_path):
    (tmp_path / "papers").mkdir()
    return tmp_path / "papers"


@pytest.fixture
def parse(tmp_path):
    """Reads a PyMuPDF document, or text as a file with the given ending."""

    def save_and_read(document, suffix=".pdf", **options):
        path = tmp_path / f"document{suffix}"
        if isinstance(document, str):
            path.write_text(document, encoding="utf-8")
        else:
            document.save(str(path))
        return read(path, **options)

    return save_and_read


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The demo's papers, built through the command line and Dagster. Tests only read it."""
    root = tmp_path_factory.mktemp("samples")
    write_samples(root / "papers")
    cli("build", root / "papers", "--tag", "Moss", corpus=root / "corpus")
    return root / "corpus"


@pytest.fixture
def chat_server():
    """An OpenAI-compatible endpoint on loopback. Set `reply`, `status` or `finish_reason`; read `requests`.

    `reply` is the text, a whole message, or a function that makes either from the request's body.
    """
    state = SimpleNamespace(reply="no", status=200, finish_reason="stop", requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append((self.path, body))
            reply = state.reply(body) if callable(state.reply) else state.reply
            message = {"role": "assistant", **(reply if isinstance(reply, dict) else {"content": reply})}
            usage = {"prompt_tokens": len(json.dumps(body["messages"])) // 4, "completion_tokens": 20}
            self.send_response(state.status)
            self.end_headers()
            choice = {"message": message, "finish_reason": state.finish_reason}
            self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.endpoint = {"url": f"http://127.0.0.1:{server.server_port}/v1", "model": "test"}
        yield state
        server.shutdown()
