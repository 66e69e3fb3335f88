"""What a tool returns, and how a language model is shown it."""

from collections.abc import Callable, Iterable
from typing import Literal, NotRequired, TypedDict

from pincite.text.fence import fenced

Outcome = Literal["ok", "not_found", "ambiguous", "out_of_scope", "extraction_failed", "not_in_corpus", "invalid"]


class Item(TypedDict):
    paper: str  # its citekey
    title: str | None
    retracted: bool
    text: str
    page: NotRequired[str | None]  # as printed
    anchor: NotRequired[str]  # present if `text` is a quote
    note: NotRequired[str | None]


class Result(TypedDict):
    outcome: Outcome
    items: list[Item]
    advice: str | None  # what to try, or how to get the rest


class ToolError(Exception):
    def __init__(self, outcome: Outcome, advice: str, items: Iterable[Item] = ()) -> None:
        super().__init__(advice)
        self.result = Result(outcome=outcome, items=list(items), advice=advice)


def render(result: Result, name: Callable[[Item], str] = lambda item: item["anchor"]) -> str:
    """`name` gives each quote the name by which it is to be cited."""
    blocks, previous = [], None
    for item in result["items"]:
        heading = [
            f"[{name(item)}]" if "anchor" in item else None,
            item["paper"],
            "RETRACTED" if item["retracted"] else None,
            f"“{item['title']}”" if item["title"] and item["paper"] != previous else None,
            f"p. {page}" if (page := item.get("page")) else None,
            item.get("note"),
        ]
        blocks.append(f"{' | '.join(filter(None, heading))}\n{item['text']}".rstrip())
        previous = item["paper"]
    parts = [f"outcome: {result['outcome']}", fenced("\n\n".join(blocks)) if blocks else None, result["advice"]]
    return "\n".join(filter(None, parts))
