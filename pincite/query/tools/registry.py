"""The tools by name, and running one with its output paged and bounded."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from pincite.query.tools import finding, reading
from pincite.query.tools.arguments import Arguments
from pincite.query.tools.results import Item, Result, ToolError
from pincite.query.tools.scope import Scope
from pincite.schemas.settings import describe
from pincite.text.anchors import parse_anchor

MOST_CHARACTERS = 16_000  # about 5,000 tokens; MCP clients cut replies at about 25,000

_DEEPEST_RANKED = 100


class Tool(NamedTuple):
    arguments: type[Arguments]
    run: Callable[[Scope, Any, int], list[Item]]
    page: int  # items
    if_empty: str


TOOLS = {
    "search": Tool(finding.Search, finding.search, 6, "Try other words, or grep for an exact name."),
    "grep": Tool(finding.Grep, finding.grep, 20, "Try a shorter pattern or another spelling, or search."),
    "outline": Tool(reading.Outline, reading.outline, 60, "Read it from its start."),
    "read": Tool(reading.Read, reading.read, 40, "Its outline gives the headings and pages that it has."),
    "list_papers": Tool(finding.ListPapers, finding.list_papers, 30, "Try fewer words, or search the text."),
    "claims": Tool(finding.Claims, finding.claims, 10, "Try other words, or search all the text."),
    "citations": Tool(finding.Citations, finding.cite, 20, "Try the other direction, or grep for its first author."),
    "verify": Tool(finding.Verify, finding.verify, 10, "Nothing is like it. Search for its subject."),
}


def input_schema(arguments: type[Arguments]) -> dict[str, Any]:
    """Only names, types and choices, since a small model's window must hold every tool's."""
    schema = arguments.model_json_schema()
    fields = {name: field.get("anyOf", [field])[0] for name, field in schema["properties"].items()}
    properties = {name: {key: field[key] for key in ("type", "enum") if key in field} for name, field in fields.items()}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


def check_call(name: str, arguments: Mapping[str, object]) -> Arguments:
    if name not in TOOLS:
        raise ToolError("invalid", f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    try:  # models fill optional arguments with empty strings
        return TOOLS[name].arguments.model_validate(
            {key: value for key, value in arguments.items() if value not in ("", None)}
        )
    except ValidationError as error:
        raise ToolError("invalid", f"Fix the arguments: {describe(error)[:300]}.") from None


def run_tool(scope: Scope, name: str, arguments: Mapping[str, object], room: int = MOST_CHARACTERS) -> Result:
    try:
        asked = check_call(name, arguments)
        tool, offset = TOOLS[name], asked.offset
        if getattr(asked, "query", None) and offset > _DEEPEST_RANKED:
            raise ToolError("invalid", "Hits that far down are noise. Ask in other words.")
        items = tool.run(scope, asked, offset + tool.page + 1)[offset:]
    except ToolError as error:
        return error.result
    if not items:
        return Result(outcome="not_found", items=[], advice="There is no more." if offset else tool.if_empty)
    shown: list[Item] = []
    for item in items[: tool.page]:
        if shown and sum(map(_size, [*shown, item])) > room:
            break
        shown.append(cut_to(item, room))
    advice = f"There is more: call again with offset={offset + len(shown)}." if len(shown) < len(items) else None
    return Result(outcome="ok", items=shown, advice=advice)


def cut_to(item: Item, characters: int) -> Item:
    if len(item["text"]) <= characters:
        return item
    cut = item | {"text": item["text"][:characters], "note": "cut short: `read` its page or section for the rest"}
    if anchor := parse_anchor(item.get("anchor", "")):
        cut["anchor"] = str(anchor._replace(end=anchor.start + characters))
    return cut


def _size(item: Item) -> int:
    return sum(len(str(value)) for value in item.values())
