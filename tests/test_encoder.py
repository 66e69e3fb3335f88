import numpy as np
import pytest
from helpers import PROSE, build, configure, rows, write_records

import pincite
from pincite import PinciteError
from pincite.models.encoder import Encoder, load_tokenizer, prepare_encoder
from pincite.models.gpu import encode_on
from pincite.pipelines.index.chunker import chunk_document, indexed_text
from pincite.schemas.settings import EncoderSettings


def span(kind, text, section=None):
    return {"kind": kind, "section": section, "text": text, "lines": []}


@pytest.fixture(scope="module")
def model():
    return prepare_encoder(EncoderSettings(), "named")


def test_int8_agrees_with_sentence_transformers(model):
    texts = ["Moss", PROSE * 4, "知识表示学习"]
    original = encode_on("cpu", model[1], texts)
    assert all(np.dot(Encoder(*model).encode(text), row) > 0.97 for text, row in zip(texts, original, strict=True))


def test_no_chunk_is_cut_off_by_the_window(model):
    spans = [span("paragraph", text, "Long heading " * 99) for text in (PROSE * 20, "知识" * 900, "A-1," * 900)]
    chunks = chunk_document(spans, [], model[0], "passage: ", 128)["chunks"]
    tokenizer = load_tokenizer(model[0])
    assert (
        max(len(tokenizer.encode("passage: " + indexed_text(chunk["context"], chunk["text"]))) for chunk in chunks)
        <= 128
    )
    assert "".join(chunk["text"] for chunk in chunks).replace(" ", "") == "".join(s["text"] for s in spans).replace(
        " ", ""
    )
    assert all(chunk["text"].endswith(".") for chunk in chunks if chunk["ordinal"] == 0)


def test_chunks_of_a_long_table_repeat_its_caption_and_header(model):
    table = "| Site | Glow |\n| --- | --- |\n" + "\n".join(f"| north {n} | {n}.5 |" for n in range(99))
    chunks = chunk_document([span("caption", "Table 1. Glow by site."), span("table", table)], [], model[0], "", 128)[
        "chunks"
    ][1:]
    assert len(chunks) > 3
    for chunk in chunks:
        assert indexed_text(chunk["context"], chunk["text"]).startswith("Table 1. Glow by site.\n| Site | Glow |")
        assert chunk["text"][0] == chunk["text"][-1] == "|"


def test_another_model_by_name_gets_its_prefixes(corpus, tmp_path):
    configure(corpus, encoder={"model": "intfloat/e5-small-v2"})
    build(
        corpus,
        write_records(tmp_path / "r.jsonl", {"_id": "a", "text": "Dogs bark."}, {"_id": "b", "text": "Steel rusts."}),
        embed=True,
    )
    _, record = prepare_encoder(EncoderSettings(model="intfloat/e5-small-v2"), "named")
    assert (record.query_prefix, record.document_prefix) == ("query: ", "passage: ")
    query, passage = encode_on("cpu", record, ["query: corrosion of metal", "passage: Steel rusts."])
    with pincite.open(corpus) as opened:
        hit = opened.search("corrosion of metal", 1, "dense")[0]
    assert (hit["citekey"], hit["score"]) == ("b", pytest.approx(np.dot(query, passage), abs=0.01))
    assert rows(corpus, "SELECT bool_and(embedded) FROM chunks") == [(True,)]


def test_a_model_that_cannot_be_had_is_named(tmp_path):
    with pytest.raises(PinciteError, match=r"Could not prepare the model .*absent"):
        prepare_encoder(EncoderSettings(model=str(tmp_path / "absent")), "named")
