"""arXiv: metadata in Atom, and PDFs."""

import re
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from lxml import etree

from pincite.errors import DocumentError, TransientError
from pincite.net.http import Client, RefusedError, Site, Stop
from pincite.sources.services.records import Copy, Record, parse_xml, read_each, reading, record

BATCH = 100

_NAMESPACES = {
    "atom": "http://www.w3.org/2005/Atom",
    "arxiv": "http://arxiv.org/schemas/atom",
    "search": "http://a9.com/-/spec/opensearch/1.1/",
}
_DEEPEST = 10_000
_TERM = re.compile(r'(?:\w+:)?\(|\)|(?:"[^"]*"|\[[^\]]*\]|[^\s()])+')
_OPERATORS = {"and": "AND", "or": "OR", "not": "ANDNOT", "andnot": "ANDNOT"}

# A Work has no version, yet only the URL of a version will give the same bytes later.
_latest_versions: WeakKeyDictionary[Client, dict[str, int]] = WeakKeyDictionary()


def _read_refusal(status: int, body: bytes) -> Stop | None:
    return {
        403: Stop(6 * 3600, "arXiv has blocked this address (HTTP 403)"),
        406: Stop(1800, "arXiv is limiting requests (HTTP 406)"),
    }.get(status)


SITE = Site("arXiv", 3, _read_refusal)


def base(client: Client) -> str:
    return client.settings.services.arxiv.rstrip("/")


def lookup_all(client: Client, ids: Sequence[str]) -> dict[str, Record]:
    """Those of up to BATCH ids that arXiv knows, in one request unless it finds fault with one."""
    try:
        entries = _feed(client, {"id_list": ",".join(ids), "max_results": len(ids)})[0] if ids else []
    except RefusedError as error:
        named = re.findall(r"id format for ([^\s<]+)", error.body.decode(errors="replace"))
        if len(rest := [one for one in ids if one not in named]) == len(ids):
            raise
        return lookup_all(client, rest)
    entries.sort(key=lambda entry: entry[0])
    found = {f"{entry.ids['arxiv']}{suffix}": entry for version, entry in entries for suffix in ("", f"v{version}")}
    _remember(client, [(version, entry) for version, entry in entries if entry.ids["arxiv"] in ids])
    return {one: found[one] for one in ids if one in found}


def pdf(client: Client, arxiv_id: str) -> Copy:
    version = _latest_versions.get(client, {}).get(arxiv_id)
    return Copy(f"{base(client)}/pdf/{arxiv_id}{f'v{version}' if version else ''}", "pdf", trusted=True)


def search(client: Client, query: str, cap: int) -> Iterator[list[Record]]:
    start, total = 0, 1
    while start < total:
        if start >= _DEEPEST:
            raise DocumentError(f"arXiv gives only the first {_DEEPEST:,} results; split the query by submittedDate")
        size = min(cap, BATCH, _DEEPEST - start)
        order = {"sortBy": "submittedDate", "sortOrder": "descending"}
        entries, total = _feed(client, {"search_query": all_words(query), "start": start, "max_results": size, **order})
        if not entries and start < total:
            raise TransientError("arXiv sent an empty page before the end of the results")
        _remember(client, entries)
        yield [entry for _, entry in entries]
        start += len(entries)


def all_words(query: str) -> str:
    """Put AND between terms, which arXiv would join by OR, and spell the operators as it wants them."""
    terms: list[str] = []
    for term in _TERM.findall(query):
        follows_term = bool(terms) and terms[-1] not in _OPERATORS.values() and not terms[-1].endswith("(")
        operator = _OPERATORS.get(term.lower())
        if operator == "ANDNOT" and terms[-1:] == ["AND"]:
            terms[-1] = operator
        elif operator and follows_term:
            terms.append(operator)
        else:
            terms += ["AND", term] if follows_term and term != ")" else [term]
    return " ".join(terms).replace("( ", "(").replace(" )", ")")


def _feed(client: Client, params: dict[str, str | int]) -> tuple[list[tuple[int, Record]], int]:
    """The entries, each with its version, and the number of results in all."""
    body = client.get(f"{base(client)}/api/query", SITE, params)
    with reading(SITE.name):
        feed = parse_xml(body)
        total = int(_texts(feed, "search:totalResults")[0])
    return read_each(feed.findall("atom:entry", _NAMESPACES), _entry), total


def _entry(entry: etree._Element) -> tuple[int, Record]:
    arxiv_id, version = re.findall(r"/abs/(.+)v(\d+)$", _texts(entry, "atom:id")[0])[0]
    dois = " ".join(_texts(entry, "arxiv:doi")).split()
    found = record(
        {"arxiv": arxiv_id, "doi": dois[0] if dois else None},
        title=_texts(entry, "atom:title")[0],
        authors=_texts(entry, "atom:author/atom:name"),
        year="".join(_texts(entry, "atom:published")),
        tags=["preprint", *(category.get("term") for category in entry.findall("atom:category", _NAMESPACES))],
    )
    if "arxiv" not in found.ids:
        raise ValueError("not an arXiv id")
    return int(version), found


def _texts(element: etree._Element, path: str) -> list[str]:
    return [(found.text or "").strip() for found in element.findall(path, _NAMESPACES)]


def _remember(client: Client, entries: list[tuple[int, Record]]) -> None:
    _latest_versions.setdefault(client, {}).update({entry.ids["arxiv"]: version for version, entry in entries})
