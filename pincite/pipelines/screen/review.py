"""The held documents that wait for a person. This is the only way to their unseen text."""

from typing import NamedTuple

from pincite.pipelines.catalog import take_catalog
from pincite.pipelines.context import Build
from pincite.pipelines.parse.stage import PARSE
from pincite.pipelines.screen.policy import is_dropped
from pincite.schemas.records import Unseen
from pincite.schemas.tables import DocumentRow
from pincite.warehouse.decisions import load_reviews
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.lock import build_lock


class Case(NamedTuple):
    document: DocumentRow
    unseen: list[Unseen]
    fingerprints: list[str]


def open_cases(folder: CorpusFolder) -> list[Case]:
    cases = []
    with build_lock(folder):
        build, reviews = Build(folder, folder.settings()), load_reviews(folder)
        catalog = take_catalog(build)
        for document_id, findings in catalog.findings.items():
            held = [finding for finding in findings if finding.action == "held"]
            if held and not is_dropped(held, reviews):
                ((_, parsed),) = build.cache(PARSE).results([catalog.readings[document_id]], "unseen")
                unseen = [parsed["unseen"][finding.mark["index"] or 0] for finding in held]
                cases.append(Case(catalog.documents[document_id], unseen, [finding.fingerprint for finding in held]))
    return cases
