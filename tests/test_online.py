"""Builds that download, against stand-ins for the services on loopback."""

import hashlib
import json
import os
import shutil

import pytest
from helpers import PROSE, build, cli, configure, contents, paper, rows, statuses
from replay import Replay, Reply
from zotero_folder import ZoteroFolder

import pincite
from pincite import PinciteError
from pincite.sources.edit import known_origins, remove_origins
from pincite.warehouse.folder import CorpusFolder

DOI = "10.5555/moss.1"


def pdf(word):
    return paper(f"A long study of {word} in the dark", f"This is about {word}. " * 30).tobytes()


def feed(*ids):
    entries = "".join(
        f"<entry><id>http://arxiv.org/abs/{name}v1</id><title>Preprint {name}</title><published>2021-01-01</published>"
        "<author><name>Ada Lind</name></author><category term='q-bio.CB'/></entry>"
        for name in ids
    )
    total = f"<totalResults xmlns='http://a9.com/-/spec/opensearch/1.1/'>{len(ids)}</totalResults>"
    return f"<feed xmlns='http://www.w3.org/2005/Atom'>{total}{entries}</feed>"


def crossref(replay, *works):
    replay.route("crossref", "/works", json.dumps({"message": {"items": works}}))
    for work in works:
        replay.route("crossref", f"/works/{work['DOI']}", json.dumps({"message": work}))


def article(doi=DOI, title="Moss glows in brine at night", **more):
    author = {"given": "Ada", "family": "Lind"}
    return {"DOI": doi, "title": [title], "author": [author], "issued": {"date-parts": [[2020]]}, **more}


@pytest.fixture
def replay(corpus):
    with Replay() as server:
        server.route("europepmc", "/search", json.dumps({"hitCount": 0, "resultList": {"result": []}}))
        server.route("arxiv", "/api/query", feed("2101.00001"))
        server.route("arxiv", "/pdf/*", lambda request: FILES[request.path[5:15]])
        online(corpus, server)
        yield server


FILES = {"2101.00001": pdf("granite"), "2101.00002": pdf("slate")}


def online(corpus, replay, **more):
    configure(corpus, network={"services": replay.services, **more})


def changes(corpus):
    with pincite.open(corpus) as opened:
        return {change: len(names) for change, names in opened.status()["changes"].items() if names}


def test_identifiers_are_fetched_and_what_cannot_be_had_stays_missing(corpus, replay):
    crossref(replay, article())
    replay.route("web", "/a.pdf", pdf("chalk"))
    url = replay.url("web", "/a.pdf")
    cli("build", "ARXIV:2101.00001", f"https://doi.org/{DOI}", f"{url}?token=secret", "--keyword-only", corpus=corpus)
    found = rows(
        corpus, "SELECT identifier, status, title, tags FROM documents JOIN papers USING (paper_id) ORDER BY 1"
    )
    assert [row[:3] for row in found] == [
        ("arxiv:2101.00001", "indexed", "Preprint 2101.00001"),
        (f"doi:{DOI}", "missing", "Moss glows in brine at night"),
        (url, "indexed", "A long study of chalk in the dark"),
    ]
    assert "q-bio.CB" in found[0][3]
    assert "secret" not in str(contents(corpus)) + (corpus / "pincite.lock").read_text()

    replay.requests.clear()
    build(corpus)
    assert not replay.requests and not changes(corpus)
    crossref(replay, article(**{"updated-by": [{"type": "retraction", "DOI": "10.5555/notice"}]}))
    online(corpus, replay, recheck_hours=0)
    build(corpus)
    assert changes(corpus) == {"retracted": 1}
    assert "[RETRACTED]" in cli("show", DOI, corpus=corpus).stdout


def test_an_outage_fails_nothing_and_a_query_keeps_what_it_brought(corpus, replay):
    configure(corpus, sources=[{"query": "moss", "service": "arxiv", "cap": 5}])
    build(corpus)
    replay.route("arxiv", "/api/query", feed("2101.00002"))
    replay.route("arxiv", "/pdf/*", Reply(status=503))
    build(corpus)
    assert rows(corpus, "SELECT status FROM documents ORDER BY identifier") == [("indexed",), ("missing",)]
    replay.route("arxiv", "/api/query", Reply(status=500))
    build(corpus)
    assert len(rows(corpus, "FROM papers")) == 2
    replay.route("arxiv", "/api/query", feed("2101.00002"))
    replay.route("arxiv", "/pdf/*", FILES["2101.00002"])
    build(corpus)
    assert changes(corpus) == {"added": 1}

    folder = CorpusFolder.locate(corpus)
    remove_origins(folder, known_origins(folder, "arxiv.org/abs/2101.00002"))
    build(corpus)
    assert rows(corpus, "SELECT arxiv_id FROM papers") == [("2101.00001",)] and changes(corpus) == {"removed": 1}


def test_a_lock_file_rebuilds_the_corpus_and_changed_bytes_are_refused(corpus, replay, tmp_path):
    build(corpus, "2101.00001")
    online(elsewhere := tmp_path / "elsewhere", replay)
    build(elsewhere, shutil.copy(corpus / "pincite.lock", tmp_path / "shared.lock"))
    assert contents(elsewhere) == contents(corpus)

    shutil.rmtree(corpus / "blobs")
    replay.route("arxiv", "/pdf/*", FILES["2101.00002"])
    build(corpus)
    ((status, reason),) = statuses(corpus).values()
    assert status == "missing" and "--accept-changes" in reason
    build(corpus, accept_changes=True)
    assert rows(corpus, "SELECT document_id FROM documents") == [(hashlib.sha256(FILES["2101.00002"]).hexdigest(),)]


