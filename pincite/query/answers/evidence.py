"""How strong the evidence for a question is, judged with no language model."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

from pincite.query.answers.answer import Citation
from pincite.query.answers.terms import Terms, terms_of
from pincite.query.claims import ClaimFilter, best_claims
from pincite.query.read import Passage, read_passages, to_anchor
from pincite.query.tools.scope import Scope
from pincite.text.sentences import sentence_ranges

PASSAGES = 5
GATE_FILE = Path(__file__).with_name("gate.json")  # written by training/train_gate.py

_SENTENCES_SCORED = 12
_SENTENCES_QUOTED = 3
_NEARLY_AS_GOOD = 2.0  # logits
_WIDEST_MARGIN = 6.0
_ASKS_FOR_A_SUMMARY = re.compile(
    r"(?:what (?:did|do|does) the papers?(?:'s authors)? (?:find|show|say|claim|conclude|report|propose)"
    r"|what (?:is|are) the papers? about|summari[sz]e(?: the papers?)?"
    r"|what (?:is|are|was|were) (?:the|its|their) (?:main |key )?(?:finding|result|contribution|conclusion|claim)s?"
    r"(?: (?:of|in) (?:the|this) papers?)?)\W*",
    re.IGNORECASE,
)


class Signals(TypedDict):
    """What the gate weighs, for the best passage."""

    passage: float  # the reranker's logits
    sentence: float
    margin: float  # over the best passage of another paper
    coverage: float  # of the question's terms, by their rarity
    specifics_lacking: float  # one for any name, and one for any number or qualifier
    names_unknown: float  # to the whole corpus


class Evidence(NamedTuple):
    is_enough: bool
    sentences: list[Citation]
    passages: list[Passage]
    lacking: list[str]  # words of the question that the best passage does not have
    signals: Signals | None = None


def gather_evidence(scope: Scope, question: str) -> Evidence:
    if _ASKS_FOR_A_SUMMARY.fullmatch(question.strip()):
        return _key_claims(scope)
    corpus = scope.corpus
    hits = corpus.searcher.rank(question, 2 * PASSAGES, "hybrid", scope.ids, rerank=True)
    found = [
        Citation(**passage, score=hit.logit)
        for hit, passage in zip(hits, read_passages(corpus.db, [hit.anchor for hit in hits]), strict=True)
        if hit.logit is not None and not passage["flagged"] and passage["kind"] != "transcription"
    ]
    # A title or a reference shares a question's words and answers nothing.
    telling = [passage for passage in found if passage["kind"] not in ("title", "heading", "reference")][:PASSAGES]
    if not telling:
        return Evidence(False, [], list(found[:PASSAGES]), [])

    terms = terms_of(question, corpus.searcher.indexes.rarity)
    sentences = _best_sentences(scope, question, terms, telling)
    best = max(telling, key=lambda passage: passage["score"] + 10 * terms.coverage(_in_context(passage)))
    others = [passage["score"] for passage in found if passage["paper_id"] != best["paper_id"]]
    lacking = terms.lacking(_in_context(best))
    names = [term for term in lacking if term.kind == "name"]
    signals = Signals(
        passage=best["score"],
        sentence=sentences[0]["score"],
        margin=min(max(best["score"] - max(others), 0), _WIDEST_MARGIN) if others else _WIDEST_MARGIN / 2,
        coverage=terms.coverage(_in_context(best)),
        specifics_lacking=bool(names) + any(term.kind == "detail" for term in lacking),
        names_unknown=any(not any(map(corpus.searcher.indexes.holders, term.tokens)) for term in names),
    )
    quoted = [one for one in sentences[:_SENTENCES_QUOTED] if one["score"] >= sentences[0]["score"] - _NEARLY_AS_GOOD]
    # A claim may be borne out under a synonym. A question about something that the paper never names is not answered.
    is_about_another = question.rstrip().endswith("?") and not all(
        corpus.searcher.indexes.by_keyword(term.word, 1, [best["paper_id"]]) for term in names
    )
    is_enough = strength(signals) >= 0 and not is_about_another
    return Evidence(is_enough, quoted, list(telling), [term.word for term in lacking[:5]], signals)


def strength(signals: Signals) -> float:
    """Zero is the threshold."""
    gate = _gate()
    return gate["bias"] + sum(gate[name] * value for name, value in signals.items() if isinstance(value, int | float))


@cache
def _gate() -> dict[str, float]:
    return dict(json.loads(GATE_FILE.read_bytes()))


def _in_context(passage: Passage) -> str:
    return f"{passage['title'] or ''}\n{passage['section'] or ''}\n{passage['text']}"


def _best_sentences(scope: Scope, question: str, terms: Terms, passages: list[Citation]) -> list[Citation]:
    """Those that share most with the question, in the reranker's order. A table is quoted whole."""
    candidates = []
    for passage in passages:
        anchor, text = to_anchor(passage["anchor"]), passage["text"]
        for start, end in [(0, len(text))] if passage["kind"] == "table" else sentence_ranges(text):
            promise = terms.coverage(text[start:end]) + passage["score"] / 20
            candidates.append((promise, anchor._replace(start=anchor.start + start, end=anchor.start + end)))
    anchors = [anchor for _, anchor in sorted(candidates, key=lambda pair: -pair[0])[:_SENTENCES_SCORED]]
    sentences = read_passages(scope.corpus.db, anchors)
    scores = scope.corpus.searcher.reranker.score(question, [sentence["text"] for sentence in sentences])
    scored = [Citation(**sentence, score=score) for sentence, score in zip(sentences, scores, strict=True)]
    return sorted(scored, key=lambda sentence: -sentence["score"])


def _key_claims(scope: Scope) -> Evidence:
    """For "what did the paper find", which has no words to search by."""
    claims = best_claims(scope.corpus.db, ClaimFilter(papers=scope.ids, kind=None, key_only=False), PASSAGES)
    passages = scope.corpus.passages([claim["anchor"] for claim in claims])
    cited = [Citation(**passage, score=claim["score"]) for passage, claim in zip(passages, claims, strict=True)]
    return Evidence(bool(cited), cited[:_SENTENCES_QUOTED], passages, [])
