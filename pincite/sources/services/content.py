"""Whether downloaded bytes are what they claim to be."""

import re
import zipfile
from pathlib import Path, PurePosixPath

from bs4 import BeautifulSoup
from lxml import etree
from urllib3.util import parse_url

from pincite.errors import DocumentError, TransientError
from pincite.net.http import Downloaded
from pincite.schemas.formats import FORMATS
from pincite.schemas.works import Work
from pincite.sources.services.records import Kind, given_first, identifier, parse_xml, plain

_EDGE_BYTES = 1 << 16
_PAGE_BYTES = 1 << 21
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?>\s+|<\?.*?\?>|<!--.*?-->)*+"
_HTML = re.compile(_PROLOGUE + rb"<(?:!doctype html|html|head|body)\b", re.I | re.S)
_JATS = re.compile(_PROLOGUE + rb"<(?:!DOCTYPE\s+)?(?:article|pmc-articleset)[\s>]", re.S)
_BOT_CHECK = re.compile(
    rb"<title>\s*(?:just a moment|attention required|access denied|checking your browser|client challenge)\W*[<|-]",
    re.I,
)
_TEXT_TYPES = {"text/plain": "text", "text/markdown": "markdown", "text/x-tex": "latex", "application/x-tex": "latex"}


def checked_format(path: Path, downloaded: Downloaded, kind: Kind) -> str:
    """The file's format, going by its bytes. Raises if it is cut short, or is not what was asked for or announced."""
    sender = downloaded.sender
    with path.open("rb") as file:
        head = file.read(_EDGE_BYTES)
        file.seek(max(downloaded.size - _EDGE_BYTES, 0))
        tail = file.read()
    named = [FORMATS.get(_suffix(url)) for url in (downloaded.url, downloaded.final_url)]
    found = _format(path, head, downloaded.media_type, named)
    claimed = ["pdf" if downloaded.media_type == "application/pdf" else None, *named]
    expected = kind if kind in ("pdf", "jats") else next((one for one in claimed if one in ("pdf", "docx")), found)
    if found != expected or found is None or (found == "html" and _BOT_CHECK.search(head)):
        sent = "a web page" if found == "html" else "an empty file" if not head else "something unreadable"
        wanted = {"pdf": "a PDF", "jats": "JATS", "docx": "a DOCX file"}.get(expected or "", "a paper")
        raise DocumentError(f"{sender} sent {sent} in place of {wanted}")
    # A linearised PDF has a first end marker near its start, which points nowhere.
    if found == "pdf" and b"%%EOF" not in re.sub(rb"startxref\s+0\s+%%EOF", b"", tail):
        raise TransientError(f"{sender} sent a PDF that is cut short")
    if found == "jats":
        _check_jats(path, sender)
    return found


def read_landing_page(path: Path) -> tuple[Work, str | None]:
    """What a page's `citation_` tags say of the paper, and their link to its PDF."""
    with path.open("rb") as file:
        page = BeautifulSoup(file.read(_PAGE_BYTES), "lxml")
    tags = [(str(tag.get("name")).lower(), str(tag.get("content") or "").strip()) for tag in page.find_all("meta")]
    first = dict(reversed(tags))
    doi = identifier("doi", first.get("citation_doi"))
    year = re.search(r"\d{4}", first.get("citation_publication_date") or first.get("citation_date") or "")
    authors = [plain(given_first(value)) for name, value in tags if name == "citation_author"]
    work = Work(
        title=plain(first.get("citation_title")),
        authors=list(filter(None, authors)) or None,
        year=int(year[0]) if year else None,
        doi=doi.value if doi and doi.scheme == "doi" else None,
    )
    return work, first.get("citation_pdf_url")


def _suffix(url: str) -> str:
    return PurePosixPath(parse_url(url).path or "").suffix.lower()


def _format(path: Path, head: bytes, media_type: str, named: list[str | None]) -> str | None:
    if _HTML.match(head):
        return "html"
    if b"%PDF-" in head[:1024]:
        return "pdf"
    if head.startswith(_IMAGES):
        return "image"
    if head.startswith(b"PK"):
        return "docx" if _is_docx(path) else None
    if b"\0" in head or not head.strip():
        return None
    if media_type == "text/html" and not re.search(rb"<front[\s>]", head):
        return "html"
    if _JATS.match(head):
        return "jats"
    return next((one for one in named if one in (*_TEXT_TYPES.values(), "html")), _TEXT_TYPES.get(media_type))


def _is_docx(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.startswith("word/") for name in archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def _check_jats(path: Path, sender: str) -> None:
    try:
        article = parse_xml(path.read_bytes())
    except etree.XMLSyntaxError:
        raise TransientError(f"{sender} sent XML that is cut short or broken") from None
    if article.find(".//{*}body") is None:
        raise DocumentError(f"{sender} has only the abstract, without the full text")
