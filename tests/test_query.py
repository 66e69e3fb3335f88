import json
import shutil
import subprocess
import sys

import pymupdf
import pytest
from helpers import build, cli, configure, rows, write_records

import pincite
from pincite import PinciteError


@pytest.fixture
def opened(samples):
    with pincite.open(samples) as corpus:
        yield corpus


@pytest.mark.parametrize("mode", ["keyword", "dense", "hybrid"])
def test_each_mode_finds_the_passage_and_its_anchor_names_its_text(opened, mode):
    hits = opened.search("who first saw the moss shine, a lighthouse keeper?", 3, mode)
    assert "lighthouse keeper" in hits[0]["text"]
    assert (hits[0]["title"], hits[0]["page"]) == ("Field notes on a shining moss", 1)
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert all(opened.passage(hit["anchor"])["text"] == hit["text"] for hit in hits)


def test_dense_search_needs_no_shared_word(opened):
    assert opened.search("price", mode="keyword") == []
    assert "cost" in opened.search("price", 1, "dense")[0]["text"]


def test_a_name_does_not_find_its_sibling(opened):
    assert [hit["text"][:18] for hit in opened.search("LMX-6", mode="keyword")] == ["Moss without LMX-6"]


def test_references_and_running_heads_are_not_indexed(opened):
    assert opened.sql("SELECT 1 FROM spans WHERE kind = 'reference' AND text LIKE '%Imaginary%'")
    assert opened.search("Annals Imaginary Botany", mode="keyword") == []


@pytest.mark.parametrize("mode", ["keyword", "dense", "hybrid"])
def test_filters_apply_before_ranking(opened, mode):
    def found(**filters):
        return {hit["citekey"] for hit in opened.search("salt glow moss", 50, mode, **filters)}

    assert (
        opened.search("salt dims the glow", 1, mode, paper="PLACEHOLDER2025lighting")[0]["citekey"]
        == "placeholder2025lighting"
    )
    assert found(year=2021) == {"sample2021salt"}
    assert found(year=(2022, None)) == {"specimen2023enzyme", "placeholder2025lighting"}
    assert len(found(tags=["moss"])) == 4
    assert found(tags=["moss", "fern"]) == set()


def test_a_stale_or_overlong_anchor_is_an_error(opened):
    span_id = opened.search("salt")[0]["anchor"].partition(":")[0]
    with pytest.raises(PinciteError, match="stale"):
        opened.passage(f"{span_id[:11]}00000000:0-5")
    with pytest.raises(PinciteError, match="outside"):
        opened.passage(f"{span_id}:0-99999")


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM chunks",
        "SELECT 1; SELECT 2",
        "COPY papers TO '{target}'",
        "EXPORT DATABASE '{target}'",
        "ATTACH '{target}'",
        "SET enable_external_access = true",
        "SELECT * FROM read_text('{secret}')",
        "SELECT * FROM '{secret}'",
        "SELECT * FROM glob('{secret}')",
        "WITH gone AS (DELETE FROM findings RETURNING *) SELECT * FROM gone",
        "SELECT * FROM enable_logging(storage = 'file', storage_path = '{target}')",
        "",
    ],
)
def test_sql_neither_writes_nor_reads_other_files(opened, tmp_path, query):
    secret, target = tmp_path / "secret.csv", tmp_path / "target"
    secret.write_text("a\n1\n")
    with pytest.raises(PinciteError):
        opened.sql(query.format(secret=secret, target=target))
    assert not target.exists()


def test_the_commands_print_the_documented_json(samples, tmp_path):
    status = json.loads(cli("status", "--json", corpus=samples).stdout)
    assert status["counts"]["papers"] == 4
    assert status["database"].startswith(str(samples / "snapshots" / status["snapshot"]))

    query = "SELECT 1 AS n, 2 AS n, 'nan'::DOUBLE AS x, 1.5 AS y, DATE '2020-01-02' AS day"
    assert json.loads(cli("--corpus", samples, "sql", query, "--json").stdout) == [
        {"n": 1, "n_": 2, "x": None, "y": 1.5, "day": "2020-01-02"}
    ]

    queries = write_records(tmp_path / "q.jsonl", {"_id": 7, "text": "salt", "paper": "specimen2023enzyme"})
    (line,) = map(
        json.loads, cli("search", "--queries", queries, "--mode", "keyword", corpus=samples).stdout.splitlines()
    )
    assert line["_id"] == "7"
    assert {hit["citekey"] for hit in line["hits"]} == {"specimen2023enzyme"}
    assert {"paper_id", "title", "page", "anchor", "text", "score"} <= set(line["hits"][0])


def test_show_highlights_the_lines_of_the_passage(opened, samples, tmp_path):
    (hit,) = opened.search("chloride ions bound", 1, "keyword")
    assert hit["text"] in cli("show", hit["anchor"], "--image", tmp_path / "page.png", corpus=samples).stdout
    image, line = pymupdf.Pixmap(tmp_path / "page.png"), hit["lines"][0]
    zoom = image.height / 842
    assert image.pixel(int(line["x0"] * zoom) + 1, int(line["y0"] * zoom) + 1)[2] < 160
    assert image.pixel(20, int(line["y0"] * zoom) + 1) == (255, 255, 255)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["search", " "], "Give a query"),
        (["search", "x", "--year", "soon"], "2018-2022"),
        (["search", "x", "--paper", "nobody"], "No paper is named"),
        (["sql", "SELEC 1"], "SHOW TABLES"),
        (["add", "no-such-folder"], "does not exist"),
    ],
)
def test_mistakes_get_advice(samples, arguments, advice):
    result = cli(*arguments, corpus=samples, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert advice in result.stderr


def test_a_search_imports_neither_torch_nor_dagster(samples):
    command = [sys.executable, "-X", "importtime", "-m", "pincite", "search", "salt", "--corpus", samples]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "lancedb" in imported
    assert not {"torch", "dagster", "sentence_transformers"} & imported


def test_a_moved_corpus_opens_and_refuses_another_encoder(samples, opened, tmp_path):
    shutil.copytree(samples, tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "it's moved")
    with pincite.open(moved) as corpus:
        hits = corpus.search("salt")
        assert hits == opened.search("salt")
        assert corpus.page_image(hits[0]["anchor"]).startswith(b"\x89PNG")

    for encoder in ({"model": "intfloat/e5-small-v2"}, {"query_prefix": "query: "}):
        configure(moved, encoder=encoder)
        with pincite.open(moved) as corpus:
            assert corpus.search("salt", mode="keyword")
            with pytest.raises(PinciteError, match="embedded with the encoder"):
                corpus.search("salt")


def test_text_from_papers_stays_text_in_the_terminal(corpus, papers):
    (papers / "\x1b[2Jempty.pdf").touch()
    (papers / "note.txt").write_text("A [bold red]marker[/nothing] :smile: \x1b]0;title\x07 here.")
    build(corpus, papers)
    assert rows(corpus, "SELECT count(*) FROM papers") == [(1,)]
    for arguments in (["search", "marker"], ["sql", "SELECT text FROM spans"]):
        assert "[bold red]marker[/nothing] :smile:" in cli(*arguments, corpus=corpus).stdout
    assert "\x1b" not in cli("status", corpus=corpus).stdout
