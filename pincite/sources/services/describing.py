"""Metadata for many identifiers in few requests."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from pincite.errors import DocumentError
from pincite.net.http import Client
from pincite.schemas.works import Identifier, Work
from pincite.sources.pasted import parse_identifier
from pincite.sources.services import arxiv, crossref, europepmc, ntrs, openalex, pmc
from pincite.sources.services.records import Record, batches, merged

_Lookup = Callable[[Client, Identifier], Record | None]
_BatchLookup = Callable[[Client, Sequence[Identifier]], list[Record]]


def describe(client: Client, identifiers: Iterable[Identifier]) -> dict[Identifier, Work]:
    """An identifier that no service knows, or that none could be asked about, is left out."""
    asked = {identifier: parse_identifier(str(identifier)) or identifier for identifier in identifiers}
    found: dict[Identifier, Record] = {}

    def wanted(scheme: str) -> list[Identifier]:
        return [one for one in dict.fromkeys(asked.values()) if one.scheme == scheme and one not in found]

    for batch in batches([one.value for one in wanted("arxiv")], arxiv.BATCH):
        with suppress(DocumentError):
            found |= {Identifier("arxiv", one): entry for one, entry in arxiv.lookup_all(client, batch).items()}
    found |= _singly(client, wanted("ntrs"), ntrs.lookup)
    found |= _batched(client, wanted("pmid") + wanted("pmcid"), europepmc.BATCH, europepmc.lookup_all, europepmc.lookup)
    found |= _singly(client, wanted("pmcid"), pmc.lookup)
    found |= _batched(client, wanted("openalex"), openalex.BATCH, openalex.lookup_all, openalex.lookup)
    found |= _singly(client, wanted("pmid") + wanted("openalex"), openalex.lookup)  # a merged id is in no batch

    # The DOI that arXiv gives is that of the later article, which is another text.
    dois = {one: one for one in wanted("doi")} | {
        one: Identifier("doi", entry.work.doi)
        for one, entry in found.items()
        if entry.work.doi and one.scheme != "arxiv"
    }
    distinct = list(dict.fromkeys(dois.values()))
    by_doi = [
        _batched(client, distinct, crossref.BATCH, crossref.lookup_all, crossref.lookup),
        _batched(client, distinct, openalex.BATCH, openalex.lookup_all, openalex.lookup),
    ]
    described = {}
    for identifier, one in asked.items():
        records = [*(answers.get(dois.get(one, one)) for answers in by_doi), found.get(one)]
        if any(records):
            described[identifier] = merged(record.work for record in records if record)
    return described


def _batched(
    client: Client, identifiers: list[Identifier], size: int, lookup_all: _BatchLookup, lookup: _Lookup
) -> dict[Identifier, Record]:
    """A batch that fails is asked for singly: that may cost no quota, and it fails at once if the host is down."""
    singles = [one for one in identifiers if set(one.value) & set(",|+")]  # these characters would part a filter
    found: dict[Identifier, Record] = {}
    for batch in batches([one for one in identifiers if one not in singles], size):
        try:
            records = lookup_all(client, batch)
        except DocumentError:
            singles += batch
        else:
            found |= {one: record for one in batch for record in reversed(records) if one in record.ids.items()}
    return found | _singly(client, singles, lookup)


def _singly(client: Client, identifiers: list[Identifier], lookup: _Lookup) -> dict[Identifier, Record]:
    found = {}
    for identifier in identifiers:
        with suppress(DocumentError):
            if record := lookup(client, identifier):
                found[identifier] = record
    return found
