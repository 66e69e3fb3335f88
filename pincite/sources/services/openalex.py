"""OpenAlex: metadata, retractions, and where open copies lie."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from pincite.errors import DocumentError, TransientError
from pincite.net.http import Client, Site, Stop
from pincite.schemas.works import Identifier, Scheme
from pincite.sources.services.records import (
    Copy,
    Record,
    label,
    linked_copy,
    read_each,
    reading,
    record,
    unless_unknown,
)
from pincite.text.identifiers import find_arxiv_id

SITE = Site("OpenAlex", 0.11)
SCHEMES: tuple[Scheme, ...] = ("openalex", "doi", "pmid")
BATCH = 40  # it takes 100 values, but no URL past 4 kB

_PAGE = 100
_FIELDS = "id,doi,ids,title,authorships,publication_year,type,topics,is_retracted,best_oa_location,locations"
_LONGEST_SEARCH = 1500
_DAY = 86400
_PMC_PAGE = re.compile(r"(?:ncbi\.nlm\.nih\.gov(?:/pmc)?|europepmc\.org)/articles/(?:pmc)?(\d+)", re.I)


def base(client: Client) -> str:
    return client.settings.services.openalex.rstrip("/")


def lookup(client: Client, identifier: Identifier) -> Record | None:
    """This costs nothing, so it works when the day's budget is spent."""
    key = identifier.value if identifier.scheme == "openalex" else str(identifier)
    with unless_unknown(), reading(SITE.name):
        return _record(client, _get(client, f"/works/{quote(key, safe=':')}", {}))
    return None


def lookup_all(client: Client, identifiers: Sequence[Identifier]) -> list[Record]:
    """Up to BATCH DOIs, or as many OpenAlex ids."""
    values = "|".join(identifier.value for identifier in identifiers)
    return _page(client, {"filter": f"{identifiers[0].scheme}:{values}", "per_page": _PAGE, "corpus": "all"})[0]


def search(client: Client, query: str, cap: int) -> Iterator[list[Record]]:
    """Words to search for, or `filter=` and a filter in OpenAlex's own terms."""
    asked = {"filter": query.removeprefix("filter=")} if query.startswith("filter=") else {"search": _words(query)}
    cursor: str | None = "*"
    while cursor:
        paging: dict[str, str | int] = {"sort": "publication_date:desc", "per_page": min(cap, _PAGE), "cursor": cursor}
        records, cursor = _page(client, {**asked, **paging})
        yield records


def most_relevant(client: Client, text: str, limit: int) -> list[Record]:
    return _page(client, {"search": _words(text), "per_page": min(limit, _PAGE)})[0]


def with_title(client: Client, title: str, limit: int) -> list[Record]:
    words = _words(re.sub(r"[^\w'-]+", " ", title.lower()))  # punctuation and capitals can be operators
    return _page(client, {"filter": f"title.search:{words}", "per_page": limit})[0]


def _words(text: str) -> str:
    return " ".join(re.sub(r"[*?]", " ", text).split())[:_LONGEST_SEARCH]


def _page(client: Client, params: dict[str, str | int]) -> tuple[list[Record], str | None]:
    with reading(SITE.name):
        reply = _get(client, "/works", params)
        return read_each(reply["results"], lambda work: _record(client, work)), reply["meta"].get("next_cursor")


def _get(client: Client, path: str, params: dict[str, str | int]) -> Any:
    variable = client.settings.openalex_key_variable
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise TransientError(f"${variable} holds characters that no OpenAlex key has; correct or unset it")

    def read_refusal(status: int, body: bytes) -> Stop | None:
        if status in (401, 403):
            advice = f"check the key in ${variable}" if key else f"put a free key in ${variable}"
            raise TransientError(f"OpenAlex turned the request away (HTTP {status}); {advice}")
        if status == 429 and b"Plan upgrade required" in body:
            raise DocumentError("OpenAlex keeps this filter for paid plans; filter on from_publication_date instead")
        if status == 429 and b"Insufficient budget" in body:
            advice = "" if key else f" (a free key in ${variable} gives ten times as much)"
            return Stop(_DAY - time.time() % _DAY, f"OpenAlex's budget for the day is spent{advice}")
        return None

    quota = f"{'lists' if params else 'works'} {'with' if key else 'without'} a key"
    site = SITE._replace(read_refusal=read_refusal, quota=quota)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return json.loads(client.get(base(client) + path, site, {**params, "select": _FIELDS}, headers))


def _record(client: Client, work: Any) -> Record:
    ids: dict[Scheme, Any] = {"doi": work.get("doi"), "openalex": work["id"]}
    ids |= {"pmid": (work.get("ids") or {}).get("pmid"), "pmcid": (work.get("ids") or {}).get("pmcid")}
    copies: list[Copy] = []
    for location in filter(None, [work.get("best_oa_location"), *(work.get("locations") or [])]):
        pdf = location.get("pdf_url")
        url = pdf or location.get("landing_page_url") or ""
        # These two have their own clients, and PMC's web pages refuse scripts.
        if pmc := _PMC_PAGE.search(url):
            ids["pmcid"] = ids["pmcid"] or pmc[1]
        if arxiv_id := find_arxiv_id(url):
            ids.setdefault("arxiv", arxiv_id)
        elif url and location.get("is_oa") and not (pmc and (not pdf or "nih.gov" in pmc[0])):
            copies.append(linked_copy(url, "pdf" if pdf else "page", base(client), location.get("license")))
    return record(
        ids,
        copies,
        title=work.get("title"),
        authors=read_each(work.get("authorships") or [], lambda entry: entry["author"]["display_name"]),
        year=work.get("publication_year"),
        tags=[label(work.get("type")), *(topic.get("display_name") for topic in work.get("topics") or [])],
        retracted=work.get("is_retracted"),
    )
