import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import dagster as dg
import duckdb
import psutil
import pyarrow.parquet as pq
import pytest
from helpers import PROSE, build, cli, contents, paper, rows, write_records
from killed_build import build_until_killed

import pincite
from pincite import PinciteError
from pincite.pipelines.context import Build
from pincite.pipelines.publish.checks import check_candidate
from pincite.pipelines.publish.release import publish
from pincite.schemas.records import Judged
from pincite.warehouse.cache import Receipt, StageCache
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.lock import build_lock

LEAK = "INSERT INTO spans SELECT * REPLACE ('x' AS span_id, 99 AS ordinal, 'Secret walrus.' AS text) FROM spans LIMIT 1"


def start_build(corpus, *arguments):
    command = [sys.executable, "-m", "pincite", "build", *arguments, "--corpus", corpus]
    # A shell's background job hands down an ignored SIGINT, which a terminal does not.
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    )


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


def cached_keys(corpus, stage="*"):
    return [
        key for batch in corpus.glob(f"cache/{stage}/[0-9]*.parquet") for key in pq.read_table(batch)["key"].to_pylist()
    ]


def test_a_kill_at_every_commit_loses_no_finished_work(corpus, papers, tmp_path):
    (papers / "old.txt").write_text("The old note is about granite.")
    build(corpus, papers, embed=True)
    before = contents(corpus)
    (papers / "new.txt").write_text("The new note is about basalt.")
    build(tmp_path / "clean", papers, embed=True)
    after = contents(tmp_path / "clean")

    log = tmp_path / "steps"
    log.touch()
    done = set(cached_keys(corpus))
    while code := build_until_killed(corpus, log):
        assert code == -signal.SIGKILL
        assert contents(corpus) in (before, after)
        with pincite.open(corpus) as opened:
            assert "granite" in opened.search("granite", 1)[0]["text"]
        assert done <= (done := set(cached_keys(corpus)))

    steps = log.read_text()
    for step in (
        "blobs/",
        "inventory",
        "parse",
        "screen",
        "chunk",
        "embed",
        "keywords",
        "vectors",
        "tables",
        "manifest",
        "verdict",
        "CURRENT",
        "old snapshot",
    ):
        assert step in steps
    assert contents(corpus) == after
    assert len(cached_keys(corpus)) == len(done), "something was computed twice"
    assert not list(corpus.rglob(".tmp-*"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_build_leaves_no_workers_and_the_next_resumes(corpus, tmp_path, stop):
    records = write_records(tmp_path / "r.jsonl", *({"_id": n, "text": f"{PROSE} {n}\n\n" * 20} for n in range(30)))
    process = start_build(corpus, records)
    wait_for(lambda: cached_keys(corpus, "embed*"))
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in errors
    assert workers
    wait_for(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))

    kept = len(cached_keys(corpus, "embed*"))
    assert 0 < kept < 30
    assert f"embeddings {30 - kept} new {kept} reused" in " ".join(cli("build", corpus=corpus).stderr.split())
    with dg.DagsterInstance.local_temp(str(corpus / "dagster")) as instance:
        assert [(run.is_finished, run.is_success) for run in instance.get_runs()] == [(True, True), (True, False)]


def test_readers_work_through_a_publish_and_their_snapshots_are_spared(corpus, papers):
    def publish_note(word):
        (papers / f"{word}.txt").write_text(f"A note on {word}.")
        build(corpus, papers)
        return len(list(corpus.glob("snapshots/*/")))

    publish_note("granite")
    with pincite.open(corpus) as reader:
        (papers / "slate.txt").write_text("A note on slate.")
        process = start_build(corpus, "--keyword-only")
        seen = set()
        while process.poll() is None:
            with pincite.open(corpus) as fresh:
                seen.add(len(fresh.search("note")))
        assert (process.communicate() and process.returncode, rows(corpus, "SELECT count(*) FROM papers")) == (
            0,
            [(2,)],
        )
        assert 1 in seen <= {1, 2}
        assert publish_note("basalt") == 2
        assert [hit["text"] for hit in reader.search("note")] == ["A note on granite."]
    assert publish_note("chalk") == 1


def test_a_second_build_says_that_it_waits_and_then_runs(corpus, papers):
    (papers / "a.txt").write_text("A note.")
    cli("add", papers, corpus=corpus)
    with build_lock(CorpusFolder.locate(corpus)):
        process = start_build(corpus, "--keyword-only", "--json")
        assert "Another build" in process.stderr.readline()
        assert not (corpus / "blobs").exists()
    assert json.loads(process.communicate(timeout=120)[0])["counts"]["papers"] == 1


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("UPDATE chunks SET text = 'misquoted'", "chunks_quote_their_spans"),
        ("UPDATE chunks SET embedded = true", "vector_index_matches_chunks"),
        ("UPDATE chunks SET chunk_id = chunk_id + 5", "keyword_index_matches_chunks"),
        ("INSERT INTO pages SELECT document_id, 3, NULL, 'text' FROM documents", "pages_are_accounted_for"),
        (LEAK, "no_held_or_unseen_text"),
    ],
)
def test_a_candidate_that_fails_a_check_is_not_published(unchecked, corpus, damage, check):
    shutil.copytree(unchecked, corpus)
    folder = CorpusFolder.locate(corpus)
    with duckdb.connect(next(corpus.glob("snapshots/*/tables/*.duckdb"))) as db:
        db.execute(damage)
    run = Build(folder, folder.settings())
    assert [name for name, faults in check_candidate(run).items() if faults] == [check]
    with pytest.raises(PinciteError, match=check):
        publish(run)
    assert not (corpus / "snapshots" / "CURRENT").exists()


