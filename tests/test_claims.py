import json
import re
import shutil

import duckdb
import pytest
from helpers import build, cli, configure, paper, rows, scan_of, statuses

import pincite
from pincite import PinciteError
from pincite.pipelines.claims.quantities import find_quantities

RESULT = "Our model outperforms the best baseline by 4.2% and runs in 30–45 ms."
PAPER = f"""# Fast tagging

## Abstract

Tagging is an old problem. In this paper we propose a new tagger that needs no lexicon.

## Results

{RESULT}

## Limitations

We did not test the tagger on spoken language.
"""


@pytest.fixture
def tagging(papers):
    (papers / "a.md").write_text(PAPER)
    return papers


def test_the_classifier_gives_kinds_scores_and_quantities(corpus, tagging):
    build(corpus, tagging)
    kinds = {
        quote.split()[-1]: kind
        for quote, kind in rows(corpus, "SELECT quote, kind FROM claims WHERE kind <> 'background'")
    }
    assert kinds == {"lexicon.": "contribution", "ms.": "result", "language.": "limitation"}
    assert rows(corpus, "SELECT text, value, upper, unit, from_ocr FROM quantities") == [
        ("4.2%", 4.2, None, "%", False),
        ("30–45 ms", 30, 45, "ms", False),
    ]
    (best,) = json.loads(
        cli("claims", "how much better is it than the baseline", "-k", 1, "--json", corpus=corpus).stdout
    )
    assert best["text"] == RESULT and best["score"] >= 0.5


def test_a_quantity_from_a_scan_is_marked(corpus, papers):
    scan_of(paper(text=f"{RESULT} " * 2)).save(papers / "scan.pdf")
    build(corpus, papers)
    assert set(rows(corpus, "SELECT from_ocr FROM quantities")) == {(True,)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It held 1,200 cells at −4 °C.", [(1200, "cells"), (-4, "°C")]),
        ("It cost $1.5 million, or 2 × 10^{-3} mg/kg.", [(1.5e6, "$"), (0.002, "mg/kg")]),
        ("IL-6 rose in 2019 (see Table 2 and [14]).", []),
        ("A dose of 1,5 mg.", []),
    ],
)
def test_quantities(text, expected):
    assert [(found["value"], found["unit"]) for found in find_quantities(text)] == expected


def test_the_database_itself_refuses_a_false_claim(corpus, tagging, tmp_path):
    build(corpus, tagging)
    with pincite.open(corpus) as opened:
        copy = shutil.copy(opened.status()["database"], tmp_path)
    with duckdb.connect(copy) as db:
        (span,) = db.execute("SELECT span_id FROM spans WHERE text = ?", [RESULT]).fetchone()
        insert = "INSERT INTO claims VALUES ('new', ?, ?, ?, ?, 'result', 0.9, 'test')"
        for false in (
            ["nowhere", 0, 3, "Our"],
            [None, 0, 3, "Our"],
            [span, 0, 3, "our"],
            [span, 1, 4, "Our"],
            [span, 0, 3, None],
            [span, 0, 0, ""],
            [span, -3, 0, "ms."],
            [span, 0, 999, RESULT],
        ):
            with pytest.raises(duckdb.Error):
                db.execute(insert, false)
        db.execute(insert, [span, 0, 3, "Our"])
        for change in ("UPDATE claims SET quote = 'Not' WHERE claim_id = 'new'", "UPDATE spans SET text = upper(text)"):
            with pytest.raises(duckdb.Error, match=r"must quote its span|foreign key"):
                db.execute(change)
        with pytest.raises(duckdb.ConstraintException):
            db.execute("DELETE FROM spans")


def pick(quote, span=1):
    return {"span": span, "quote": quote, "kind": "result", "score": 0.9}


def first_sentence(body):
    return json.dumps({"claims": [pick(re.search(r"\[1\] (.*)", body["messages"][1]["content"])[1])]})


def test_a_model_only_points_and_what_it_misquotes_is_rejected(corpus, tagging, chat_server):
    picks = [
        pick("outperforms the best baseline by 4.2 %"),
        pick("outperforms the best baseline by 42%"),
        pick(RESULT, 7),
        3,
    ]
    chat_server.reply = lambda body: json.dumps({"claims": picks if "4.2" in str(body) else []})
    configure(corpus, claims={"chat": chat_server.endpoint, "budget_tokens": 100_000})
    build(corpus, tagging)
    assert rows(corpus, "SELECT quote, extractor FROM claims") == [("outperforms the best baseline by 4.2%", "test")]
    assert len({reason for (reason,) in rows(corpus, "SELECT reason FROM rejects")}) == 3
    assert rows(corpus, "SELECT count(*), min(completion_tokens), max(cost_usd) FROM calls") == [(3, 20, None)]
    assert all(body["messages"][1]["content"].startswith("<data-") for _, body in chat_server.requests)

    (tagging / "a.md").write_text(PAPER.replace("Tagging is an old problem.", "A new opening paragraph.\n\n"))
    build(corpus)
    assert len(chat_server.requests) == 4, "only the section that changed is paid for again"
    assert rows(corpus, "SELECT quote FROM claims") == [("outperforms the best baseline by 4.2%",)]


def test_a_spent_budget_is_a_failure_and_the_next_build_pays_for_the_rest(corpus, tagging, chat_server):
    chat_server.reply = first_sentence
    chat = chat_server.endpoint | {"usd_per_million_in": 1000, "usd_per_million_out": 0}
    configure(corpus, claims={"chat": chat, "budget_usd": 1.95})
    build(corpus, tagging)
    sent = len(chat_server.requests)
    assert 0 < sent < 3 and rows(corpus, "SELECT sum(cost_usd) < 1.95, count(*) FILTER (allowed) FROM calls") == [
        (True, sent)
    ]
    status, reason = statuses(corpus)["a.md"]
    assert status == "partial" and "claims.budget_usd" in reason
    configure(corpus, claims={"chat": chat, "budget_usd": 100})
    build(corpus)
    assert len(chat_server.requests) == 3 and statuses(corpus)["a.md"] == ("indexed", None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"reply": '{"claims": []}', "finish_reason": "length"}, "cut short"), ({"reply": "Sure!"}, "not the JSON")],
)
def test_a_bad_reply_is_no_empty_success(corpus, tagging, chat_server, change, cause):
    vars(chat_server).update(change)
    configure(corpus, claims={"chat": chat_server.endpoint, "budget_tokens": 100_000})
    build(corpus, tagging)
    assert cause in statuses(corpus)["a.md"][1]


def test_a_model_needs_a_budget(corpus, tagging, chat_server):
    configure(corpus, claims={"chat": chat_server.endpoint})
    with pytest.raises(PinciteError, match="needs a budget"):
        build(corpus, tagging)
