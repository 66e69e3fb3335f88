"""Filling the tables of the citation graph from the cached and resolved references."""

import duckdb
import pyarrow.dataset

from pincite.pipelines.catalog import take_catalog
from pincite.pipelines.citations.stage import REFERENCES, ReferenceJob, finished_reference_jobs, resolved_file
from pincite.pipelines.context import Build
from pincite.schemas.columns import arrow_table

# An entry without an identifier borrows the one that others give the same title, unless they give several.
_BIBLIOGRAPHY = r"""
INSERT INTO bibliography BY NAME
WITH listed AS (
    SELECT paper_id, listing_document, generate_subscripts("references", 1) - 1 AS entry, unnest("references") AS item
    FROM cached JOIN jobs USING (key)
), named AS (
    SELECT *, if(regexp_matches(item.doi, '^10\.48550/|/\D*$'), NULL, item.doi) AS whole_doi
    FROM listed JOIN resolved USING (paper_id, entry)
), by_title AS (
    SELECT work_key, count(DISTINCT whole_doi) AS dois, min(whole_doi) AS title_doi, min(item.arxiv_id) AS title_arxiv
    FROM named GROUP BY work_key
)
SELECT span_id AS reference_id, paper_id, entry AS ordinal, item.label, text AS raw, item.authors, item.title,
       item.year, item.venue, item.doi, item.arxiv_id, cited_paper_id,
       'w' || left(md5(coalesce(
           cited_paper_id, whole_doi, if(dois = 1, title_doi, NULL), item.arxiv_id, title_arxiv, work_key, text
       )), 15) AS work_id
FROM named LEFT JOIN by_title USING (work_key)
JOIN spans ON spans.document_id = listing_document AND spans.ordinal = item.ordinal
ORDER BY paper_id, entry
"""

_CITATIONS = """
INSERT INTO citations
SELECT paper_id, cited_paper_id, min(matched_by) FROM resolved
WHERE cited_paper_id IS NOT NULL GROUP BY ALL ORDER BY ALL
"""

_FROM_SERVICES = """
INSERT INTO citations
SELECT *, 'service' FROM (
    SELECT unnest(?::TEXT[]), unnest(?::TEXT[]) EXCEPT SELECT citing_paper_id, cited_paper_id FROM citations
) ORDER BY ALL
"""

_MENTIONS = """
INSERT INTO mentions BY NAME
WITH listed AS (SELECT paper_id, citing_document, unnest(mentions) AS mention FROM cached JOIN jobs USING (key))
SELECT reference_id, listed.paper_id AS citing_paper_id, cited_paper_id, span_id, mention.char_start, mention.char_end,
       format('{}:{}-{}', span_id, mention.char_start, mention.char_end) AS anchor, mention.marker
FROM listed JOIN bibliography ON bibliography.paper_id = listed.paper_id AND bibliography.ordinal = mention.entry
JOIN spans ON spans.document_id = citing_document AND spans.ordinal = mention.ordinal
ORDER BY spans.rowid, mention.char_start, mention.entry
"""


def write_citations(db: duckdb.DuckDBPyConnection, build: Build) -> None:
    if jobs := finished_reference_jobs(build):
        _write_references(db, build, jobs)
    edges = take_catalog(build).service_edges
    db.execute(_FROM_SERVICES, [[citing for citing, _ in edges], [cited for _, cited in edges]])


def _write_references(db: duckdb.DuckDBPyConnection, build: Build, jobs: list[ReferenceJob]) -> None:
    db.register("jobs", arrow_table(ReferenceJob, jobs))
    db.register("resolved", pyarrow.dataset.dataset(resolved_file(build)))
    for statement, column in ((_BIBLIOGRAPHY, "references"), (_MENTIONS, "mentions")):
        db.register("cached", build.cache(REFERENCES).reader((job.key for job in jobs), column))
        db.execute(statement)
    db.execute(_CITATIONS)
