"""One question's run: the gate that every model and tool call passes, and the evidence that it has issued."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any

from pincite.models.budget import Budget, BudgetSpentError
from pincite.models.chat import Chat, Message, Reply
from pincite.query.tools.registry import check_call, run_tool
from pincite.query.tools.results import Item, Result, ToolError, render
from pincite.query.tools.scope import Scope
from pincite.schemas.calls import Call
from pincite.warehouse.traces import start_trace

MOST_CALLS = 30

_LOGGED_CHARACTERS = 2000


class Run:
    def __init__(self, scope: Scope, question: str, choices: Mapping[str, str]) -> None:
        settings = scope.corpus.settings
        self.scope, self.choices = scope, choices
        self.question = "\n".join([question, *(f"{letter}) {text}" for letter, text in choices.items())])
        self.id, self._log = start_trace(scope.corpus.folder, "ask")
        budget = Budget("ask", settings.ask.budget_tokens, settings.ask.budget_usd, settings.ask.budget_seconds)
        self.chat = Chat(settings.ask.chat, settings.network.egress, budget, self._log)
        self.calls_left = MOST_CALLS
        self.evidence: dict[str, Item] = {}  # by id
        self.seen = self.question  # and all that the model has been shown since
        self.searched: list[str] = []
        self._papers: set[str] = set()
        self._made: set[str] = set()

    @property
    def issued(self) -> dict[str, str]:
        return {name: item["anchor"] for name, item in self.evidence.items()}

    def complete(
        self, messages: Sequence[Message], schema: dict[str, Any] | None = None, tools: Sequence[Message] = ()
    ) -> Reply:
        if self.calls_left <= 0:
            self._log(Call(kind="model", name=self.chat.endpoint.model, allowed=False, outcome="no calls are left"))
            raise BudgetSpentError(f"the limit of {MOST_CALLS} calls was reached")
        self.calls_left -= 1
        return self.chat.complete(messages, schema, tools)

    def use_tool(self, name: str, written: object, room: int) -> tuple[str, bool]:
        """What the model is told, and whether the call was allowed. A refused one costs nothing."""
        started = time.monotonic()
        try:
            arguments = self._admitted(name, written)
        except ToolError as error:
            return self.refuse(name, written, str(error)), False
        self.calls_left -= 1
        result = run_tool(self.scope, name, arguments, room)
        self.log_tool(name, written, result["outcome"], allowed=True, seconds=time.monotonic() - started)
        self.searched += [str(arguments[key]) for key in ("query", "pattern") if arguments.get(key)]
        return self.show(result), True

    def refuse(self, name: str, written: object, reason: str) -> str:
        self.log_tool(name, written, reason, allowed=False)
        return f"Refused. {reason}"

    def log_tool(self, name: str, written: object, outcome: str, *, allowed: bool, seconds: float = 0) -> None:
        arguments = (written if isinstance(written, str) else json.dumps(written))[:_LOGGED_CHARACTERS]
        self._log(
            Call(
                kind="tool",
                name=name[:100],
                allowed=allowed,
                outcome=outcome,
                arguments=arguments,
                seconds=round(seconds, 3),
            )
        )

    def show(self, result: Result) -> str:
        """Whatever a model is shown, it may cite or name from then on."""
        text = render(result, self._issue)
        self._papers.update(item["paper"].lower() for item in result["items"])
        self.seen += f"\n{text}"
        return text

    def _issue(self, item: Item) -> str:
        known = (name for name, anchor in self.issued.items() if anchor == item["anchor"])
        self.evidence[name := next(known, f"E{len(self.evidence) + 1}")] = item
        return name

    def _admitted(self, name: str, written: object) -> dict[str, Any]:
        arguments = as_object(written)
        asked = check_call(name, arguments)
        paper = (getattr(asked, "paper", None) or "").lower()
        is_mentioned = paper in self.question.lower() or f"in the corpus as {paper}" in self.seen.lower()
        if not (paper in self._papers or is_mentioned):
            raise ToolError("invalid", "No result has named that paper. Use a citekey from one, or list_papers.")
        if (call := f"{name} {asked.model_dump_json().lower()}") in self._made:
            raise ToolError("invalid", "That call was made before. Make another, or give the final answer.")
        if self.calls_left <= 1 or self.chat.budget.seconds_left <= 0:  # the last is kept for the answer
            raise ToolError("invalid", "The budget is spent. Give the final answer.")
        self._made.add(call)
        return arguments


def as_object(written: object) -> dict[str, Any]:
    try:
        value = json.loads(written or "{}") if isinstance(written, str) else written
    except (RecursionError, ValueError):
        value = None
    if not isinstance(value, dict):
        raise ToolError("invalid", "The arguments are not a JSON object.")
    return value
