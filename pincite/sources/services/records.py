"""What the services have in common: a record of one work, and the reading of their replies."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal, NamedTuple, TypeVar

from lxml import etree

from pincite.errors import TransientError
from pincite.net.addresses import same_origin
from pincite.net.http import RefusedError
from pincite.schemas.works import Identifier, Scheme, Work
from pincite.sources.pasted import parse_identifier
from pincite.text.clean import printable

T = TypeVar("T")

# `page`: one that may link to a PDF. `any`: whatever the user listed.
Kind = Literal["pdf", "page", "jats", "any"]

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, etree.XMLSyntaxError)
# Only known tags, since a title may well hold `List<T>` or `a<b and c>d`.
_TAG = re.compile(
    r"</?(?:[a-z]+:[\w-]+|[biup]|em|strong|su[bp]|inf|scp?|tt|span|italic|bold|title|font|math|m[inos]|mrow|msu[bp])"
    r"""(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'))*\s*/?>""",
    re.I,
)
_TYPES = {"journal-article": "article", "research-article": "article", "review-article": "review"}


class Copy(NamedTuple):
    """A place where the paper may be had."""

    url: str
    kind: Kind
    trusted: bool
    licence: str | None = None
    md5: str | None = None


class Record(NamedTuple):
    work: Work
    ids: dict[Scheme, str]  # the most lasting first
    copies: Sequence[Copy] = ()

    @property
    def identifier(self) -> Identifier:
        return Identifier(*next(iter(self.ids.items())))


def record(ids: dict[Scheme, Any], copies: Sequence[Copy] = (), **fields: Any) -> Record:
    """Tidy what a service said. Its identifiers go into later requests, so those that are ill-formed are dropped."""
    parsed = [identifier(scheme, value) for scheme, value in ids.items()]
    known = {found.scheme: found.value for found in parsed if found}
    if not known:
        raise ValueError("a record needs an identifier")
    year = re.match(r"\d{4}", str(fields.get("year")))
    fields |= {
        "title": plain(fields.get("title")),
        "authors": [name for name in map(plain, fields.get("authors", [])) if name] or None,
        "year": int(year[0]) if year else None,
        "tags": list(dict.fromkeys(tag for tag in map(plain, fields.get("tags", [])) if tag)),
    }
    return Record(
        Work(doi=known.get("doi"), arxiv_id=known.get("arxiv"), pmid=known.get("pmid"), **fields), known, copies
    )


def identifier(scheme: Scheme, value: object) -> Identifier | None:
    """From a bare value or a URL. An arXiv DOI gives the arXiv id."""
    text = str(value or "")
    found = parse_identifier(text if text.startswith("http") else f"{scheme}:{text}")
    return found if found and found.scheme != "url" else None


def linked_copy(url: str, kind: Kind, base: str, licence: object) -> Copy:
    """A link in a reply is trusted only as far as it stays with the service that gave it."""
    return Copy(url, kind, same_origin(url, base), label(licence))


def merged(works: Iterable[Work]) -> Work:
    """Each field from the first that has it; the tags of all; retracted if any says so."""
    works = list(works)
    fields = {name: value for work in reversed(works) for name, value in work if value}
    fields["tags"] = list({tag.casefold(): tag for work in works for tag in work.tags}.values())
    fields["retracted"] = max((work.retracted for work in works if work.retracted is not None), default=None)
    return Work(**fields)


def plain(text: str | None) -> str | None:
    """Without markup, which some services also escape."""
    bare = html.unescape(_TAG.sub("", html.unescape(re.sub(r"<br\s*/?>", " ", text or ""))))
    return printable(" ".join(bare.split())) or None


def given_first(name: str) -> str:
    family, *rest = name.split(",")
    return " ".join([*rest[:1], family]).strip()


def label(text: object) -> str | None:
    """One spelling for a licence or document type: `CC BY` and `cc-by`, `Journal Article` and `article`."""
    spelt = "-".join(re.findall(r"[a-z0-9.]+", str(text or "").lower()))
    return _TYPES.get(spelt, spelt) or None


def parse_xml(content: bytes) -> etree._Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def read_each(items: Iterable[Any], read: Callable[[Any], T]) -> list[T]:
    """One malformed item does not cost the others."""
    found = []
    for item in items:
        with suppress(*_MALFORMED):
            found.append(read(item))
    return found


@contextmanager
def reading(service: str) -> Iterator[None]:
    """A reply of the wrong shape is as a rule an error page or a captive portal, so it may pass."""
    try:
        yield
    except _MALFORMED:
        raise TransientError(f"{service} sent a reply that could not be read") from None


@contextmanager
def unless_unknown() -> Iterator[None]:
    """Leave the block if the service has no such record."""
    try:
        yield
    except RefusedError as error:
        if error.status not in (404, 410):
            raise
