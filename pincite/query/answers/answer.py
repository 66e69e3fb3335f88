"""What `ask` returns."""

from typing import Literal, TypedDict

from pincite.query.read import Passage

AskMode = Literal["auto", "quotes", "one-pass", "agent"]
AskOutcome = Literal[
    "answered", "not_found", "not_in_corpus", "ambiguous", "out_of_scope",
    "unsupported", "budget_spent", "model_failed",
]  # fmt: skip


class Citation(Passage):
    score: float


class Statement(TypedDict):
    text: str
    label: Literal["corpus-grounded", "model-knowledge"]
    citation: int | None  # its place in `citations`, from 1
    problem: str | None  # why the citation that a model gave was rejected


class Proposal(TypedDict):
    title: str
    year: int | None
    identifier: str | None
    why: str


class Answer(TypedDict):
    outcome: AskOutcome
    answer: str  # the statements with their marks, or the refusal
    citations: list[Citation]
    statements: list[Statement]
    flags: list[str]  # URLs, identifiers and papers that a model named and no tool had returned
    proposals: list[Proposal]
    searched: list[str]
    mode: AskMode
    choice: str | None  # for a multiple-choice question
    tokens: int
    run_id: str | None  # its rows in `calls`


def refusal(outcome: AskOutcome, message: str) -> Answer:
    return Answer(
        outcome=outcome,
        answer=message,
        citations=[],
        statements=[],
        flags=[],
        proposals=[],
        searched=[],
        mode="quotes",
        choice=None,
        tokens=0,
        run_id=None,
    )


def answered(statements: list[Statement], citations: list[Citation]) -> Answer:
    marked = (f"{statement['text']} [{statement['citation'] or 'model knowledge'}]" for statement in statements)
    return refusal("answered", " ".join(marked)) | {"statements": statements, "citations": citations}
