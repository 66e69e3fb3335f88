"""Printing. Text from papers is never read as markup, and never reaches the terminal as control codes."""

import json
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from pincite.text.clean import printable

if TYPE_CHECKING:
    from pincite.query.corpus import Status
    from pincite.query.read import Passage

_CHANGES_TO_NAME = 10

_stdout = Console(highlight=False)
_stderr = Console(highlight=False, stderr=True)


def say(text: str, style: str = "") -> None:
    _stdout.print(Text(printable(text), style), soft_wrap=True)


def note(text: str, style: str = "") -> None:
    _stderr.print(Text(printable(text), style), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(_for_json(value), default=str))


def print_passage(passage: "Passage", lead: str = "", remark: str | None = None) -> None:
    place = [passage["citekey"], page_name(passage), passage["section"], remark]
    say(f"{lead}{title_of(passage)}", "bold")
    say(" " * len(lead) + " · ".join(filter(None, place)), "cyan")
    if label := span_label(passage):
        say(" " * len(lead) + label, "yellow")
    text = Text(printable(passage["text"]))
    _stdout.print(
        Padding(text, (0, 0, 0, len(lead)), expand=False) if _stdout.is_terminal else text,
        soft_wrap=not _stdout.is_terminal,
    )
    say(" " * len(lead) + passage["anchor"], "dim")


def title_of(paper: Mapping[str, Any]) -> str:
    return "[RETRACTED] " * bool(paper["retracted"]) + (paper["title"] or "Untitled")


def span_label(span: Mapping[str, Any]) -> str | None:
    if span["flagged"]:
        return "[flagged: this text seems addressed to a language model]"
    return "[written by a model from a figure: not a quote]" if span["kind"] == "transcription" else None


def print_rows(rows: Sequence[Mapping[str, Any]]) -> None:
    if not rows:
        note("No rows.")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in rows[0]:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        table.add_row(
            *(Text("NULL", "dim") if value is None else Text(printable(str(value))) for value in row.values())
        )
    _stdout.print(table)


def print_status(status: "Status", most_problems: int | None = None) -> None:
    counts = status["counts"]
    states = ", ".join(
        f"{counts[state]:,} {state}" for state in ("indexed", "partial", "held", "failed", "missing") if counts[state]
    )
    say(
        f"{plural(counts['papers'], 'paper')}, {plural(counts['pages'], 'page')}, "
        f"{plural(counts['chunks'], 'passage')} ({counts['vectors']:,} embedded)",
        "bold",
    )
    say(f"Documents: {states or 'none'}")
    changes = status["changes"]
    say(
        "Latest build: "
        + ", ".join(f"{len(names):,} {'newly ' * (name == 'retracted')}{name}" for name, names in changes.items())
    )
    for change, names in changes.items():
        for name in names if change == "retracted" or len(names) <= _CHANGES_TO_NAME else []:
            say(f"  {change}: {name}", "red" if change == "retracted" else "dim")
    for document in status["problems"][:most_problems]:
        for origin in (document["origin"], *document["copies"]):
            say(f"  {document['status']}: {origin}: {document['reason']}", "yellow")
    if most_problems and len(status["problems"]) > most_problems:
        say("  `pincite status` lists the rest.")
    if counts["retracted"]:
        say(f"Retracted: {plural(counts['retracted'], 'paper')} (see `papers.retracted`)", "red")
    if counts["flagged"]:
        say(f"Flagged as addressed to a language model: {plural(counts['flagged'], 'span')} (see `findings`)")
    if status["skipped"]:
        say(
            "Other files, not read: "
            + ", ".join(f"{count:,} {ending}" for ending, count in sorted(status["skipped"].items()))
        )


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def page_name(passage: "Passage") -> str | None:
    page, label = passage["page"], passage["page_label"]
    if page is None:
        return None
    return f"p. {label} (page {page} of the file)" if label and label != str(page) else f"p. {page}"


def _for_json(value: Any) -> Any:
    """SQL can yield what JSON cannot hold."""
    if isinstance(value, Mapping):
        return {str(key): _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value
