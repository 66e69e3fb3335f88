import json

import numpy as np
import pytest
from helpers import PROSE, build, cli, configure, write_records
from hypothesis import given
from hypothesis import strategies as st

import pincite
from pincite.query.indexes import _best_within
from pincite.text.tokens import query_weights

LONG = " ".join(f"In week {week} the walrus herd crossed the ice at the same place." for week in range(30))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("funnel")
    report = "\n\n".join(f"Granite cracks in frost: granite sample {number} did so." for number in range(130))
    records = [
        {"_id": "report", "text": report},
        *({"_id": f"note{n}", "text": f"{PROSE} Dish {n} stood on granite."} for n in range(8)),
        {"_id": "long", "text": LONG},
        {"_id": "twice", "text": "Basalt is dark.\n\nSlate splits.\n\nBasalt  is DARK."},
    ]
    build(root / "corpus", write_records(root / "records.jsonl", *records), embed=True)
    return root / "corpus"


@pytest.mark.parametrize("mode", ["keyword", "dense", "hybrid"])
def test_a_long_report_cannot_fill_the_list_unless_the_search_is_within_it(library, mode):
    with pincite.open(library) as corpus:
        papers = [hit["citekey"] for hit in corpus.search("granite cracks in frost", 10, mode)]
        assert (len(papers), papers[:3], papers.count("report")) == (10, ["report"] * 3, 3)
        assert len(corpus.search("granite cracks in frost", 10, mode, paper="report")) == 10


def test_neighbouring_chunks_are_one_hit_and_a_repeat_is_none(library):
    with pincite.open(library) as corpus:
        assert len(corpus.sql("FROM chunks WHERE text LIKE '%walrus%'")) == 2
        assert [hit["text"] for hit in corpus.search("walrus herd", mode="keyword")] == [LONG]
        assert [hit["text"] for hit in corpus.search("basalt", mode="keyword")] == ["Basalt is dark."]


def test_hits_carry_the_rank_of_each_stage_that_ran(library):
    with pincite.open(library) as corpus:
        assert corpus.search("does slate split", 1)[0]["ranks"] == {"keyword": 1, "dense": 1, "fused": 1, "reranker": 1}
        assert set(corpus.search("slate", 1, "keyword")[0]["ranks"].values()) == {1, None}
    quick = json.loads(cli("search", "slate", "--no-rerank", "--json", corpus=library).stdout)
    assert [(hit["ranks"]["reranker"], hit["ranks"]["fused"]) for hit in quick[:2]] == [(None, 1), (None, 2)]


def test_the_reranker_lifts_the_passage_that_answers(corpus, tmp_path):
    text = (
        "How many people live in Berlin is a question that people in Berlin ask.\n\nBerlin has 3.7 million inhabitants."
    )
    build(corpus, write_records(tmp_path / "r.jsonl", {"_id": "a", "text": text}))
    with pincite.open(corpus) as opened:
        question = "How many inhabitants live in Berlin?"
        assert "3.7" not in opened.search(question, rerank=False)[0]["text"]
        assert "3.7" in opened.search(question)[0]["text"]


def test_reciprocal_rank_fusion_is_a_choice(library):
    configure(library, search={"fusion": "ranks", "rerank": False})
    with pincite.open(library) as corpus:
        hits = corpus.search("granite dish")
    configure(library, search={})
    for hit in hits:
        ranks = filter(None, (hit["ranks"]["keyword"], hit["ranks"]["dense"]))
        assert hit["score"] == pytest.approx(sum(30.5 / (60 + rank) for rank in ranks))


def test_a_joined_spelling_counts_for_less_and_a_name_is_found_inside_another():
    assert query_weights("pre-training") == {"pre": 1, "train": 1, "pretrain": 0.3}
    assert query_weights("anti-CD3") == {"cd3": 1, "anticd3": 1}


@given(
    st.dictionaries(st.integers(0, 30), st.integers(1, 9)), st.lists(st.tuples(st.integers(0, 30), st.integers(1, 5)))
)
def test_a_terms_best_weight_in_a_span(postings, spans):
    chunks = np.array(sorted(postings), np.int32)
    weights = np.array([postings[chunk] for chunk in chunks], np.float32)
    starts, lengths = np.array(spans, np.int32).reshape(-1, 2).T
    expected = [max(postings.get(start + step, 0) for step in range(length)) for start, length in spans]
    assert _best_within(chunks, weights, starts, starts + lengths).tolist() == expected
