"""Any retrieval set in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

import re
import zipfile
from collections import defaultdict
from pathlib import Path

from pincite.errors import DocumentError, PinciteError
from pincite.files import committing
from pincite.pipelines.context import Build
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


def evaluate_beir(build: Build, name: str) -> Evaluation:
    settings = build.settings.evaluation
    folder = _locate(build, name)
    qrels = _read_qrels(folder / "qrels" / f"{settings.split}.tsv")
    questions = [
        Question(query.id, query.text, qrels[query.id])
        for _, query in read_all(folder / "queries.jsonl", QueryRecord)
        if query.id in qrels and query.text.strip()
    ][: settings.limit]
    if not questions:
        raise PinciteError(f"No query of {folder} has a label in qrels/{settings.split}.tsv. Check their ids.")
    suite = Suite(
        f"beir/{folder.name}/{settings.split}",
        "A public retrieval set. Each paper counts once, at its first hit.",
        lambda corpus: score_questions(corpus, questions, lambda _, hit: hit["citekey"], ("nDCG@10", "R@10"), _HITS),
        questions,
    )
    return evaluate_on_files(build, suite, [folder / "corpus.jsonl"], embed=True)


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
