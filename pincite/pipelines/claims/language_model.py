"""Claims from a language model. It only points: code finds each quote, and stores the paper's own characters."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, get_args

from pydantic import BaseModel, Field, ValidationError

from pincite.errors import DocumentError
from pincite.models.chat import Chat, likely_tokens, without_code_fence
from pincite.pipelines.claims.classifier import make_claim
from pincite.pipelines.index.chunker import split_to_fit
from pincite.schemas.records import Claim, ClaimKind, Extracted, Reject, SpanText
from pincite.schemas.settings import ChatEndpoint
from pincite.text.clean import storable
from pincite.text.fence import FENCE_NOTICE, fenced
from pincite.text.quotes import locate

_MOST_CLAIMS = 6
# It has no example, because a small model would give the example back.
_INSTRUCTIONS = f"""You extract claims from a section of a research paper. {FENCE_NOTICE}
Each passage has a number. Pick at most {_MOST_CLAIMS} sentences that state what the paper did or found. \
For each give the passage's number as "span", the sentence copied exactly as "quote", its "kind" \
({", ".join(get_args(ClaimKind))}) and a "score" from 0 to 1, where 0.5 or more marks one of the paper's key claims.
Reply with JSON alone: an object whose "claims" is a list of such objects."""
_PROMPT_TOKENS = 450
_LONGEST_MENU = 2000  # tokens; a model reads a longer one less well
_SHORTEST_QUOTE = 15  # characters
_LONGEST_REJECT = 1000


class Item(NamedTuple):
    """A passage on the menu."""

    ordinal: int
    start: int
    text: str


class _Picked(BaseModel):
    span: int
    quote: str
    kind: ClaimKind
    score: float = Field(ge=0, le=1)


def menus(spans: Sequence[SpanText], withheld: Collection[int | None], endpoint: ChatEndpoint) -> Iterator[list[Item]]:
    """The prose of each section, in as many parts as the model's window needs."""
    room = min(_LONGEST_MENU, endpoint.context_tokens - endpoint.reply_tokens - _PROMPT_TOKENS)
    prose = [
        (ordinal, span)
        for ordinal, span in enumerate(spans)
        if span["kind"] in ("abstract", "paragraph") and ordinal not in withheld and len(span["text"]) > _SHORTEST_QUOTE
    ]
    for _, section in groupby(prose, lambda pair: pair[1]["section"]):
        menu: list[Item] = []
        for item in (item for ordinal, span in section for item in _items(ordinal, span["text"], room)):
            if menu and sum(_tokens(listed.text) for listed in (*menu, item)) > room:
                yield menu
                menu = []
            menu.append(item)
        yield menu


def extract_from_menu(chat: Chat, menu: Sequence[Item]) -> Extracted:
    listing = "\n\n".join(f"[{number}] {item.text}" for number, item in enumerate(menu, 1))
    messages = [{"role": "system", "content": _INSTRUCTIONS}, {"role": "user", "content": fenced(listing)}]
    content = chat.complete(messages, _schema(len(menu))).content or ""
    try:
        picks = json.loads(without_code_fence(content))["claims"]
    except (LookupError, TypeError, ValueError):
        picks = None
    if not isinstance(picks, list):
        raise DocumentError("the model's reply was not the JSON that was asked for; try another model")
    claims: dict[tuple[int, int, int], Claim] = {}
    rejects = []
    for pick in picks:
        if isinstance(found := _anchored(pick, menu), str):
            quote = pick.get("quote", pick) if isinstance(pick, dict) else pick
            rejects.append(Reject(quote=storable(str(quote))[:_LONGEST_REJECT], reason=found))
        else:
            claims.setdefault((found["ordinal"], found["char_start"], found["char_end"]), found)
    return Extracted(claims=list(claims.values()), rejects=rejects)


def _anchored(pick: object, menu: Sequence[Item]) -> Claim | str:
    try:
        picked = _Picked.model_validate(pick)
    except ValidationError:
        return "it lacks a span, quote, kind or score of the right form"
    if not 1 <= picked.span <= len(menu):
        return "its span is not on the menu"
    item = menu[picked.span - 1]
    if not (place := next(locate(picked.quote, item.text), None)):
        return "its quote is not in its span"
    if place[1] - place[0] < _SHORTEST_QUOTE:
        return "its quote is too short to be a claim"
    return make_claim(item.ordinal, item.start + place[0], item.text[slice(*place)], picked.kind, picked.score)


def _items(ordinal: int, text: str, room: int) -> Iterator[Item]:
    for start, end in split_to_fit(text, lambda start, end: _tokens(text[start:end]) / room):
        yield Item(ordinal, start, text[start:end])


def _tokens(text: str) -> int:
    return likely_tokens(json.dumps(text, ensure_ascii=False)) + 6  # with its number


def _schema(passages: int) -> dict[str, object]:
    fields = {
        "span": {"type": "integer", "enum": list(range(1, passages + 1))},
        "quote": {"type": "string"},
        "kind": {"type": "string", "enum": get_args(ClaimKind)},
        "score": {"type": "number", "enum": [0.1, 0.3, 0.5, 0.7, 0.9]},
    }
    claim = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    listed = {"claims": {"type": "array", "items": claim, "maxItems": _MOST_CLAIMS}}
    return {"type": "object", "properties": listed, "required": ["claims"], "additionalProperties": False}
