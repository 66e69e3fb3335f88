"""The same questions with and without their source papers: `ask` should answer the first and decline the second."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pincite.files import SCRATCH_PREFIX
from pincite.pipelines.evaluate.results import Measured
from pincite.pipelines.evaluate.retrieval import Question
from pincite.pipelines.evaluate.statistics import mean
from pincite.pipelines.evaluate.unlabelled import resolves
from pincite.pipelines.progress import Meter
from pincite.pipelines.publish.subset import write_subset
from pincite.query.corpus import Corpus
from pincite.query.sql import fetch
from pincite.warehouse.snapshots import Snapshot

ABOUT_DECLINING = "With no language model: is each question answered, and declined once its sources leave every index?"

_REMOVED_AT_ONCE = 0.1  # of the papers; with more gone, declining would be too easy


def measure_declining(questions: Sequence[Question], corpus: Corpus) -> Measured:
    """Each question's `expected` names its source papers."""
    sources = {question.id: source_ids(corpus, question) for question in questions}
    with Meter("Asking", 2 * len(questions)) as meter:
        present, removed = {}, {}
        for question in questions:
            present[question.id] = corpus.ask(question.text, "quotes")
            meter.advance(1)
        for batch in _batches(questions, sources, corpus.status()["counts"]["papers"]):
            with without_papers(corpus, {paper for question in batch for paper in sources[question.id]}) as rest:
                for question in batch:
                    removed[question.id] = rest.ask(question.text, "quotes")
                    meter.advance(1)
    outcomes = {
        ("source present", "answered"): [answer["outcome"] == "answered" for answer in present.values()],
        ("source present", "answered, citing a source"): [
            any(citation["paper_id"] in sources[name] for citation in answer["citations"])
            for name, answer in present.items()
        ],
        ("source removed", "declined"): [answer["outcome"] != "answered" for answer in removed.values()],
        ("both", "citations that resolve"): [
            resolves(corpus, citation["anchor"], citation["text"])
            for answer in (*present.values(), *removed.values())
            for citation in answer["citations"]
        ],
    }
    return Measured([mean(*names, values) for names, values in outcomes.items() if values])


def source_ids(corpus: Corpus, question: Question) -> set[str]:
    names = [name for name, grade in question.expected.items() if grade > 0]
    query = "SELECT paper_id FROM papers WHERE list_has_any([citekey, paper_id], ?::TEXT[])"
    return {row["paper_id"] for row in fetch(corpus.db, query, names)}


@contextmanager
def without_papers(corpus: Corpus, papers: Collection[str]) -> Iterator[Corpus]:
    """A copy, not a filter, so that the words of those papers no longer count anywhere."""
    documents = [row for row in fetch(corpus.db, "FROM documents") if row["paper_id"] not in papers]
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=corpus.folder.state) as scratch:
        snapshot = Snapshot(Path(scratch) / "without")
        write_subset(corpus.snapshot, snapshot, documents)
        with Corpus(corpus.folder, corpus.settings, snapshot) as rest:
            yield rest


def _batches(questions: Sequence[Question], sources: dict[str, set[str]], papers: int) -> list[list[Question]]:
    batches: list[list[Question]] = []
    gone: set[str] = set()
    for question in sorted(questions, key=lambda question: sorted(sources[question.id])):
        if not batches or len(gone | sources[question.id]) > max(len(gone), papers * _REMOVED_AT_ONCE):
            batches.append([])
            gone = set()
        batches[-1].append(question)
        gone |= sources[question.id]
    return batches
