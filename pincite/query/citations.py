"""Questions to the citation graph."""

from collections import defaultdict
from typing import TypedDict

import duckdb

from pincite.query.read import Passage, read_passages, to_anchor
from pincite.query.sql import Row, fetch
from pincite.schemas.tables import PaperRow, ReferenceRow

_NEIGHBOURS = 8  # on each side


class Citer(PaperRow):
    sentences: list[Passage]


class Entry(ReferenceRow):
    cited_citekey: str | None
    cited_retracted: bool | None
    mentions: list[str]  # the anchors of the sentences that cite it


class Related(PaperRow):
    shared_references: int


class Neighbour(TypedDict):
    citekey: str | None  # None for a work outside the corpus
    title: str | None
    year: int | None
    retracted: bool | None
    citers: int  # in the corpus
    anchor: str | None  # of its entry in the paper's references


class Side(TypedDict):
    total: int
    works: list[Neighbour]


class Neighbourhood(TypedDict):
    cites: Side
    cited_by: Side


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


def neighbourhood(db: duckdb.DuckDBPyConnection, paper_id: str) -> Neighbourhood:
    citers = "(SELECT count(*) FROM citations WHERE cited_paper_id = papers.paper_id)"
    held = f"SELECT citekey, title, year, retracted, {citers} AS citers, NULL AS anchor FROM papers WHERE paper_id IN"
    order = "ORDER BY citekey IS NULL, citers DESC, year DESC, title"
    citing = fetch(db, f"{held} (FROM citations SELECT citing_paper_id WHERE cited_paper_id = $1) {order}", paper_id)
    cited = fetch(
        db,
        f"""FROM ({held} (FROM citations SELECT cited_paper_id WHERE citing_paper_id = $1)
                  UNION ALL
                  SELECT NULL, coalesce(min(own.title), min(own.raw)), min(own.year), NULL,
                         count(DISTINCT other.paper_id), min(own.reference_id)
                  FROM bibliography own JOIN bibliography other USING (work_id)
                  WHERE own.paper_id = $1 AND own.cited_paper_id IS NULL GROUP BY work_id) {order}""",
        paper_id,
    )
    cites, cited_by = (Side(total=len(works), works=works[:_NEIGHBOURS]) for works in (cited, citing))
    return Neighbourhood(cites=cites, cited_by=cited_by)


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
