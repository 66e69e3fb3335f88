"""Crossref: publishers' own metadata, retractions and reference lists. Its links do not lead to open copies."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pincite.net.http import Client, Site
from pincite.schemas.works import Identifier, Scheme
from pincite.sources.services.records import Record, identifier, label, read_each, reading, record, unless_unknown

SITE = Site("Crossref", 0.21)
SCHEMES: tuple[Scheme, ...] = ("doi",)
BATCH = 40

_LIST_SLOWDOWN = 5
_RETRACTIONS = ("retraction", "withdrawal", "removal")


def base(client: Client) -> str:
    return client.settings.services.crossref.rstrip("/")


def lookup(client: Client, doi: Identifier) -> Record | None:
    with unless_unknown(), reading(SITE.name):
        return _record(_get(client, f"/works/{quote(doi.value, safe='')}", {}))
    return None


def lookup_all(client: Client, dois: Sequence[Identifier]) -> list[Record]:
    return _list(client, {"filter": ",".join(map(str, dois)), "rows": len(dois)})


def like_citation(client: Client, citation: str, limit: int) -> list[Record]:
    return _list(client, {"query.bibliographic": citation, "rows": limit})


def _list(client: Client, params: dict[str, str | int]) -> list[Record]:
    with reading(SITE.name):
        return read_each(_get(client, "/works", params)["items"], _record)


def _get(client: Client, path: str, params: dict[str, str | int]) -> Any:
    email = client.settings.email
    site = SITE._replace(interval=SITE.interval * (_LIST_SLOWDOWN if params else 1) / (2 if email else 1))
    return json.loads(client.get(base(client) + path, site, {**params, "mailto": email} if email else params))[
        "message"
    ]


def _record(work: Any) -> Record:
    title, subtitle = ((work.get(part) or [""])[0] for part in ("title", "subtitle"))
    cited = [identifier("doi", reference.get("DOI")) for reference in work.get("reference") or []]
    return record(
        {"doi": work["DOI"]},
        title=f"{title}: {subtitle}" if subtitle.lower() not in title.lower() else title,
        authors=[
            " ".join(author.get(part) or "" for part in ("given", "family", "name"))
            for author in work.get("author") or []
        ],
        year=(((work.get("issued") or {}).get("date-parts") or [[]])[0] or [None])[0],
        tags=[label(work.get("subtype") or work.get("type")), *(work.get("subject") or []), work.get("group-title")],
        retracted=any(update.get("type") in _RETRACTIONS for update in work.get("updated-by") or []),
        cited_dois=list(dict.fromkeys(_as_doi(found) for found in cited if found)),
    )


def _as_doi(cited: Identifier) -> str:
    return f"10.48550/arxiv.{cited.value}" if cited.scheme == "arxiv" else cited.value
