"""NASA's Technical Reports Server."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pincite.errors import DocumentError
from pincite.net.http import Client, Site
from pincite.schemas.works import Identifier, Scheme
from pincite.sources.services.records import (
    Record,
    given_first,
    label,
    linked_copy,
    read_each,
    reading,
    record,
    unless_unknown,
)

SITE = Site("NTRS", 2)
SCHEMES: tuple[Scheme, ...] = ("ntrs",)

_PAGE = 100
_DEEPEST = 10_000


def base(client: Client) -> str:
    return client.settings.services.ntrs.rstrip("/")


def lookup(client: Client, identifier: Identifier) -> Record | None:
    with unless_unknown(), reading(SITE.name):
        url = f"{base(client)}/api/citations/{quote(identifier.value, safe='')}"
        return _record(client, json.loads(client.get(url, SITE)))
    return None


def search(client: Client, query: str, cap: int) -> Iterator[list[Record]]:
    start, total = 0, 1
    while start < total:
        if start >= _DEEPEST:
            raise DocumentError(f"NTRS gives only the first {_DEEPEST:,} results; narrow the query")
        paging = {"page.from": start, "page.size": min(cap, _PAGE, _DEEPEST - start)}
        params: dict[str, str | int] = {"q": query, "sort.field": "published", "sort.order": "desc", **paging}
        with reading(SITE.name):
            reply = json.loads(client.get(f"{base(client)}/api/citations/search", SITE, params))
            start, total = start + len(reply["results"]), int(reply["stats"]["total"])
        yield read_each(reply["results"], lambda report: _record(client, report))


def _record(client: Client, report: Any) -> Record:
    rights = (report.get("copyright") or {}).get("determinationType")
    # The report itself comes before its supplements.
    downloads = sorted(report.get("downloads") or [], key=lambda download: download.get("type") != "STI")
    links = read_each(downloads, lambda download: download["links"]["pdf"])
    urls = [base(client) + link if link.startswith("/") else link for link in links if link]
    names = read_each(report.get("authorAffiliations") or [], lambda entry: entry["meta"]["author"]["name"].strip())
    dates = [publication.get("publicationDate") for publication in report.get("publications") or []]
    return record(
        {"ntrs": report["id"]},
        [linked_copy(url, "pdf", base(client), rights) for url in urls],
        title=report.get("title"),
        authors=map(given_first, names),
        year=min(filter(None, dates), default=None),
        tags=[label(report.get("stiType")), *(report.get("subjectCategories") or [])],
    )
