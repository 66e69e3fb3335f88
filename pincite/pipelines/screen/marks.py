"""Scoring everything that one document says, seen or unseen. This runs in a worker."""

from collections import defaultdict

from pincite.pipelines.screen.scorer import UNCERTAIN, instruction_score
from pincite.schemas.records import Mark, Parsed, Screened, Unseen
from pincite.text.fold import squeezed
from pincite.watchdog import progress_made

_FRAGMENT_WORDS = 8


def screen_document(parsed: Parsed) -> Screened:
    scores, marks = [], []
    for ordinal, span in enumerate(parsed["spans"]):
        progress_made()
        scores.append(instruction_score(span["text"]))
        if scores[-1] >= UNCERTAIN:
            page = span["lines"][0]["page"] if span["lines"] else None
            marks.append(
                Mark(technique="visible", index=ordinal, page=page, score=scores[-1], text=span["text"], repeats=False)
            )
    metadata = parsed["metadata"]
    marks += [
        Mark(technique="visible", index=None, page=None, score=score, text=text, repeats=False)
        for text in (metadata["title"], ". ".join(metadata["authors"] or []))
        if text and (score := instruction_score(text)) >= UNCERTAIN
    ]

    visible = squeezed(" ".join(span["text"] for span in parsed["spans"])) if parsed["unseen"] else ""
    unseen = [_unseen_mark(index, run, visible) for index, run in enumerate(parsed["unseen"])]
    _score_fragments_together(unseen)
    # Every file has properties. They are worth a finding only when they say something to a model.
    marks += [mark for mark in unseen if mark["technique"] != "metadata" or mark["score"] >= UNCERTAIN]
    return Screened(scores=scores, marks=marks)


def _unseen_mark(index: int, run: Unseen, visible: str) -> Mark:
    progress_made()
    # A hidden copy of what the page shows anyway, such as an older draft of it, tells a model nothing new.
    repeats = squeezed(run["text"]) in visible
    is_fragment = len(run["text"].split()) < _FRAGMENT_WORDS
    score = 0 if repeats and (not is_fragment or run["technique"] == "metadata") else instruction_score(run["text"])
    return Mark(
        technique=run["technique"], index=index, page=run["page"], score=score, text=run["text"], repeats=repeats
    )


def _score_fragments_together(marks: list[Mark]) -> None:
    """A sentence can be scattered over a page a word or two at a time."""
    by_page = defaultdict(list)
    for mark in marks:
        if len(mark["text"].split()) < _FRAGMENT_WORDS and mark["technique"] != "metadata":
            by_page[mark["page"]].append(mark)
    for fragments in by_page.values():
        together = max(instruction_score(joiner.join(mark["text"] for mark in fragments)) for joiner in (" ", ""))
        if together >= UNCERTAIN and together > max(mark["score"] for mark in fragments) + 0.1:
            for mark in fragments:
                mark["score"] = together
