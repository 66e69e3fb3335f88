"""What must be true of a candidate before it is published. Each check returns its count of faults."""

import json
from collections.abc import Callable
from functools import partial

import numpy as np

from pincite.errors import PinciteError
from pincite.files import write_json
from pincite.pipelines.catalog import take_catalog
from pincite.pipelines.context import Build
from pincite.pipelines.plan import make_plan
from pincite.text.fold import squeezed
from pincite.warehouse.snapshots import VECTOR_TABLE, Snapshot


def _rows(query: str, build: Build, snapshot: Snapshot) -> int:
    with snapshot.connect() as db:
        return int(db.sql(f"SELECT count(*) FROM ({query})").fetchall()[0][0])


def _keyword_rows_off(build: Build, snapshot: Snapshot) -> int:
    import bm25s

    chunks = snapshot.manifest().counts["chunks"]
    indexed = bm25s.BM25.load(snapshot.keywords, mmap=True, load_vocab=False).scores["num_docs"] if chunks else 0
    gaps = _rows(f"SELECT 1 FROM chunks WHERE chunk_id NOT BETWEEN 0 AND {chunks - 1}", build, snapshot)
    return int(abs(indexed - chunks) + gaps)


def _vector_rows_off(build: Build, snapshot: Snapshot) -> int:
    with snapshot.connect() as db:
        expected = db.sql("SELECT chunk_id FROM chunks WHERE embedded").fetchnumpy()["chunk_id"]
    if not any(snapshot.vectors.glob("*.lance")):
        return len(expected)
    import lancedb

    table = lancedb.connect(snapshot.vectors).open_table(VECTOR_TABLE)
    stored = table.search().select(["chunk_id"]).limit(None).to_arrow()["chunk_id"].to_numpy()
    return len(np.setxor1d(expected, stored)) + len(stored) - len(np.unique(stored))


def _withheld_text_present(build: Build, snapshot: Snapshot) -> int:
    catalog = take_catalog(build)
    faults = 0
    with snapshot.connect() as db:
        for document_id, findings in catalog.findings.items():
            is_held = any(finding.action == "held" for finding in findings)
            unseen = [
                squeezed(mark["text"])
                for mark, *_ in findings
                if mark["technique"] != "visible" and not mark["repeats"]
            ]
            if is_held or unseen:
                texts = [
                    text
                    for (text,) in db.execute(
                        "SELECT text FROM spans WHERE document_id = ? ORDER BY ordinal", [document_id]
                    ).fetchall()
                ]
                stored = squeezed(" ".join(texts))
                faults += len(texts) if is_held else sum(text in stored for text in unseen)
    return faults


NEVER_OVERRIDDEN = "no_held_or_unseen_text"

CHECKS: dict[str, tuple[str, Callable[[Build, Snapshot], int]]] = {
    "chunks_quote_their_spans": (
        "Each chunk's text is its span's text at its offsets.",
        partial(
            _rows,
            "SELECT 1 FROM chunks c JOIN spans s USING (span_id) WHERE c.char_end > length(s.text) "
            "OR c.text <> substring(s.text, c.char_start + 1, c.char_end - c.char_start)",
        ),
    ),
    "claims_quote_their_spans": (
        "Each claim's quote is its span's text at its offsets.",
        partial(
            _rows,
            "SELECT 1 FROM claims LEFT JOIN spans USING (span_id) "
            "WHERE quote IS DISTINCT FROM substring(text, char_start + 1, char_end - char_start)",
        ),
    ),
    "pages_are_accounted_for": (
        "No page is left out, and a document with an unread page is marked partial.",
        partial(
            _rows,
            "SELECT 1 FROM pages JOIN documents USING (document_id) GROUP BY document_id, status "
            "HAVING count(*) <> max(page) OR (bool_or(method = 'unread') AND status <> 'partial')",
        ),
    ),
    NEVER_OVERRIDDEN: (
        "No span comes from a held document, or holds text that a reader cannot see.",
        _withheld_text_present,
    ),
    "keyword_index_matches_chunks": ("The bm25s index has one row for each chunk.", _keyword_rows_off),
    "vector_index_matches_chunks": ("LanceDB has one vector for each embedded chunk.", _vector_rows_off),
}


def check_candidate(build: Build) -> dict[str, int]:
    """Run the checks, unless this very candidate has passed them, and store the verdict beside it."""
    snapshot = make_plan(build).snapshot
    if not snapshot.manifest_file.exists():
        raise PinciteError("There is no candidate to check. Materialise `candidate` first.")
    if failed_checks(snapshot):
        run_checks(build, snapshot)
    return _verdict(snapshot)


def run_checks(build: Build, snapshot: Snapshot) -> None:
    write_json(snapshot.verdict_file, {name: check(build, snapshot) for name, (_, check) in CHECKS.items()})


def failed_checks(snapshot: Snapshot) -> list[str]:
    """A check that has not run has not passed."""
    verdict = _verdict(snapshot)
    return [name for name in CHECKS if verdict.get(name) != 0]


def _verdict(snapshot: Snapshot) -> dict[str, int]:
    return dict(json.loads(snapshot.verdict_file.read_bytes())) if snapshot.verdict_file.exists() else {}