def test_a_list_counts_only_when_it_is_named_and_its_checksums_hold(corpus, replay, papers):
    (papers / "list.txt").write_text(f"2101.00001 {'0' * 64}\n2101.0000x\n2101.00002\n")
    replay.route("arxiv", "/api/query", feed(*FILES))
    build(corpus, papers)
    assert not replay.requests
    build(corpus, papers / "list.txt")
    found = statuses(corpus)
    assert [found[name][0] for name in ("arxiv:2101.00001", "list.txt: line 2", "2101.00002v1")] == [
        "missing",
        "failed",
        "indexed",
    ]


def test_downloads_can_be_discarded_and_a_long_wait_publishes_meanwhile(corpus, replay):
    online(corpus, replay, discard_downloads=True)
    configure(corpus, build={"publish_every": 0})
    replay.route("arxiv", "/api/query", feed(*FILES))
    build(corpus, *FILES)
    build(corpus)
    assert not list((corpus / "blobs").glob("*/*")) and len(replay.asked("arxiv")) == 3
    assert rows(corpus, "SELECT DISTINCT status FROM documents") == [("indexed",)]


BIB = f"""
@article{{mine, title = {{My Own Title}}, author = {{Roy, Kim}}, year = 2018, doi = {{10.5555/local}},
  keywords = {{moss}}, file = {{a.pdf}}}}
@article{{closed, title = {{A private name for it}}, doi = {{{DOI}}}}}
@article{{draft, title = {{Unpublished thoughts on damp stones}}, author = {{Lind, Ada}}, file = {{gone.pdf}}}}
"""


@pytest.mark.parametrize("egress", ["off", "named", "scholarly"])
def test_a_library_sends_only_what_egress_allows(corpus, replay, papers, egress):
    (papers / "a.pdf").write_bytes(pdf("chalk"))
    (papers / "library.bib").write_text(BIB)
    crossref(replay, article(), article("10.5555/local", reference=[{"DOI": DOI}]))
    online(corpus, replay, egress=egress)
    build(corpus, papers / "library.bib")
    assert rows(corpus, "SELECT citekey, title, status FROM papers JOIN documents USING (paper_id) ORDER BY 1") == [
        ("closed", "A private name for it", "missing"),
        ("draft", "Unpublished thoughts on damp stones", "missing"),
        ("mine", "My Own Title", "indexed"),
    ]
    sent = str([(request.path, request.query) for request in replay.requests]).lower()
    is_scholarly = egress == "scholarly"
    assert (DOI in sent, "5555/local" in sent, "damp" in sent) == (egress != "off", is_scholarly, is_scholarly)
    assert rows(corpus, "SELECT matched_by FROM citations") == [("service",)] * is_scholarly


def test_a_dry_run_changes_nothing(tmp_path, papers):
    (papers / "a.pdf").write_bytes(pdf("chalk"))
    (papers / "library.bib").write_text(BIB)
    found = json.loads(cli("build", papers / "library.bib", "--dry-run", "--json", corpus=tmp_path / "new").stdout)
    assert (found["new_or_changed"], found["to_download"], found["missing_files"]) == (1, [f"doi:{DOI}"], ["gone.pdf"])
    assert not (tmp_path / "new").exists()


def test_a_library_describes_a_folders_papers_and_breaks_no_anchor(corpus, papers, tmp_path):
    (papers / "a.pdf").write_bytes(pdf("chalk"))
    build(corpus, papers)
    spans = rows(corpus, "SELECT span_id FROM spans")
    (tmp_path / "x.csv").write_text("Title;Year;Tags\nA long study of chalk in the dark;1999;stone\n")
    build(corpus, tmp_path / "x.csv")
    assert rows(corpus, "SELECT year, tags, status FROM papers JOIN documents USING (paper_id)") == [
        (1999, ["stone"], "indexed")
    ]
    assert rows(corpus, "SELECT span_id FROM spans") == spans


def test_an_open_zotero_is_followed(corpus, tmp_path):
    with ZoteroFolder(tmp_path / "Zotero") as zotero:
        item = zotero.add_item(title="Damp stones")
        build(corpus, tmp_path / "Zotero")
        assert rows(corpus, "SELECT status FROM documents") == [("missing",)]
        zotero.store(item, "a.pdf", pdf("chalk"))
        zotero.store(item, "more.txt", PROSE.encode())
        build(corpus)
    assert rows(corpus, "SELECT title, count(*) FROM papers JOIN documents USING (paper_id) GROUP BY 1") == [
        ("Damp stones", 2)
    ]
    (tmp_path / "Zotero" / "zotero.sqlite").write_bytes(b"damaged" * 100)
    with pytest.raises(PinciteError, match="Nothing was changed"):
        build(corpus)


def test_a_default_build_of_local_files_opens_no_connection(samples, corpus, papers, tmp_path):
    # `samples` has put the models in the cache. The hook is in every process, workers included.
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        f"log = open({str(tmp_path / 'events')!r}, 'a', buffering=1)\n"
        "log.write('started\\n')\n"
        "watched = ('socket.connect', 'socket.getaddrinfo', 'socket.gethostbyname', 'socket.sendto')\n"
        "sys.addaudithook(lambda event, arguments: event in watched and log.write(f'{event} {arguments}\\n'))\n"
    )
    paper(text=f"{PROSE} doi:{DOI}").save(papers / "a.pdf")
    (papers / "b.html").write_text(f"<h1>Note</h1><img src='http://127.0.0.1:9/a.png'><p>{PROSE}</p>")
    cli("build", papers, corpus=corpus, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    events = (tmp_path / "events").read_text().splitlines()
    assert len(events) > 2 and set(events) == {"started"}
