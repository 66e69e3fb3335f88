"""The stages of a build, in order. Each is an asset of the same name, and `checks` is the candidate's checks."""

from collections.abc import Callable

from pincite.pipelines.citations.stage import read_references, resolve_references
from pincite.pipelines.claims.stage import find_claims
from pincite.pipelines.context import Build
from pincite.pipelines.index.chunks import chunk_documents
from pincite.pipelines.index.embeddings import embed_documents
from pincite.pipelines.index.indexes import index_keywords, index_vectors
from pincite.pipelines.intake import list_sources, store_blobs
from pincite.pipelines.online.downloads import download_papers
from pincite.pipelines.online.lookups import look_up_papers
from pincite.pipelines.parse.extras import read_pixels
from pincite.pipelines.parse.stage import parse_documents
from pincite.pipelines.publish.candidate import assemble_candidate
from pincite.pipelines.publish.checks import check_candidate
from pincite.pipelines.publish.gate import evaluate_candidate
from pincite.pipelines.publish.release import publish
from pincite.pipelines.screen.stage import screen_documents

STEPS: dict[str, Callable[[Build], object]] = {
    "sources": list_sources,
    "downloads": download_papers,
    "blobs": store_blobs,
    "parse": parse_documents,
    "ocr": read_pixels,
    "screen": screen_documents,
    "lookups": look_up_papers,
    "chunks": chunk_documents,
    "references": read_references,
    "citations": resolve_references,
    "claims": find_claims,
    "embeddings": embed_documents,
    "keyword_index": index_keywords,
    "vector_index": index_vectors,
    "candidate": assemble_candidate,
    "checks": check_candidate,
    "evaluation": evaluate_candidate,
    "publish": publish,
}
