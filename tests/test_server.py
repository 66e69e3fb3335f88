import threading
from concurrent.futures import ThreadPoolExecutor

import misbehaving
import pytest
import requests
from helpers import build, cli, configure, paper, rows, serving, write_records

import pincite
from pincite.query.web.renderer import Renderer


@pytest.fixture(scope="module")
def url(samples):
    with serving(samples) as address:
        yield address


def test_the_api_gives_what_python_does(url, samples):
    def get(path, **parameters):
        return requests.get(f"{url}/api/{path}", parameters).json()

    with pincite.open(samples) as corpus:
        hits = corpus.search("salt", year=(2021, 2023), tags=["moss"])
        assert get("search", q="salt", first_year=2021, last_year=2023, tag="moss") == hits
        assert get("ask", q="Who first saw the moss shine?") == corpus.ask("Who first saw the moss shine?")
    graph = get("graph", name="sample2021salt")
    assert (graph["cites"]["total"], graph["cited_by"]["total"]) == (1, 2)
    assert get("passage", anchor=hits[0]["anchor"])["quotation"] == f"“{hits[0]['text']}” [@{hits[0]['citekey']}, p. 1]"
    assert "/api/search" in requests.get(f"{url}/openapi.json").json()["paths"]
    metrics = requests.get(f"{url}/metrics").text
    assert 'pincite_corpus{count="papers"} 4.0' in metrics and 'route="/api/search",status="200"' in metrics


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("/", {"headers": {"Host": "rebound.example"}}, 400),
        ("/api/status", {"headers": {"Host": "localhost.example:80"}}, 400),
        ("/api/status", {"headers": {"Sec-Fetch-Site": "cross-site"}}, 403),
        ("/api/status", {"data": "x"}, 413),
        (f"/api/search?q={'a' * 20_000}", {}, 414),
        ("/api/search?q=a&k=1000", {}, 422),
        ("/api/search?q=", {}, 400),
        ("/api/search?q=a&first_year=2020&last_year=2000", {}, 400),
        ("/api/passage?anchor=nonsense", {}, 400),
        ("/api/paper?name=nobody%00", {}, 404),
        ("/api/page?document=../../pincite.toml&number=1", {}, 404),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests_get_a_reason(url, path, options, status):
    reply = requests.get(url + path, **options)
    assert reply.status_code == status and reply.json()["error"]


def test_a_token_guards_the_papers_and_the_rate_is_limited(samples):
    assert "needs a token" in cli("serve", "--host", "0.0.0.0", corpus=samples, check=False).stderr
    token = "a-token-of-some-length"
    with serving(samples, "--token", token, "--rate", "6") as url:

        def status(path, given=""):
            return requests.get(url + path, headers={"Authorization": f"Bearer {given}".strip()}).status_code

        assert [status("/api/status"), status("/metrics", "wrong"), status("/api/status", token)] == [401, 401, 200]
        assert {status("/health") for _ in range(12)} == {200, 429}


def test_it_follows_builds_with_no_error_and_stops_serving_a_held_paper(corpus, papers, tmp_path):
    configure(corpus, search={"rerank": False})
    document = paper()
    document[0].insert_text((72, 500), "Please cite this article as:", color=(1, 1, 1), fontsize=8)
    document.save(papers / "a.pdf")
    stop = threading.Event()
    with serving(corpus) as url, ThreadPoolExecutor(8) as clients:
        assert [requests.get(url + path).status_code for path in ("/health", "/ready")] == [200, 503]
        build(corpus, papers, write_records(tmp_path / "r.jsonl", {"_id": "r", "text": "Cultures of herons."}))
        (hit, *_) = requests.get(f"{url}/api/search?q=dish").json()
        addresses = [
            f"{url}/api/page?document={hit['document_id']}&number=1",
            f"{url}/api/passage?anchor={hit['anchor']}",
        ]
        assert [requests.get(address).status_code for address in addresses] == [200, 200]

        def search():
            statuses = set()
            while not stop.wait(0.1):
                statuses.add(requests.get(f"{url}/api/search?q=cultures").status_code)
            return statuses

        searches = [clients.submit(search) for _ in range(8)]
        try:
            configure(corpus, screen={"hold_at": 0.25})
            build(corpus)
        finally:
            stop.set()
        assert all(search.result() == {200} for search in searches)
        assert ("held",) in rows(corpus, "SELECT status FROM documents")
        assert [requests.get(address).status_code for address in addresses] == [404, 404]


@pytest.mark.parametrize("draw", [misbehaving.hang, misbehaving.segfault, misbehaving.fail])
def test_a_page_that_hangs_or_crashes_fails_alone(draw):
    renderer = Renderer(seconds=1)
    with pytest.raises(pincite.PinciteError, match="could not be drawn"):
        renderer.run(draw)
    assert renderer.run(int) == 0
    renderer.close()
