"""From an identifier to a file: ask the services where open copies lie, then try those in turn."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Protocol, get_args
from urllib.parse import urljoin

from pincite.errors import DocumentError, TransientError
from pincite.files import committing
from pincite.net.addresses import same_origin
from pincite.net.http import Client, Downloaded, RefusedError, Site
from pincite.schemas.works import Identifier, Scheme, Work
from pincite.sources.pasted import parse_identifier
from pincite.sources.services import arxiv, crossref, europepmc, ntrs, openalex, pmc
from pincite.sources.services.content import checked_format, read_landing_page
from pincite.sources.services.records import Copy, Kind, Record, merged
from pincite.text.clean import printable
from pincite.text.identifiers import find_arxiv_id

_MOST_OF_A_KIND = 6  # a much-copied paper has dozens of locations


class FetchedFile(NamedTuple):
    url: str  # without credentials
    sha256: str
    size: int
    format: str
    licence: str | None
    retrieved: datetime


class Fetched(NamedTuple):
    work: Work
    file: FetchedFile | None
    reason: str | None  # why there is no file
    settled: bool  # False if an outage, a quota or the egress rule may be why
    changed: bool = False  # whether a copy was refused for not having the SHA-256 that was given


class _Catalogue(Protocol):
    SITE: Site
    SCHEMES: tuple[Scheme, ...]

    def lookup(self, client: Client, identifier: Identifier, /) -> Record | None: ...


class _ChangedError(DocumentError):
    """The bytes are not the ones that were expected."""


@dataclass
class _Search:
    """The search for one paper, and what it has met with so far."""

    client: Client
    target: Path
    max_bytes: int
    sha256: str | None
    works: list[Work] = field(default_factory=list)
    failures: list[DocumentError] = field(default_factory=list)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except DocumentError as error:
            self.failures.append(error)


def fetch(
    client: Client,
    identifier: Identifier,
    target: Path,
    *,
    max_bytes: int,
    sha256: str | None = None,
    work: Work | None = None,
) -> Fetched:
    """Write the paper to `target`, or say why not. A known `work` saves requests, and its fields win."""
    search = _Search(client, target, max_bytes, sha256, [work] if work else [])
    identifier = parse_identifier(str(identifier)) or identifier
    if identifier.scheme == "url":
        return _first_good_copy(search, [Copy(identifier.value, "any", trusted=True)])
    if identifier.scheme == "arxiv":
        return _first_good_copy(search, _arxiv_copies(search, identifier.value))
    return _first_good_copy(search, _open_copies(search, identifier, work or Work()))


def fetch_again(
    client: Client, url: str, target: Path, *, max_bytes: int, sha256: str, trusted: bool = False
) -> Fetched:
    """Download a URL from a lock file, which someone else may have written."""
    copy = Copy(url, "any", trusted or _site(client, url) is not None)
    return _first_good_copy(_Search(client, target, max_bytes, sha256), [copy])


def _arxiv_copies(search: _Search, arxiv_id: str) -> list[Copy]:
    if not any(work.title for work in search.works):
        with search.noting_failure():  # the files may be there while the API is not
            if not (found := arxiv.lookup_all(search.client, [arxiv_id]).get(arxiv_id)):
                search.failures.append(DocumentError(f"arXiv has no paper {arxiv_id}; check the id"))
                return []
            search.works.append(found.work)
    search.works.append(Work(arxiv_id=find_arxiv_id(arxiv_id)))
    return [arxiv.pdf(search.client, arxiv_id)]


def _open_copies(search: _Search, identifier: Identifier, known: Work) -> list[Copy]:
    """Ask each catalogue once, as soon as an identifier that it takes is known."""
    ids: dict[Scheme, str] = {identifier.scheme: identifier.value}
    catalogues: list[_Catalogue] = [crossref, openalex, europepmc, pmc, ntrs]  # the best metadata first
    waiting = [one for one in catalogues if not (one is crossref and known.cited_dois)]
    records: dict[_Catalogue, Record] = {}
    while catalogue := next((one for one in waiting if ids.keys() & one.SCHEMES), None):
        waiting.remove(catalogue)
        scheme = next(scheme for scheme in ids if scheme in catalogue.SCHEMES)
        with search.noting_failure():
            if found := catalogue.lookup(search.client, Identifier(scheme, ids[scheme])):
                records[catalogue] = found
                ids |= {scheme: value for scheme, value in found.ids.items() if scheme not in ids}
    search.works += [records[one].work for one in catalogues if one in records]
    search.works.append(Work(doi=ids.get("doi"), pmid=ids.get("pmid")))
    # PMC has the published version, with a checksum, and never turns scripts away.
    copies = [copy for one in sorted(records, key=lambda one: one is not pmc) for copy in records[one].copies]
    if arxiv_id := ids.get("arxiv") or known.arxiv_id:
        copies.append(arxiv.pdf(search.client, arxiv_id))
    if not copies and not search.failures:
        cause = (
            "no open copy is known; add the file yourself" if records else "no service knows it; check the identifier"
        )
        search.failures.append(DocumentError(cause))
    distinct = [copy for index, copy in enumerate(copies) if all(copy.url != other.url for other in copies[:index])]
    by_kind = [[copy for copy in distinct if copy.kind == kind] for kind in get_args(Kind)]
    return [copy for group in by_kind for place, copy in enumerate(group) if place < _MOST_OF_A_KIND or copy.trusted]


def _first_good_copy(search: _Search, copies: list[Copy]) -> Fetched:
    for copy in copies:
        with search.noting_failure():
            with committing(search.target) as scratch:
                file = _download(search, copy, scratch)
            return Fetched(merged(search.works), file, None, settled=True)
    changes = [failure for failure in search.failures if isinstance(failure, _ChangedError)]
    reason = printable("; ".join(dict.fromkeys(map(str, changes + search.failures))))
    settled = not any(isinstance(failure, TransientError) for failure in search.failures)
    return Fetched(merged(search.works), None, reason, settled, bool(changes))


def _download(search: _Search, copy: Copy, path: Path) -> FetchedFile:
    site = _site(search.client, copy.url)
    try:
        got = search.client.download(copy.url, path, max_bytes=search.max_bytes, trusted=copy.trusted, site=site)
    except RefusedError as error:
        if site is arxiv.SITE and error.status == 404:
            raise DocumentError("arXiv has no PDF of it; if it was withdrawn, list an earlier version") from None
        raise
    file_format = checked_format(path, got, copy.kind)
    is_expected = got.sha256 == (search.sha256 or "").lower()
    if file_format == "html" and not is_expected and (link := _linked_pdf(search, copy, path, got)):
        return _download(search, link, path)
    if copy.kind == "page" and file_format != "pdf":
        raise DocumentError(f"the page at {got.sender} links to no PDF")
    if copy.md5 and copy.md5 != _md5(path):
        raise TransientError(f"the file from {got.sender} does not have the MD5 that is listed for it")
    if search.sha256 and not is_expected:
        raise _ChangedError(f"the bytes at {got.url} changed: expected SHA-256 {search.sha256}, got {got.sha256}")
    return FetchedFile(got.url, got.sha256, got.size, file_format, copy.licence, datetime.now(UTC))


def _linked_pdf(search: _Search, copy: Copy, path: Path, page: Downloaded) -> Copy | None:
    work, link = read_landing_page(path)
    search.works.append(work)
    if not link:
        return None
    try:
        url = urljoin(page.final_url, link)
    except ValueError:
        raise DocumentError("the page's link to its PDF is not a URL") from None
    return Copy(url, "pdf", page.trusted and same_origin(url, page.final_url), copy.licence)


def _site(client: Client, url: str) -> Site | None:
    """A service's rules hold for every URL at its origin, whoever gave the URL."""
    services = (arxiv, ntrs, crossref, europepmc, openalex, pmc)
    return next((service.SITE for service in services if same_origin(url, service.base(client))), None)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
