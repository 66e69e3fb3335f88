"""Multiple-choice questions put to a language model: unaided, in one pass, and as an agent."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from pincite.errors import DocumentError
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.statistics import difference, mean
from pincite.pipelines.progress import Meter
from pincite.query.answers.asking import ask
from pincite.query.answers.one_pass import answer_unaided
from pincite.query.answers.run import Run
from pincite.query.corpus import Corpus
from pincite.query.tools.scope import Scope
from pincite.schemas.evaluations import Scores

Arm = Literal["bare model", "one-pass", "agent"]

_ARMS: tuple[Arm, ...] = ("bare model", "one-pass", "agent")


class MultipleChoice(NamedTuple):
    id: str
    text: str
    choices: dict[str, str]  # by letter
    right: str
    paper: str | None = None  # to search within


def choices_suite(build: Build, name: str, questions: Sequence[MultipleChoice]) -> Suite | None:
    """None unless it was asked for, since it may cost money."""
    asking = build.settings.ask
    if not (questions and asking.chat.url and build.settings.evaluation.answers):
        return None
    about = f"Multiple-choice questions put to {asking.chat.model}. A refusal or a failure counts as wrong."
    return Suite(f"{name}/choices", about, partial(_measure, questions), (questions, asking.model_dump_json()))


def _measure(questions: Sequence[MultipleChoice], corpus: Corpus) -> Measured:
    scores: Scores = {arm: {} for arm in _ARMS}
    with Meter("Asking the model", len(questions)) as meter:
        for question in questions:
            for arm in _ARMS:
                choice, has_failed, tokens = _put(corpus, question, arm)
                choice = (choice or "").strip(" ).").upper()
                for metric, value in {
                    "accuracy": choice == question.right,
                    "refusals": not has_failed and choice not in question.choices,
                    "failures": has_failed,
                    "tokens for a question": tokens,
                }.items():
                    scores[arm].setdefault(metric, {})[question.id] = float(value)
            meter.advance(1)
    figures = [mean(arm, metric, list(scores[arm][metric].values())) for metric in scores[_ARMS[0]] for arm in _ARMS]
    for before, after in pairwise(_ARMS):
        figures.append(difference(f"{after} - {before}", "accuracy", *(scores[a]["accuracy"] for a in (after, before))))
    return Measured(figures, scores=scores)


def _put(corpus: Corpus, question: MultipleChoice, arm: Arm) -> tuple[str | None, bool, int]:
    """The choice, whether the run failed, and its tokens."""
    if arm != "bare model":
        answer = ask(corpus, question.text, arm, paper=question.paper, choices=question.choices)
        return answer["choice"], answer["outcome"] in ("budget_spent", "model_failed"), answer["tokens"]
    # Of a question about one paper, the model can know something only if it is told which.
    about = f"About the paper “{corpus.paper(question.paper)['title']}”: " if question.paper else ""
    run = Run(Scope(corpus), about + question.text, question.choices)
    try:
        return answer_unaided(run).choice, False, run.chat.tokens
    except DocumentError:
        return None, True, run.chat.tokens
