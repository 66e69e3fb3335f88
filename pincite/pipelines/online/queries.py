"""Running the standing queries. What one has once brought, it keeps."""

from pincite.net.http import Client
from pincite.pipelines.context import Build
from pincite.pipelines.intake import list_sources
from pincite.pipelines.progress import console
from pincite.schemas.downloads import Lock
from pincite.schemas.works import Work
from pincite.sources.names import source_name
from pincite.sources.services.queries import run_query
from pincite.text.clean import printable
from pincite.warehouse.ledgers import save_ledger


def run_standing_queries(build: Build, client: Client, lock: Lock) -> dict[str, Work]:
    """Adds to the lock and to the listing. Returns what the services said of each paper."""
    works: dict[str, Work] = {}
    brought = {}
    for source in build.settings.sources:
        if source.query and source.service:
            name = source_name(build.folder, source)
            found, problem = run_query(client, source.service, source.query, source.cap)
            works |= {str(identifier): work for identifier, work in found}
            brought[name] = sorted({*lock.queries.get(name, []), *(str(identifier) for identifier, _ in found)})
            if problem:
                console.print(printable(f"The {name} did not finish, and keeps its earlier papers: {problem}"))
    if brought != lock.queries:
        lock.queries = brought
        save_ledger(build.folder.lock_file, lock)
        list_sources(build)
    return works
