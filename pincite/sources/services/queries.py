"""Standing queries, and searches that propose papers."""

from typing import NamedTuple

from pincite.errors import DocumentError
from pincite.net.http import Client
from pincite.schemas.works import Identifier, Service, Work
from pincite.sources.services import arxiv, europepmc, ntrs, openalex

_SEARCHES = {"arxiv": arxiv.search, "openalex": openalex.search, "europepmc": europepmc.search, "ntrs": ntrs.search}


class QueryResult(NamedTuple):
    found: list[tuple[Identifier, Work]]  # newest first; an arXiv id has no version, so it stays the same
    problem: str | None  # why the list may be short


def run_query(client: Client, service: Service, query: str, cap: int) -> QueryResult:
    found: dict[Identifier, Work] = {}
    problem = None
    try:
        for page in _SEARCHES[service](client, query, cap):
            before = len(found)
            for record in page:
                found.setdefault(record.identifier, record.work)
            if len(found) >= cap or len(found) == before:  # a service may ignore the paging and repeat itself
                break
    except DocumentError as error:
        problem = str(error)
    return QueryResult(list(found.items())[:cap], problem)


def search_works(client: Client, text: str, limit: int) -> list[tuple[Identifier, Work]]:
    """OpenAlex's best matches, 100 at most. Raises DocumentError, or TransientError in an outage."""
    return list({record.identifier: record.work for record in openalex.most_relevant(client, text, limit)}.items())[
        :limit
    ]
