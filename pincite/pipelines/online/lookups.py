"""The look-up stage: retractions for the papers that were asked for by name, and under `scholarly` for all."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from pincite.errors import DocumentError
from pincite.net.egress import allows, is_private
from pincite.pipelines.catalog import take_catalog
from pincite.pipelines.context import Build, Tally, inventory
from pincite.pipelines.identity import title_key
from pincite.pipelines.progress import Meter, console
from pincite.schemas.downloads import Lookup, Lookups
from pincite.schemas.works import Work
from pincite.sources.listing import Wanted
from pincite.sources.pasted import parse_identifier
from pincite.sources.services.describing import describe
from pincite.sources.services.matching import match_work
from pincite.sources.services.records import batches, merged
from pincite.text.clean import printable
from pincite.warehouse.ledgers import load_ledger, save_ledger

_BATCH = 200
_TITLE_RECHECKS = 30  # times as rarely as identifiers, since a search costs far more


def look_up_papers(build: Build) -> Tally:
    egress, lookups = build.settings.network.egress, load_ledger(build.folder.lookups_file, Lookups)
    # A DOI that a service gave for a listed paper tells it nothing new.
    dois = (
        {doi for entry in inventory(build) if (doi := (entry.fetched or {}).get("doi"))}
        if allows(egress, "named")
        else set()
    )
    if allows(egress, "scholarly"):
        papers = [paper for paper in take_catalog(build).papers if not is_private(paper.row["tags"])]
        works = {
            str(paper.title_key): Work(title=paper.row["title"], authors=paper.row["authors"], year=paper.row["year"])
            for paper in papers
            if paper.title_key
        }
        _match_titles(build, lookups, works)
        dois |= {doi for paper in papers if (doi := paper.row["doi"])}
        dois |= {work.doi for key in works if (found := lookups.by_key.get(key)) and (work := found.work) and work.doi}
    due = [key for doi in sorted(dois) if _is_due(build, lookups, key := f"doi:{doi}")]
    answered = 0
    with Meter("Looking up", len(due)) as meter:
        for batch in batches(due, _BATCH):
            asked = filter(None, map(parse_identifier, batch))
            described = {str(identifier): work for identifier, work in describe(build.client("named"), asked).items()}
            # If nothing at all came back, the services were probably out of reach.
            for key in batch if described else []:
                known = lookups.by_key.get(key)
                works_known = [work for work in (described.get(key), known and known.work) if work]
                lookups.by_key[key] = Lookup(checked=time.time(), work=merged(works_known) if works_known else None)
                answered += 1
            save_ledger(build.folder.lookups_file, lookups)
            meter.advance(len(batch))
    if dois or allows(egress, "scholarly"):
        build.derived.clear()
    return Tally(answered, len(dois) - len(due), len(due) - answered)


def identify_entries(build: Build, wanted: list[Wanted]) -> Iterator[Wanted]:
    """Those that have an identifier, and under `scholarly` those whose title gives them one."""
    yield from (item for item in wanted if item.identifier)
    if not allows(build.settings.network.egress, "scholarly"):
        return
    lookups = load_ledger(build.folder.lookups_file, Lookups)
    bare = {
        key: (item, item.stated)
        for item in wanted
        if not (item.identifier or is_private(item.tags)) and item.stated and (key := title_key(dict(item.stated)))
    }
    _match_titles(build, lookups, {key: work for key, (_, work) in bare.items()})
    for key, (item, _) in bare.items():
        if (found := lookups.by_key.get(key)) and found.work and (name := found.work.doi or found.work.arxiv_id):
            yield item.model_copy(update={"identifier": name})


def _match_titles(build: Build, lookups: Lookups, works: Mapping[str, Work]) -> None:
    due = [key for key in works if _is_due(build, lookups, key, _TITLE_RECHECKS)]
    try:
        with Meter("Matching titles", len(due)) as meter:
            for key in due:
                work = works[key]
                with suppress(DocumentError):  # an outage: it is tried again in the next build
                    match = match_work(build.client("scholarly"), work.title or "", work.authors, work.year)
                    lookups.by_key[key] = Lookup(checked=time.time(), work=match.work, candidates=match.candidates)
                    _list_candidates(work, match.candidates)
                meter.advance(1)
    finally:
        save_ledger(build.folder.lookups_file, lookups)


def _list_candidates(work: Work, candidates: Iterable[Work]) -> None:
    lines = [f"  {one.doi or one.arxiv_id}: {', '.join((one.authors or [])[:3])} ({one.year})" for one in candidates]
    if lines:
        lead = f"“{work.title}” was left unmatched. If it is one of these, say so with `pincite correct PAPER --doi`:"
        console.print(printable("\n".join([lead, *lines])))


def _is_due(build: Build, lookups: Lookups, key: str, rarity: int = 1) -> bool:
    known = lookups.by_key.get(key)
    hours = build.settings.network.recheck_hours * rarity
    return not known or build.retry_failed or known.checked + hours * 3600 <= time.time()
