"""Answering one question: by quoting, in one pass of a model, or with an agent."""

from collections.abc import Mapping, Sequence
from typing import get_args

from pincite.errors import DocumentError, PinciteError
from pincite.models.budget import BudgetSpentError
from pincite.net.egress import is_this_machine
from pincite.query.answers.agent import investigate
from pincite.query.answers.answer import Answer, AskMode, Statement, answered, refusal
from pincite.query.answers.evidence import Evidence, gather_evidence
from pincite.query.answers.grounding import ground
from pincite.query.answers.named_papers import NamedPaperError, narrow_to_named
from pincite.query.answers.one_pass import answer_from
from pincite.query.answers.proposals import propose
from pincite.query.answers.run import Run
from pincite.query.corpus import Corpus, Years
from pincite.query.tools.scope import Scope


def ask(
    corpus: Corpus,
    question: str,
    mode: AskMode = "auto",
    *,
    paper: str | None = None,
    year: Years = None,
    tags: Sequence[str] = (),
    choices: Mapping[str, str] | None = None,
) -> Answer:
    if mode not in get_args(AskMode):
        raise PinciteError(f"The mode must be one of: {', '.join(get_args(AskMode))}.")
    if not (url := corpus.settings.ask.chat.url) and mode in ("one-pass", "agent"):
        raise PinciteError(f"The {mode} mode needs a language model. Set url and model under [ask.chat].")
    uses_model = bool(url) and mode != "quotes"
    scope = Scope(corpus).without_private() if uses_model and not is_this_machine(url) else Scope(corpus)
    scope = scope.within(corpus.papers_within(None, year, tags))
    try:
        scope, subject = narrow_to_named(scope, question, paper)
    except NamedPaperError as error:
        return error.answer

    evidence = gather_evidence(scope, subject)
    run = Run(scope, question, choices or {}) if uses_model else None
    answer = _by_model(run, evidence, mode) if run else _by_quoting(evidence)
    answer["searched"] = list(dict.fromkeys([subject, *(run.searched if run else [])]))
    if answer["outcome"] in ("not_found", "unsupported"):
        papers = sum(map(scope.allows, corpus.searcher.indexes.papers))
        queries = ", ".join(f"“{query}”" for query in answer["searched"])
        lacking = f" The nearest passage lacks: {', '.join(evidence.lacking)}." if evidence.lacking else ""
        answer["answer"] += f" Searched {papers:,} paper{'s' * (papers != 1)} for {queries}.{lacking}"
        answer["proposals"] = propose(scope, subject, run)
    return answer | {"tokens": run.chat.tokens, "run_id": run.id} if run else answer


def _by_quoting(evidence: Evidence) -> Answer:
    if not evidence.is_enough:
        return refusal("not_found", "The papers do not seem to say.")
    statements = [
        Statement(text=f"“{sentence['text']}”", label="corpus-grounded", citation=number, problem=None)
        for number, sentence in enumerate(evidence.sentences, 1)
    ]
    return answered(statements, evidence.sentences)


def _by_model(run: Run, evidence: Evidence, mode: AskMode) -> Answer:
    corpus, items = run.scope.corpus, run.scope.items(evidence.passages)
    used: AskMode = "one-pass"
    try:
        if mode == "one-pass" or (mode == "auto" and evidence.is_enough):
            answer = ground(corpus, answer_from(run, items), run.issued, run.seen)
            if mode == "one-pass" or answer["outcome"] == "answered":
                return answer | {"mode": used}
        used = "agent"
        answer = ground(corpus, investigate(run), run.issued, run.seen)
    except BudgetSpentError as error:
        answer = refusal("budget_spent", f"No answer: {error}.")
    except DocumentError as error:
        answer = refusal("model_failed", f"No answer: {error}. `--mode quotes` needs no model.")
    return answer | {"mode": used}
