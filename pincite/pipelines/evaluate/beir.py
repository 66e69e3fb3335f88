"""Any retrieval set in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

import re
import zipfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from pincite.errors import DocumentError, PinciteError
from pincite.files import committing
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.declining import ABOUT_DECLINING, measure_declining
from pincite.pipelines.evaluate.guards import GUARDS
from pincite.pipelines.evaluate.results import Suite
from pincite.pipelines.evaluate.retrieval import Question, score_questions
from pincite.pipelines.evaluate.scratch import evaluate_on_files
from pincite.schemas.evaluations import Evaluation
from pincite.schemas.inputs import QueryRecord
from pincite.sources.jsonl import read_all
from pincite.sources.spreadsheet import read_rows

ARCHIVES = "https://public.ukp.informatik.tu-darmstadt.de/thakur/BEIR/datasets"

_QRELS = {"query": ("query-id",), "paper": ("corpus-id",), "grade": ("score",)}
_LARGEST_ARCHIVE = 10**10
_HITS = 20  # so that ten different papers are among them


class _Query(QueryRecord):
    metadata: object = None


def evaluate_beir(build: Build, name: str) -> list[Evaluation]:
    settings = build.settings.evaluation
    folder = _locate(build, name)
    questions = read_questions(folder, settings.split)[: settings.limit]
    search = Suite(
        f"beir/{folder.name}/{settings.split}",
        "A public retrieval set. Each paper counts once, at its first hit.",
        lambda corpus: score_questions(corpus, questions, lambda _, hit: hit["citekey"], ("nDCG@10", "R@10"), _HITS),
        questions,
    )
    answerable = with_evidence(folder, questions)
    declining = Suite(f"{search.name}/declining", ABOUT_DECLINING, partial(measure_declining, answerable), answerable)
    suites = [search, declining, replace(GUARDS, name=f"{search.name}/guards")] if settings.answers else [search]
    return evaluate_on_files(build, suites, [folder / "corpus.jsonl"], embed=True)


def read_questions(folder: Path, split: str) -> list[Question]:
    qrels = _read_qrels(folder / "qrels" / f"{split}.tsv")
    questions = [
        Question(query.id, query.text, qrels[query.id])
        for _, query in read_all(folder / "queries.jsonl", QueryRecord)
        if query.id in qrels and query.text.strip()
    ]
    if not questions:
        raise PinciteError(f"No query of {folder} has a label in qrels/{split}.tsv. Check their ids.")
    return questions


def with_evidence(folder: Path, questions: list[Question]) -> list[Question]:
    """In SciFact, a cited paper bears on a claim only if the query's metadata names it. Other sets do not say."""
    metadata = {query.id: query.metadata for _, query in read_all(folder / "queries.jsonl", _Query)}
    named = {name: set(entry) for name, entry in metadata.items() if isinstance(entry, dict)}
    return [one for one in questions if named.get(one.id, set()) & one.expected.keys()] or questions


def _read_qrels(path: Path) -> dict[str, dict[str, int]]:
    qrels: dict[str, dict[str, int]] = defaultdict(dict)
    for line, row in read_rows(path, _QRELS, ["query"]):
        if isinstance(row, str) or row.keys() != _QRELS.keys() or not re.fullmatch(r"-?\d{1,9}", row["grade"]):
            raise PinciteError(f"{path}, line {line}: give a query-id, a corpus-id and a whole number as the score.")
        qrels[row["query"]][row["paper"]] = int(row["grade"])
    return qrels


def _locate(build: Build, name: str) -> Path:
    if (folder := build.folder.resolve(name)).is_dir():
        return folder
    if not re.fullmatch(r"[\w-]+", name):
        raise PinciteError(f"There is no folder {folder}. Give a BEIR folder, or a set's name such as scifact.")
    name = name.lower()
    unpacked = build.folder.evaluations / "downloads" / name
    if not unpacked.exists():
        try:
            with committing(unpacked) as scratch:
                scratch.mkdir()
                client = build.client("named")
                client.download(f"{ARCHIVES}/{name}.zip", scratch / "set.zip", max_bytes=_LARGEST_ARCHIVE, trusted=True)
                with zipfile.ZipFile(scratch / "set.zip") as archive:
                    archive.extractall(scratch)
                (scratch / "set.zip").unlink()
        except (DocumentError, zipfile.BadZipFile) as error:
            raise PinciteError(
                f"Could not download the BEIR set {name}: {error}. Check its name, or give the path of a copy."
            ) from None
    return unpacked / name
