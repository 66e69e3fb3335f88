"""Building public data into a corpus of its own, with the user's settings and the very stages of a build."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from pincite.digest import digest
from pincite.files import committing
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.results import Suite, evaluate
from pincite.pipelines.progress import console
from pincite.pipelines.steps import STEPS
from pincite.schemas.evaluations import Evaluation
from pincite.schemas.settings import EvaluationSettings, Source
from pincite.sources.inventory import forget
from pincite.text.clean import printable
from pincite.warehouse import snapshots
from pincite.warehouse.folder import CorpusFolder


def evaluate_on_files(build: Build, suites: Sequence[Suite], files: Sequence[Path], *, embed: bool) -> list[Evaluation]:
    """The corpus is named after the first suite."""
    folder = _folder(build, suites[0])
    forget(folder, lambda entry: entry.origin != entry.source)  # a smaller slice of records is no accident
    sources = [Source(path=str(path)) for path in files]
    network = build.settings.network
    if network.egress == "scholarly":  # the answers must not come from a service
        network = network.model_copy(update={"egress": "named"})
    changes = {"sources": sources, "exclude": [], "evaluation": EvaluationSettings(), "network": network}
    scratch = Build(folder, build.settings.model_copy(update=changes))
    console.print(printable(f"Building the corpus for {suites[0].name}"))
    for name, step in STEPS.items():
        if embed or name != "embeddings":
            step(scratch)
    snapshot = snapshots.current(folder)
    assert snapshot, "the last step publishes or raises"
    return [evaluate(scratch, snapshot, suite, build.folder.evaluations) for suite in suites]


def evaluate_on_records(
    build: Build, suites: Sequence[Suite], records: Iterable[dict[str, str]], *, embed: bool
) -> list[Evaluation]:
    path = _folder(build, suites[0]).root / "records.jsonl"
    with committing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return evaluate_on_files(build, suites, [path], embed=embed)


def _folder(build: Build, suite: Suite) -> CorpusFolder:
    folder = CorpusFolder(build.folder.evaluations / "corpora" / digest(suite.name)[:12])
    folder.create()
    return folder