@pytest.fixture(scope="module")
def unchecked(tmp_path_factory):
    root = tmp_path_factory.mktemp("unchecked")
    document = paper()
    document[0].insert_text((72, 500), "Secret walrus.", render_mode=3)
    document.save(root / "a.pdf")
    build(root / "corpus", root / "a.pdf", until="candidate")
    return root / "corpus"


@pytest.mark.parametrize(
    ("damage", "published"),
    [("UPDATE chunks SET embedded = true", True), (LEAK, False)],
)
def test_any_check_but_the_one_on_withheld_text_can_be_overridden(unchecked, corpus, damage, published):
    shutil.copytree(unchecked, corpus)
    folder = CorpusFolder.locate(corpus)
    with duckdb.connect(next(corpus.glob("snapshots/*/tables/*.duckdb"))) as db:
        db.execute(damage)
    run = Build(folder, folder.settings(), publish_anyway=True)
    check_candidate(run)
    with suppress(PinciteError):
        publish(run)
    assert (corpus / "snapshots" / "CURRENT").exists() == published


def test_publish_does_not_run_past_checks_that_never_ran(unchecked):
    folder = CorpusFolder.locate(unchecked)
    with pytest.raises(PinciteError, match="not passed"):
        publish(Build(folder, folder.settings()))


def test_a_build_repairs_a_damaged_snapshot_and_cache(corpus, papers):
    (papers / "a.txt").write_text("A note.")
    build(corpus, papers)
    before = contents(corpus)
    for pattern in ("snapshots/*/tables/*.duckdb", "cache/chunk*/*.parquet", "blobs/*/*"):
        next(corpus.glob(pattern)).write_bytes(b"x")
    with pytest.raises(PinciteError, match="repairs"):
        pincite.open(corpus)
    build(corpus)
    assert contents(corpus) == before


def test_tidying_the_cache_keeps_the_latest_result_of_each_key(tmp_path):
    cache = StageCache(tmp_path, Judged)
    for number in range(40):
        cache.commit([(Receipt(f"key{number % 30}", "ok", None, ""), {"score": number})])
    cache.tidy({"key20"})
    reopened = StageCache(tmp_path, Judged)
    assert len(list(tmp_path.iterdir())) == 1
    assert {key: row["score"] for key, row in reopened.results(reopened.receipts, "score")} == {
        f"key{n % 30}": n for n in range(40) if n != 20
    }
