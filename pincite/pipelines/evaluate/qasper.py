"""QASPER: finding, within one paper, the paragraphs that answer a question about it."""

import gzip
import json
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pincite.errors import PinciteError
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.choices import MultipleChoice, choices_suite
from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.retrieval import Question, score_questions
from pincite.pipelines.evaluate.scratch import evaluate_on_records
from pincite.query.corpus import Corpus, Hit
from pincite.schemas.evaluations import Evaluation

_YES_OR_NO = {"A": "Yes", "B": "No"}


def evaluate_qasper(build: Build, name: str) -> list[Evaluation]:
    path = build.folder.resolve(name)
    records, questions, yes_or_no = [], [], []
    try:
        for key, paper in islice(_read(path).items(), build.settings.evaluation.limit):
            body = [paragraph for section in paper["full_text"] for paragraph in section["paragraphs"]]
            paragraphs = list(map(_squashed, [paper["abstract"], *body]))
            records.append({"_id": key, "title": paper["title"], "text": "\n\n".join(paragraphs)})
            for asked in paper["qas"]:
                evidence = {_squashed(text) for answer in asked["answers"] for text in answer["answer"]["evidence"]}
                # Evidence that is a figure, a table or a heading is no paragraph.
                if expected := dict.fromkeys(sorted(evidence.intersection(paragraphs) - {""}), 1):
                    questions.append(Question(asked["question_id"], asked["question"], expected, key))
                if (verdicts := {answer["answer"].get("yes_no") for answer in asked["answers"]}) in ({True}, {False}):
                    right = "A" if True in verdicts else "B"
                    yes_or_no.append(MultipleChoice(asked["question_id"], asked["question"], _YES_OR_NO, right, key))
    except (AttributeError, EOFError, LookupError, TypeError, ValueError, gzip.BadGzipFile):
        raise PinciteError(f"{path} is not a QASPER file: JSON of papers by id, with `full_text` and `qas`.") from None
    suite = Suite(
        f"qasper/{path.name.removesuffix('.gz').removesuffix('.json')}",
        "Questions put to one paper. A hit counts for the one paragraph that its anchor names.",
        partial(_measure, questions),
        questions,
    )
    choices = choices_suite(build, suite.name, yes_or_no)
    return evaluate_on_records(build, [suite, choices] if choices else [suite], records, embed=True)


def _read(path: Path) -> Any:
    content = path.read_bytes()
    return json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)


def _squashed(text: str) -> str:
    return " ".join(text.split())


def _measure(questions: list[Question], corpus: Corpus) -> Measured:
    paragraphs = {row["span_id"]: row["text"] for row in corpus.sql("SELECT span_id, text FROM spans")}

    def paragraph(question: Question, hit: Hit) -> str:
        return str(paragraphs[hit["anchor"].partition(":")[0]])

    return score_questions(corpus, questions, paragraph, ("Success@5", "R@5"), hits=5)
