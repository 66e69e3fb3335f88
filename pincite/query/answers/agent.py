"""A model that searches and reads in a loop, until it calls `final_answer` or is stopped."""

import json

from pydantic import ValidationError

from pincite.models.chat import CutShortError, Message, Reply, ToolCall
from pincite.query.answers.grounding import Final, final_schema
from pincite.query.answers.one_pass import HOW_TO_CHOOSE, HOW_TO_CITE, answer_from
from pincite.query.answers.run import Run, as_object
from pincite.query.tools.registry import MOST_CHARACTERS, TOOLS, input_schema
from pincite.query.tools.results import ToolError
from pincite.schemas.settings import describe
from pincite.text.fence import FENCE_NOTICE

_FINAL = "final_answer"
_REFUSED_TURNS = 2
_CALLS_IN_A_TURN = 4
_DROPPED = "[dropped to make room; its evidence ids still hold]"
_INSTRUCTIONS = (
    f"You answer questions from a library of research papers, using the tools. {FENCE_NOTICE} Search, then read or "
    f"grep to make sure. Name a paper by its citekey. End by calling {_FINAL}. {HOW_TO_CITE}"
)


def investigate(run: Run) -> Final:
    described = {name: (tool.arguments.__doc__, input_schema(tool.arguments)) for name, tool in TOOLS.items()}
    tools = [
        {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}
        for name, (description, schema) in (
            described | {_FINAL: ("Give the answer.", final_schema(run.choices))}
        ).items()
    ]
    opening = [
        {"role": "system", "content": _INSTRUCTIONS + HOW_TO_CHOOSE * bool(run.choices)},
        {"role": "user", "content": run.question},
    ]
    turns: list[list[Message]] = []
    refused = 0
    while refused < _REFUSED_TURNS and run.calls_left > 2:
        try:
            reply = run.complete(_fitted(run, opening, turns, tools), tools=tools)
        except CutShortError:
            break
        turn, was_allowed = _take_turn(run, reply, len(turns))
        if isinstance(turn, Final):
            return turn
        turns.append(turn)
        refused += not was_allowed
    # The search is over. The model has one more call, on the best of what it found.
    items = list(run.evidence.values())
    scores = run.scope.corpus.searcher.reranker.score(run.question, [item["text"] for item in items])
    best = [item for _, item in sorted(zip(scores, items, strict=True), key=lambda pair: -pair[0])]
    return answer_from(run, best) if best else Final(statements=[])


def _take_turn(run: Run, reply: Reply, number: int) -> tuple[list[Message] | Final, bool]:
    if not reply.tool_calls:
        refusal = run.refuse("none", reply.content or "", f"Call a tool, or {_FINAL}.")
        return [
            {"role": "assistant", "content": (reply.content or "")[:300]},
            {"role": "user", "content": refusal},
        ], False
    for call in reply.tool_calls[_CALLS_IN_A_TURN:]:
        run.refuse(call.function.name, call.function.arguments, "There are too many calls in one turn.")
    calls = {call.id or f"call{number}_{index}": call for index, call in enumerate(reply.tool_calls[:_CALLS_IN_A_TURN])}
    turn: list[Message] = [
        {"role": "assistant", "content": "", "tool_calls": [_echoed(*pair) for pair in calls.items()]}
    ]
    was_allowed = False
    for call_id, call in calls.items():
        name, written = call.function.name, call.function.arguments
        if name != _FINAL:
            # A character for each token of room leaves two thirds of the window for the rest.
            text, is_allowed = run.use_tool(name, written, min(MOST_CHARACTERS, run.chat.room // len(calls)))
            was_allowed |= is_allowed
        elif isinstance(final := _final(run, written), Final):
            return final, True
        else:
            text = final
        turn.append({"role": "tool", "tool_call_id": call_id, "content": text})
    return turn, was_allowed


def _final(run: Run, written: object) -> Final | str:
    try:
        final = Final.model_validate(as_object(written))
    except ToolError as error:
        return run.refuse(_FINAL, written, str(error))
    except ValidationError as error:
        return run.refuse(_FINAL, written, f"Fix the arguments: {describe(error)[:300]}.")
    run.log_tool(_FINAL, written, "ok", allowed=True)
    return final


def _echoed(call_id: str, call: ToolCall) -> Message:
    """Servers parse the arguments of earlier calls too, and would refuse broken ones."""
    try:
        arguments = json.dumps(as_object(call.function.arguments))
    except ToolError:
        arguments = "{}"
    return {"id": call_id, "type": "function", "function": {"name": call.function.name, "arguments": arguments}}


def _fitted(run: Run, opening: list[Message], turns: list[list[Message]], tools: list[Message]) -> list[Message]:
    """Some servers cut a long prompt in silence, so the oldest results go first, then the oldest turns."""

    def messages() -> list[Message]:
        return [*opening, *(message for turn in turns for message in turn)]

    for message in (message for turn in turns[:-1] for message in turn if message["role"] == "tool"):
        if not run.chat.fits(messages(), tools):
            message["content"] = _DROPPED
    while len(turns) > 1 and not run.chat.fits(messages(), tools):
        del turns[0]
    return messages()
