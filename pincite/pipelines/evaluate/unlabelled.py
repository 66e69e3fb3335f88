"""The suites that measure any corpus without labels."""

import random

from pincite.errors import PinciteError
from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.retrieval import Question, score_questions
from pincite.pipelines.evaluate.statistics import share
from pincite.query.corpus import Corpus

_KNOWN_ITEMS = 50
_QUERY_WORDS = 8
_ANCHORS_AT_ONCE = 500

# For each metric, the rows to count and what should be true of each.
_COVERAGE = {
    "documents fully indexed": ("documents", "status = 'indexed'"),
    "pages read": ("pages", "method <> 'unread'"),
    "passages embedded": ("chunks", "embedded"),
    "claims that quote their span": (
        "claims JOIN spans USING (span_id)",
        "quote = substring(text, char_start + 1, char_end - char_start)",
    ),
    "passages that quote their span": (
        "chunks c JOIN spans s USING (span_id)",
        "c.text = substring(s.text, char_start + 1, char_end - char_start)",
    ),
}


def _coverage(corpus: Corpus) -> Measured:
    figures = []
    for metric, (rows, condition) in _COVERAGE.items():
        (found,) = corpus.sql(f"SELECT count(*) FILTER ({condition}) AS good, count(*) AS n FROM {rows}")
        figures += [share("corpus", metric, found["good"], found["n"])] if found["n"] else []
    return Measured(figures)


def _anchors(corpus: Corpus) -> Measured:
    total, resolved = corpus.status()["counts"]["chunks"], 0
    for first in range(0, total, _ANCHORS_AT_ONCE):
        chunks = corpus.sql(
            "SELECT format('{}:{}-{}', span_id, char_start, char_end) AS anchor, text FROM chunks "
            f"WHERE chunk_id >= {first} AND chunk_id < {first + _ANCHORS_AT_ONCE}"
        )
        try:
            passages = corpus.passages([chunk["anchor"] for chunk in chunks])
            resolved += sum(passage["text"] == chunk["text"] for passage, chunk in zip(passages, chunks, strict=True))
        except PinciteError:
            resolved += sum(resolves(corpus, **chunk) for chunk in chunks)
    return Measured([share("corpus", "anchors that resolve", resolved, total)] if total else [])


def resolves(corpus: Corpus, anchor: str, text: str) -> bool:
    try:
        return corpus.passage(anchor)["text"] == text
    except PinciteError:
        return False


def _known_items(corpus: Corpus) -> Measured:
    # Chosen by a hash of the span's id, so that the sample changes little as the corpus grows.
    chunks = corpus.sql(
        f"""SELECT span_id, c.text FROM chunks c JOIN spans USING (span_id)
            WHERE kind IN ('abstract', 'paragraph') AND char_start = 0 AND length(c.text) > 100
            ORDER BY md5(span_id) LIMIT {_KNOWN_ITEMS}"""
    )
    questions = []
    for chunk in chunks:
        words = chunk["text"].split()
        start = random.Random(chunk["span_id"]).randrange(max(1, len(words) - _QUERY_WORDS))
        questions.append(
            Question(chunk["span_id"], " ".join(words[start : start + _QUERY_WORDS]), {chunk["span_id"]: 1})
        )
    return score_questions(corpus, questions, lambda _, hit: hit["anchor"].partition(":")[0], ("RR@10", "Success@5"))


COVERAGE = Suite("coverage", "How much of what you added can be searched.", _coverage)
ANCHORS = Suite("anchors", "Every passage's anchor, resolved as `pincite show` does it.", _anchors)
KNOWN_ITEMS = Suite(
    "known-item",
    f"A diagnostic of the indexes, and no measure of how well questions are answered: {_QUERY_WORDS} words in a row "
    "from a paragraph should find that paragraph.",
    _known_items,
)
