"""The asset graph. Each asset calls one stage and reports its counts."""

from collections.abc import Callable, Iterator

import dagster as dg

from pincite.assets.evaluation import evaluation_asset
from pincite.pipelines.citations.stage import read_references, resolve_references
from pincite.pipelines.claims.stage import find_claims
from pincite.pipelines.context import Build, Tally
from pincite.pipelines.index.chunks import chunk_documents
from pincite.pipelines.index.embeddings import embed_documents
from pincite.pipelines.index.indexes import index_keywords, index_vectors
from pincite.pipelines.intake import list_sources, store_blobs
from pincite.pipelines.online.downloads import download_papers
from pincite.pipelines.online.lookups import look_up_papers
from pincite.pipelines.parse.extras import read_pixels
from pincite.pipelines.parse.stage import parse_documents
from pincite.pipelines.plan import make_plan
from pincite.pipelines.progress import console
from pincite.pipelines.publish.candidate import assemble_candidate
from pincite.pipelines.publish.checks import CHECKS, check_candidate
from pincite.pipelines.publish.gate import evaluate_candidate, quality_objection
from pincite.pipelines.publish.release import publish as publish_candidate
from pincite.pipelines.screen.stage import screen_documents
from pincite.schemas.downloads import Changes
from pincite.warehouse.ledgers import load_ledger

_CHANGES_TO_LIST = 100


def _asset(
    name: str, stage: Callable[[Build], Tally], after: list[dg.AssetsDefinition], description: str
) -> dg.AssetsDefinition:
    @dg.asset(name=name, deps=after, description=description, group_name="corpus")
    def materialise(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
        return dg.MaterializeResult(metadata=_reported(name, stage(build)))

    return materialise


def _reported(name: str, tally: Tally) -> dict[str, int]:
    console.print(f"{name:<14}{tally.new:>7,} new {tally.reused:>7,} reused {tally.failed:>5,} failed")
    return tally._asdict()


sources = _asset("sources", list_sources, [], "The files and papers that pincite.toml names.")
downloads = _asset("downloads", download_papers, [sources], "Standing queries run, and open copies fetched.")
blobs = _asset("blobs", store_blobs, [downloads], "A copy of each document, named by its SHA-256.")
parse = _asset("parse", parse_documents, [blobs], "Spans with their pages and line boxes, and metadata.")
ocr = _asset("ocr", read_pixels, [parse], "Scanned pages, garbled fonts and figures, read from their pixels.")
screen = _asset("screen", screen_documents, [ocr], "How much each text reads as addressed to a language model.")
lookups = _asset("lookups", look_up_papers, [screen], "Retractions and metadata, as far as egress allows.")
chunks = _asset("chunks", chunk_documents, [screen], "Passages that fit the encoder's window.")
references = _asset("references", read_references, [screen], "Reference lists taken apart, and in-text citations.")
citations = _asset(
    "citations", resolve_references, [references, lookups], "Each reference resolved against the corpus."
)
claims = _asset("claims", find_claims, [screen], "What the papers say, each claim at its exact characters.")
embeddings = _asset("embeddings", embed_documents, [chunks], "A vector for each chunk.")
# A snapshot is named after all that goes into it, so no part of it is written before these are done.
_CONTENT = [chunks, embeddings, claims, citations]
keyword_index = _asset("keyword_index", index_keywords, _CONTENT, "The bm25s index.")
vector_index = _asset("vector_index", index_vectors, _CONTENT, "The LanceDB table.")
candidate = _asset(
    "candidate", assemble_candidate, [keyword_index, vector_index], "The next snapshot: tables, indexes and manifest."
)
evaluation = evaluation_asset(
    "evaluation", evaluate_candidate, ["candidate"], "The candidate's coverage, and your questions put to it.", "corpus"
)


@dg.asset(deps=[evaluation], group_name="corpus")
def publish(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
    """The snapshot that searches and SQL read."""
    counts = _reported("publish", publish_candidate(build))
    changes = load_ledger(build.folder.changes_file, Changes).model_dump(exclude={"format"})
    listed = {change: names[:_CHANGES_TO_LIST] for change, names in changes.items()}
    return dg.MaterializeResult(
        metadata={**counts, **{change: len(names) for change, names in changes.items()}, "changes": listed}
    )


ASSETS = [
    sources,
    downloads,
    blobs,
    parse,
    ocr,
    screen,
    lookups,
    chunks,
    references,
    citations,
    claims,
    embeddings,
    keyword_index,
    vector_index,
    candidate,
    evaluation,
    publish,
]


# No check blocks: `publish` reads the verdict itself, and has removals to apply even when it refuses.
@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(name, asset=candidate, description=description) for name, (description, _) in CHECKS.items()
    ]
)
def candidate_checks(build: dg.ResourceParam[Build]) -> Iterator[dg.AssetCheckResult]:
    for name, faults in check_candidate(build).items():
        yield dg.AssetCheckResult(
            check_name=name, asset_key=candidate.key, passed=not faults, metadata={"faults": faults}
        )


@dg.asset_check(asset=evaluation)
def no_worse_on_your_questions(build: dg.ResourceParam[Build]) -> dg.AssetCheckResult:
    """The candidate is not worse than the published snapshot, beyond noise."""
    reason = quality_objection(build, make_plan(build).snapshot)
    return dg.AssetCheckResult(passed=not reason, metadata={"reason": reason})
