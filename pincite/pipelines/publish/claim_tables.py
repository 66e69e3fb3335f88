"""Filling the tables of claims from the cached results."""

import duckdb

from pincite.pipelines.claims.stage import CLAIMS, SECTION_CLAIMS, ClaimJob, ClaimJobs
from pincite.pipelines.context import Build
from pincite.schemas.columns import arrow_table

_FOUND = """
CREATE OR REPLACE TEMP TABLE found AS
WITH listed AS (SELECT document_id, first_ordinal, extractor, unnest(claims) AS claim FROM cached JOIN jobs USING (key))
SELECT format('{}:{}-{}', span_id, claim.char_start, claim.char_end) AS claim_id, span_id, claim.char_start,
       claim.char_end, substring(text, claim.char_start + 1, claim.char_end - claim.char_start) AS quote, claim.kind,
       claim.score, extractor, claim.quantities
FROM listed JOIN spans ON spans.document_id = listed.document_id AND spans.ordinal = first_ordinal + claim.ordinal
WHERE NOT flagged ORDER BY spans.rowid, claim.char_start, claim.char_end
"""

_QUANTITIES = """
INSERT INTO quantities BY NAME
WITH listed AS (SELECT claim_id, span_id, unnest(quantities) AS q FROM found),
     scanned AS (SELECT document_id, list(page) AS pages FROM pages WHERE method LIKE '%ocr%' GROUP BY document_id)
SELECT claim_id, format('{}:{}-{}', span_id, q.char_start, q.char_end) AS anchor, q.value, q.upper, q.unit,
       substring(text, q.char_start + 1, q.char_end - q.char_start) AS text,
       coalesce(list_has_any(
           scanned.pages, [line.page FOR line IN lines IF line.char_start < q.char_end AND line.char_end > q.char_start]
       ), false) AS from_ocr
FROM listed JOIN spans USING (span_id) LEFT JOIN scanned USING (document_id)
ORDER BY spans.rowid, q.char_start, claim_id
"""

_REJECTS = """
INSERT INTO rejects BY NAME
SELECT document_id, extractor, unnest(cached.rejects, recursive := true) FROM cached JOIN jobs USING (key)
"""


def write_claims(db: duckdb.DuckDBPyConnection, build: Build, finished: ClaimJobs) -> None:
    for cache, jobs in ((build.cache(CLAIMS), finished.documents), (build.cache(SECTION_CLAIMS), finished.sections)):
        if jobs:
            db.register("jobs", arrow_table(ClaimJob, jobs))
            db.register("cached", cache.reader((job.key for job in jobs), "claims"))
            db.execute(_FOUND)
            db.execute("INSERT INTO claims BY NAME SELECT * EXCLUDE quantities FROM found")
            db.execute(_QUANTITIES)
    if finished.sections:
        db.register("cached", build.cache(SECTION_CLAIMS).reader((job.key for job in finished.sections), "rejects"))
        db.execute(_REJECTS)
