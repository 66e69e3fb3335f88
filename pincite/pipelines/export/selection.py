"""Which documents an export holds, and what it says of where they came from."""

import re
from collections import defaultdict
from pathlib import PurePath

from pincite.errors import PinciteError
from pincite.net.egress import is_private
from pincite.query.corpus import Corpus
from pincite.schemas.settings import ExportSettings
from pincite.schemas.tables import DocumentRow, PaperRow

_OPEN_LICENCE = re.compile(r"(?i)^cc[ _-]?(?:by|0)|creativecommons\.org|public[ _-]?(?:domain|use)")
_MOST_LISTED = 50


def chosen_documents(corpus: Corpus, settings: ExportSettings) -> list[DocumentRow]:
    """Held and failed documents belong to no paper, so not even their names go."""
    documents: dict[str, list[DocumentRow]] = defaultdict(list)
    for row in corpus.sql("FROM documents WHERE paper_id IS NOT NULL ORDER BY role, document_id"):
        documents[row["paper_id"]].append(row)  # type: ignore[arg-type]
    papers = corpus.papers(year=(settings.first_year, settings.last_year), tags=settings.tags)
    if settings.open_only:
        papers = [paper for paper in papers if _is_open(documents[paper["paper_id"]][0])]
    drafts = {paper["paper_id"]: paper for paper in papers if _may_be_a_draft(paper, documents[paper["paper_id"]])}
    if drafts and not settings.unpublished:
        lines = [f"  {paper['citekey']}: {documents[name][0]['origin']}" for name, paper in drafts.items()]
        raise PinciteError(
            "\n".join(
                [
                    "These papers have no public identifier or are tagged private, and may be drafts:",
                    *lines[:_MOST_LISTED],
                    *([f"  and {len(lines) - _MOST_LISTED:,} more"] if len(lines) > _MOST_LISTED else []),
                    "Nothing was written. Pass --unpublished include or --unpublished exclude.",
                ]
            )
        )
    kept = [
        _without_paths(document)
        for paper in papers
        if settings.unpublished == "include" or paper["paper_id"] not in drafts
        for document in documents[paper["paper_id"]]
        if _is_open(document) or not settings.open_only
    ]
    if not kept:
        raise PinciteError("No paper passes the filters, so nothing was written. Loosen them.")
    return kept


def _is_open(document: DocumentRow) -> bool:
    return bool(_OPEN_LICENCE.search(document["licence"] or ""))


def _may_be_a_draft(paper: PaperRow, documents: list[DocumentRow]) -> bool:
    is_named = paper["doi"] or paper["arxiv_id"] or paper["pmid"] or any(row["retrieved"] for row in documents)
    return is_private(paper["tags"]) or not is_named


def _without_paths(document: DocumentRow) -> DocumentRow:
    origin, reason = document["origin"], document["reason"]
    if PurePath(origin).is_absolute():
        origin = PurePath(origin).name
    if document["status"] == "missing":
        reason = "its file could not be had"
    elif reason and re.search(r"[/\\]", reason):
        reason = re.split(r" \(|: ", reason)[0]
    return document | {"origin": origin, "copies": [], "reason": reason}
