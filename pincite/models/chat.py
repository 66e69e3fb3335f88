"""A model behind an OpenAI-compatible endpoint."""

import base64
import json
import math
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from pincite.errors import DocumentError, TransientError
from pincite.models.budget import Budget
from pincite.net.egress import is_this_machine, require
from pincite.net.endpoint import post_json
from pincite.schemas.calls import Call
from pincite.schemas.settings import ChatEndpoint, Egress, Endpoint

Message = dict[str, Any]

_ONE_OFF_TOKENS = 1500
_TEMPLATE_TOKENS = 300  # what a server may add round the messages
_MOST_BYTES_IN_A_TOKEN = 10  # on average, over a whole prompt


class CutShortError(DocumentError):
    """The prompt or the reply did not fit. Asking again would give the same."""


class _Function(BaseModel):
    name: str
    arguments: Any = ""


class ToolCall(BaseModel):
    id: str = ""
    function: _Function


class Reply(BaseModel):
    content: str | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    message: Reply
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(None, ge=0, lt=2**31)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def likely_tokens(text: str) -> int:
    """On the high side for scientific prose. Many tokenizers give each digit a token of its own."""
    return math.ceil(len(text.encode()) / 3.2 + sum(map(text.count, "0123456789")) * 0.7)


def without_code_fence(reply: str) -> str:
    return re.sub(r"^\s*```\w*|```\s*$", "", reply)


def ask(endpoint: Endpoint, egress: Egress, prompt: str, png: bytes | None = None) -> str:
    content: object = prompt
    if png:
        image = {"url": f"data:image/png;base64,{base64.b64encode(png).decode()}"}
        content = [{"type": "text", "text": prompt}, {"type": "image_url", "image_url": image}]
    body = {"messages": [{"role": "user", "content": content}], "max_tokens": _ONE_OFF_TOKENS}
    choice = _send(endpoint, egress, body, endpoint.seconds).choices[0]
    if choice.finish_reason == "length" or not (text := (choice.message.content or "").strip()):
        raise TransientError("the model's reply was empty or cut short")
    return text


@dataclass
class Chat:
    """Calls that are budgeted and logged. Threads may share it."""

    endpoint: ChatEndpoint
    egress: Egress
    budget: Budget
    log: Callable[[Call], None]
    tokens: int = 0  # as the server counted them

    @property
    def room(self) -> int:
        """How many `likely_tokens` a prompt may have."""
        return self.endpoint.context_tokens - self.endpoint.reply_tokens - _TEMPLATE_TOKENS // 3

    def fits(self, messages: Sequence[Message], tools: Sequence[Message] = ()) -> bool:
        return likely_tokens(json.dumps([messages, tools], ensure_ascii=False)) <= self.room

    def complete(
        self, messages: Sequence[Message], schema: dict[str, Any] | None = None, tools: Sequence[Message] = ()
    ) -> Reply:
        endpoint = self.endpoint
        body: dict[str, Any] = {"messages": messages, "max_tokens": endpoint.reply_tokens}
        if schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        if tools:
            body["tools"] = tools
        # No token is shorter than a byte, so the call cannot use more than this.
        most = len(json.dumps(body, ensure_ascii=False).encode()) + _TEMPLATE_TOKENS
        reserved = most + endpoint.reply_tokens, self._cost(most, endpoint.reply_tokens) or 0
        call = Call(kind="model", name=endpoint.model, allowed=False, outcome="ok")
        started = time.monotonic()
        try:
            require_consent(endpoint, self.egress)
            if not self.fits(messages, tools):
                raise CutShortError("the prompt is too long for the model; raise context_tokens if its server allows")
            self.budget.reserve(*reserved)
            call["allowed"] = True
            completion = _send(endpoint, self.egress, body, min(endpoint.seconds, max(self.budget.seconds_left, 1)))
            self._count(completion.usage or _Usage(), call)
            return _whole_reply(completion, sum(len(message.get("content") or "") for message in messages))
        except DocumentError as error:
            call["outcome"] = str(error)
            raise
        finally:
            if call["allowed"]:
                self._settle(call, *reserved)
            self.log(call | {"seconds": round(time.monotonic() - started, 3)})

    def _count(self, usage: _Usage, call: Call) -> None:
        call["prompt_tokens"], call["completion_tokens"] = usage.prompt_tokens, usage.completion_tokens
        if usage.prompt_tokens is not None and usage.completion_tokens is not None:
            call["cost_usd"] = self._cost(usage.prompt_tokens, usage.completion_tokens)
            self.tokens += usage.prompt_tokens + usage.completion_tokens

    def _settle(self, call: Call, tokens: int, usd: float) -> None:
        """A call that the server did not count is charged all that it could have cost."""
        if "cost_usd" in call:
            used = (call["prompt_tokens"] or 0) + (call["completion_tokens"] or 0)
            self.budget.give_back(tokens - used, usd - (call["cost_usd"] or 0))
        else:
            self.budget.give_back(0, 0)

    def _cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        prompt_price, reply_price = self.endpoint.usd_per_million_in, self.endpoint.usd_per_million_out
        if prompt_price is None or reply_price is None:
            return None
        return (prompt_tokens * prompt_price + completion_tokens * reply_price) / 1e6


def require_consent(endpoint: Endpoint, egress: Egress) -> None:
    if not is_this_machine(endpoint.url):
        require(egress, "named")
        if not endpoint.remote:
            raise TransientError("the endpoint is on another machine; set `remote = true` beside its url to allow that")


def _send(endpoint: Endpoint, egress: Egress, body: dict[str, Any], seconds: float) -> _Completion:
    require_consent(endpoint, egress)
    reply = post_json(
        f"{str(endpoint.url).rstrip('/')}/chat/completions",
        {"model": endpoint.model, "temperature": 0, **body},
        key=os.environ.get(endpoint.key_variable or ""),
        seconds=seconds,
    )
    try:
        return _Completion.model_validate(reply)
    except ValidationError:
        raise TransientError("the endpoint's reply was not a chat completion; check its URL") from None


def _whole_reply(completion: _Completion, characters_sent: int) -> Reply:
    choice, counted = completion.choices[0], completion.usage.prompt_tokens if completion.usage else None
    if choice.finish_reason == "length":
        raise CutShortError("the model's reply was cut short; raise reply_tokens")
    # Ollama drops the start of a prompt that is too long, and says nothing.
    if counted and counted > 1000 and counted * _MOST_BYTES_IN_A_TOKEN < characters_sent:
        raise CutShortError("the server cut the prompt short; set context_tokens to its real window")
    return choice.message
