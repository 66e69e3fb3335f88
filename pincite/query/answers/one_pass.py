"""One call to the model, over a few passages."""

from collections.abc import Sequence

from pydantic import ValidationError

from pincite.errors import DocumentError
from pincite.models.chat import Message, without_code_fence
from pincite.query.answers.evidence import PASSAGES
from pincite.query.answers.grounding import Final, final_schema
from pincite.query.answers.run import Run
from pincite.query.tools.registry import cut_to
from pincite.query.tools.results import Item, Result, render
from pincite.text.fence import FENCE_NOTICE

HOW_TO_CITE = (
    'Answer in a few short statements. For each give its "text", the id of the passage that shows it as "evidence" '
    '(such as E1), and the words that show it, copied exactly, as "quote". Leave those two empty for what you know '
    "from elsewhere. If the papers do not answer the question, give no statements."
)
_INSTRUCTIONS = (
    f"You answer questions from passages of research papers. {FENCE_NOTICE} {HOW_TO_CITE} Reply with JSON alone: "
    'an object whose "statements" is a list of such objects.'
)
_BARE = 'Answer from what you know, with JSON alone: an object whose "statements" is an empty list.'
HOW_TO_CHOOSE = ' Also give "choice": the letter of the right answer, or "unknown".'


def answer_from(run: Run, items: Sequence[Item]) -> Final:
    result = Result(outcome="ok", items=list(items[:PASSAGES]), advice=None)
    while result["items"] and not run.chat.fits(_messages(run, _INSTRUCTIONS, render(result))):
        *kept, last = result["items"]
        result["items"] = kept or [cut_to(last, len(last["text"]) // 2)] * (len(last["text"]) > 100)
    return _final(run, _messages(run, _INSTRUCTIONS, run.show(result)))


def answer_unaided(run: Run) -> Final:
    """The model without the corpus, to compare with."""
    return _final(run, _messages(run, _BARE, ""))


def _messages(run: Run, instructions: str, passages: str) -> list[Message]:
    return [
        {"role": "system", "content": instructions + HOW_TO_CHOOSE * bool(run.choices)},
        {"role": "user", "content": f"{passages}\n\nQuestion: {run.question}".strip()},
    ]


def _final(run: Run, messages: list[Message]) -> Final:
    content = without_code_fence(run.complete(messages, final_schema(run.choices, run.evidence)).content or "")
    try:
        return Final.model_validate_json(content)
    except ValidationError:
        run.refuse("final_answer", content, "It is not JSON of the right form.")
        raise DocumentError("the model's reply was not the JSON that was asked for; try another model") from None
