"""Writing a snapshot's DuckDB file from the cached results, a batch at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb

from pincite.pipelines.context import Build
from pincite.pipelines.index.chunks import CHUNK
from pincite.pipelines.parse.stage import PARSE
from pincite.pipelines.plan import Placement, Plan
from pincite.pipelines.publish.citation_tables import write_citations
from pincite.pipelines.publish.claim_tables import write_claims
from pincite.pipelines.screen.stage import SCREEN, screen_key
from pincite.schemas.columns import arrow_table, create_table
from pincite.schemas.records import Chunk
from pincite.schemas.tables import TABLES, TRIGGERS, VIEWS, FindingRow
from pincite.warehouse.snapshots import DATABASE_FILE

_MEMORY_LIMIT = "3GB"  # past it, DuckDB sorts and joins on disk

_PAGES = """
INSERT INTO pages BY NAME
FROM (SELECT document_id, unnest(cached.pages, recursive := true) FROM cached JOIN readings USING (key))
ORDER BY document_id, page
"""

_SCORES = """
CREATE TEMP TABLE scores AS
WITH first_look AS (
    SELECT document_id, generate_subscripts(scores, 1) - 1 AS ordinal, unnest(scores) AS score
    FROM cached JOIN readings ON cached.key = screen_key
)
SELECT document_id, ordinal, coalesce(judged.score, first_look.score) AS instruction_score,
       coalesce(flagged, false) AS flagged
FROM first_look LEFT JOIN judged USING (document_id, ordinal)
"""

# A span's id is its paper's id and a hash of its text; repeats within the paper are numbered.
_SPANS = """
INSERT INTO spans BY NAME
WITH listed AS (
    SELECT paper_id, document_id, rank, generate_subscripts(spans, 1) - 1 AS ordinal, unnest(spans) AS span
    FROM cached JOIN readings USING (key)
), numbered AS (
    SELECT *, paper_id || '.' || left(md5(span.text), 8) AS stem,
           row_number() OVER (PARTITION BY stem ORDER BY rank, ordinal) AS repeat
    FROM listed
)
SELECT if(repeat = 1, stem, stem || '.' || repeat) AS span_id, document_id, ordinal, span.lines[1].page AS page,
       span.kind, span.section, span.text, instruction_score, flagged, span.lines
FROM numbered JOIN scores USING (document_id, ordinal) ORDER BY rank, ordinal
"""

_CHUNKS = """
INSERT INTO chunks BY NAME
WITH listed AS (
    SELECT paper_id, document_id, embedded, first_chunk + generate_subscripts(cached.chunks, 1) - 1 AS chunk_id,
           unnest(cached.chunks) AS chunk
    FROM cached JOIN placements ON key = chunk_key
)
SELECT chunk_id, paper_id, span_id, chunk.char_start, chunk.char_end, chunk.context, chunk.text, embedded,
       [line.page FOR line IN lines IF line.char_end > chunk.char_start][1] AS page
FROM listed JOIN spans ON spans.document_id = listed.document_id AND spans.ordinal = chunk.ordinal
ORDER BY chunk_id
"""


_CHUNK_FIELDS = [f"chunks.{name}" for name in Chunk.__annotations__ if name != "tokens"]


class _Reading(NamedTuple):
    document_id: str
    paper_id: str
    rank: int
    key: str
    screen_key: str


class _Judged(NamedTuple):
    document_id: str
    ordinal: int | None
    score: float
    flagged: bool


def write_database(build: Build, plan: Plan, folder: Path) -> None:
    catalog = plan.catalog
    findings = [(document_id, finding) for document_id, found in catalog.findings.items() for finding in found]
    readings = [
        _Reading(document_id, str(catalog.documents[document_id]["paper_id"]), rank, key, screen_key(build, key))
        for rank, document_id in enumerate(catalog.published)
        for key in [catalog.readings[document_id]]
    ]
    judged = [
        _Judged(document_id, mark["index"], score, action == "flagged")
        for document_id, (mark, score, action, _) in findings
        if mark["technique"] == "visible"
    ]
    with new_database(folder) as db:
        insert_rows(db, "papers", [paper.row for paper in catalog.papers])
        insert_rows(db, "documents", list(catalog.documents.values()))
        insert_rows(
            db,
            "findings",
            [
                FindingRow(
                    document_id=document_id, page=mark["page"], technique=mark["technique"], score=score, action=action
                )
                for document_id, (mark, score, action, _) in findings
                if action
            ],
        )
        for name, row_type, rows in (
            ("readings", _Reading, readings),
            ("judged", _Judged, judged),
            ("placements", Placement, plan.placements),
        ):
            db.register(name, arrow_table(row_type, rows))
        parsed = [reading.key for reading in readings]
        for statement, cached in (
            (_PAGES, build.cache(PARSE).reader(parsed, "pages")),
            (_SCORES, build.cache(SCREEN).reader((reading.screen_key for reading in readings), "scores")),
            (_SPANS, build.cache(PARSE).reader(parsed, "spans")),
            (
                _CHUNKS,
                build.cache(CHUNK).reader((placement.chunk_key for placement in plan.placements), *_CHUNK_FIELDS),
            ),
        ):
            db.register("cached", cached)
            db.execute(statement)
        write_claims(db, build, plan.claims)
        write_citations(db, build)


def new_database(folder: Path) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(folder / DATABASE_FILE, config={"memory_limit": _MEMORY_LIMIT})
    for name, row_type in TABLES.items():
        db.execute(create_table(name, row_type))
    for trigger in TRIGGERS:
        db.execute(trigger)
    for name, (_, query) in VIEWS.items():
        db.execute(f"CREATE VIEW {name} AS {query}")
    return db


def insert_rows(db: duckdb.DuckDBPyConnection, table: str, rows: Sequence[Mapping[str, object]]) -> None:
    db.from_arrow(arrow_table(TABLES[table], rows)).insert_into(table)
