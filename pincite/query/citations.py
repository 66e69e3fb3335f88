"""Questions to the citation graph."""

from collections import defaultdict

import duckdb

from pincite.query.read import Passage, read_passages, to_anchor
from pincite.query.sql import Row, fetch
from pincite.schemas.tables import PaperRow, ReferenceRow


class Citer(PaperRow):
    sentences: list[Passage]


class Entry(ReferenceRow):
    cited_citekey: str | None
    cited_retracted: bool | None
    mentions: list[str]  # the anchors of the sentences that cite it


class Related(PaperRow):
    shared_references: int


def cited_by(db: duckdb.DuckDBPyConnection, paper_id: str) -> list[Citer]:
    citers = fetch(
        db,
        "FROM papers WHERE paper_id IN (FROM citations SELECT citing_paper_id WHERE cited_paper_id = ?) "
        "ORDER BY year DESC, citekey",
        paper_id,
    )
    anchors = fetch(db, "SELECT anchor FROM mentions WHERE cited_paper_id = ? GROUP BY 1 ORDER BY min(rowid)", paper_id)
    sentences = defaultdict(list)
    for passage in read_passages(db, [to_anchor(row["anchor"]) for row in anchors]):
        sentences[passage["paper_id"]].append(passage)
    return [citer | {"sentences": sentences[citer["paper_id"]]} for citer in citers]


def references(db: duckdb.DuckDBPyConnection, paper_id: str) -> list[Entry]:
    return fetch(
        db,
        """SELECT b.*, citekey AS cited_citekey, retracted AS cited_retracted, coalesce(anchors, []) AS mentions
           FROM bibliography b LEFT JOIN papers ON papers.paper_id = b.cited_paper_id
           LEFT JOIN (SELECT reference_id, list(anchor ORDER BY rowid) AS anchors FROM mentions
                      WHERE citing_paper_id = $1 GROUP BY 1) USING (reference_id)
           WHERE b.paper_id = $1 ORDER BY ordinal""",
        paper_id,
    )


def related(db: duckdb.DuckDBPyConnection, paper_id: str, k: int) -> list[Related]:
    return fetch(
        db,
        """SELECT papers.*, shared_references FROM related_papers JOIN papers ON papers.paper_id = related_paper_id
           WHERE related_papers.paper_id = ? ORDER BY shared_references DESC, citekey LIMIT ?""",
        paper_id,
        min(k, 2**31),
    )


def missing_works(db: duckdb.DuckDBPyConnection, k: int) -> list[Row]:
    return fetch(db, "FROM missing_works ORDER BY cited_by DESC, work_id LIMIT ?", min(k, 2**31))
