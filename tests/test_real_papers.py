"""Published papers, read in place. benchmarks/ measures all of them; these guard a few."""

import subprocess
import sys

import pytest
from helpers import PAPERS, needs_papers, read, texts, whole_text

from pincite.pipelines.screen.marks import screen_document
from pincite.schemas.settings import ScreenSettings

pytestmark = needs_papers

PAIRS = ["PMC5234046", "PMC6024997", "PMC7808740", "PMC12832621", "jose.00198"]


@pytest.fixture(scope="module")
def pairs():
    return {name: [read(PAPERS / "pairs" / f"{name}{suffix}") for suffix in (".pdf", ".xml")] for name in PAIRS}


@pytest.mark.parametrize("side", [0, 1], ids=["pdf", "jats"])
def test_sentences_and_table_rows_are_intact(pairs, tmp_path, side):
    for name, readings in pairs.items():
        (tmp_path / f"{name}.xml").symlink_to(PAPERS / "pairs" / f"{name}.xml")
        (tmp_path / f"{name}.txt").write_text("\n\n".join(texts(readings[side])), encoding="utf-8")
    command = [sys.executable, PAPERS.parent.parent / "tools" / "intact.py", tmp_path, tmp_path]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    sentences, table_rows = (float(line.split()[-1]) for line in report.splitlines())
    assert sentences >= 0.985
    assert table_rows >= 0.95


def test_a_pdf_agrees_with_its_jats_on_metadata_and_references(pairs):
    for pdf, jats in pairs.values():
        assert [pdf["metadata"][name] for name in ("doi", "year")] == [
            jats["metadata"][name] for name in ("doi", "year")
        ]
        assert pdf["metadata"]["title"].lower() == jats["metadata"]["title"].lower()
        assert len(texts(pdf, "reference")) == pytest.approx(len(texts(jats, "reference")), abs=2)


def test_a_symbol_fonts_equals_sign_is_restored(pairs):
    text = whole_text(pairs["PMC7808740"][0])
    assert "p = 0.01" in text
    assert "¼" not in text


@pytest.mark.parametrize(
    "name",
    ["arxiv/control-2403.14720.pdf", "hard/white-text-placeholder-plos.pdf", "hard/arxiv-latexml-1307.8133.html"],
)
def test_clean_papers_are_not_held(name):
    parsed = read(PAPERS / name)
    unseen = [mark["score"] for mark in screen_document(parsed)["marks"] if mark["technique"] != "visible"]
    assert max(unseen, default=0) < ScreenSettings().hold_at
    assert len(whole_text(parsed)) > 20_000
    assert "a1111111111" not in whole_text(parsed)
