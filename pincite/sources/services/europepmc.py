"""Europe PMC: what a PMID or PMCID stands for, and full text in JATS."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pincite.net.http import Client, Site
from pincite.schemas.works import Identifier, Scheme
from pincite.sources.services.records import Copy, Record, identifier, label, linked_copy, read_each, reading, record

SITE = Site("Europe PMC", 0.2)
SCHEMES: tuple[Scheme, ...] = ("pmid", "pmcid", "doi")
BATCH = 40

_PAGE = 100
_BY_ID = {"pmid": "EXT_ID:{} AND SRC:MED", "pmcid": "PMCID:{}", "doi": 'DOI:"{}"'}


def base(client: Client) -> str:
    return client.settings.services.europepmc.rstrip("/")


def lookup(client: Client, wanted: Identifier) -> Record | None:
    return next((found for found in lookup_all(client, [wanted]) if wanted in found.ids.items()), None)


def lookup_all(client: Client, identifiers: Sequence[Identifier]) -> list[Record]:
    terms = [_BY_ID[scheme].format(re.sub(r'["\\]', r"\\\g<0>", value)) for scheme, value in identifiers]
    query = terms[0] if len(terms) == 1 else " OR ".join(f"({term})" for term in terms)
    return _page(client, {"query": query, "pageSize": _PAGE})[0]


def search(client: Client, query: str, cap: int) -> Iterator[list[Record]]:
    previous, mark = None, "*"
    while mark and mark != previous:
        paging: dict[str, str | int] = {"sort": "P_PDATE_D desc", "pageSize": min(cap, _PAGE), "cursorMark": mark}
        previous, (records, mark) = mark, _page(client, {"query": query, **paging})
        yield records


def _page(client: Client, params: dict[str, str | int]) -> tuple[list[Record], str]:
    with reading(SITE.name):
        reply = json.loads(
            client.get(f"{base(client)}/search", SITE, {**params, "format": "json", "resultType": "core"})
        )
        records = read_each(reply["resultList"]["result"], lambda result: _record(client, result))
        return records, reply.get("nextCursorMark", "")


def _record(client: Client, result: Any) -> Record:
    def listed(name: str) -> list[Any]:
        return list((result.get(f"{name}List") or {}).get(name) or [])

    licence = result.get("license")
    copies = [
        linked_copy(link["url"], "pdf", base(client), licence)
        for link in listed("fullTextUrl")
        if link.get("documentStyle") == "pdf" and link.get("availabilityCode") in ("OA", "F")
    ]
    if result.get("isOpenAccess") == "Y" and (pmcid := identifier("pmcid", result.get("pmcid"))):
        copies.append(Copy(f"{base(client)}/{pmcid.value}/fullTextXML", "jats", True, label(licence)))
    types = [label(name) or "" for name in listed("pubType") or result.get("pubType", "").split(";")]
    subjects = [
        heading.get("descriptorName") for heading in listed("meshHeading") if heading.get("majorTopic_YN") == "Y"
    ]
    return record(
        {"doi": result.get("doi"), "pmid": result.get("pmid"), "pmcid": result.get("pmcid")},
        copies,
        title=result.get("title", "").removesuffix("."),
        authors=[_name(author) for author in listed("author")]
        or [
            re.sub(r"(.+) ([A-Z]+)$", r"\2 \1", name) for name in result.get("authorString", "").rstrip(".").split(", ")
        ],
        year=result.get("pubYear"),
        tags=[*(name for name in types if not name.startswith("research-support")), *subjects, *listed("keyword")],
        retracted="retracted-publication" in types or None,
    )


def _name(author: dict[str, str]) -> str:
    given = author.get("firstName") or author.get("initials") or ""
    return f"{given} {author.get('lastName') or author.get('collectiveName') or ''}"
