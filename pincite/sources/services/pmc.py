"""PubMed Central's open bucket: PDFs and JATS, each with its MD5."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from pincite.net.http import Client, Site
from pincite.schemas.works import Identifier, Scheme
from pincite.sources.services.records import Copy, Kind, Record, label, parse_xml, reading, record, unless_unknown

SITE = Site("PMC", 0.1)
SCHEMES: tuple[Scheme, ...] = ("pmcid",)

_FILES: dict[str, Kind] = {"pdf_url": "pdf", "xml_url": "jats"}


def base(client: Client) -> str:
    return client.settings.services.pmc.rstrip("/")


def lookup(client: Client, pmcid: Identifier) -> Record | None:
    """The latest version of the article."""
    with unless_unknown(), reading(SITE.name):
        params = {"list-type": "2", "prefix": f"{pmcid.value}.", "delimiter": "/"}
        listing = parse_xml(client.get(f"{base(client)}/", SITE, params))
        if not listing.tag.endswith("ListBucketResult"):
            raise ValueError("not a listing")
        folders = " ".join(prefix.text or "" for prefix in listing.findall("{*}CommonPrefixes/{*}Prefix"))
        if versions := re.findall(rf"\b{re.escape(pmcid.value)}\.(\d+)/", folders):
            name = f"{pmcid.value}.{max(map(int, versions))}"
            article = json.loads(client.get(f"{base(client)}/{name}/{name}.json", SITE))
            licence = label(article.get("license_code"))
            return record(
                {"doi": article.get("doi"), "pmid": article.get("pmid"), "pmcid": pmcid.value},
                [_copy(client, article[key], kind, licence) for key, kind in _FILES.items() if article.get(key)],
                title=article.get("title"),
                retracted=article.get("is_retracted"),
            )
    return None


def _copy(client: Client, s3_url: str, kind: Kind, licence: str | None) -> Copy:
    parts = urlsplit(s3_url)
    md5 = parse_qs(parts.query).get("md5", [""])[0].lower()
    return Copy(f"{base(client)}/{parts.path.lstrip('/')}", kind, True, licence, md5 or None)
