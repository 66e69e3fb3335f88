"""The real services. Run with `LIVE_SERVICES=1 pytest tests/test_live_services.py`."""

import os

import pytest

from pincite.net.http import Client
from pincite.schemas.settings import NetworkSettings
from pincite.sources.pasted import parse_identifier
from pincite.sources.services.describing import describe
from pincite.sources.services.fetching import fetch, fetch_again
from pincite.sources.services.matching import match_work
from pincite.sources.services.queries import run_query, search_works

pytestmark = pytest.mark.skipif(os.environ.get("LIVE_SERVICES") != "1", reason="set LIVE_SERVICES=1 to use the network")

MAX_BYTES = 100_000_000


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return Client(NetworkSettings(egress="scholarly"), tmp_path_factory.mktemp("hosts"), "scholarly")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("astro-ph/0601001", "hot jupiters"),
        ("10.1371/journal.pone.0033693", "methylphenidate"),
        ("20516115", "missense variations"),
        ("PMC9984800", "precision oncology"),
        ("W4396723768", "chemistry tools"),
        ("20140013470", "mars 2020"),
    ],
)
def test_a_paper_is_fetched_and_fetched_again(client, tmp_path, text, words):
    fetched = fetch(client, parse_identifier(text), tmp_path / "first", max_bytes=MAX_BYTES)
    assert fetched.file, fetched.reason
    assert words in fetched.work.title.lower()
    again = fetch_again(client, fetched.file.url, tmp_path / "second", max_bytes=MAX_BYTES, sha256=fetched.file.sha256)
    assert again.file, again.reason


@pytest.mark.parametrize("service", ["arxiv", "openalex", "europepmc", "ntrs"])
def test_a_query_goes_past_its_first_page_newest_first(client, service):
    found, problem = run_query(client, service, "neural network", 110)
    assert (len(found), problem) == (110, None)
    years = [work.year for _, work in found if work.year]
    assert years[0] >= years[-1] >= 2020


def test_retractions_and_references_are_known(client):
    wanted = ["10.1177/1758835920922055", "10.1371/journal.pone.0033693", "20516115", "PMC9984800", "1707.08567"]
    retracted, corrected, *others = describe(client, map(parse_identifier, wanted)).values()
    assert (retracted.retracted, corrected.retracted, len(others)) == (True, False, 3)
    assert "10.1038/sj.npp.1301164" in corrected.cited_dois


def test_a_title_is_matched_and_searched_for(client):
    title = "Augmenting large language models with chemistry tools"
    assert match_work(client, title, ["Andres M. Bran"], 2024).work.doi == "10.1038/s42256-024-00832-8"
    assert len(search_works(client, title, 3)) == 3
