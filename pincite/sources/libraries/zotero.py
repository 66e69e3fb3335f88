"""Reading the items in Zotero's database. Notes, annotations and abstracts are never selected."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pincite.sources.libraries.entries import Draft
from pincite.sources.libraries.zotero_database import open_copy

# Legal and other item types have their own names for these.
_TITLES = ("title", "caseName", "nameOfAct", "subject")
_DATES = ("date", "dateDecided", "dateEnacted", "issueDate")
_WHEREABOUTS = ("url", "archiveID", "publicationTitle", "reportNumber")
_WANTED = (*_TITLES, *_DATES, *_WHEREABOUTS, "DOI", "PMID", "PMCID", "citationKey", "extra")

_ADD_NEWER_TABLES = """
    CREATE TABLE IF NOT EXISTS deletedCollections (collectionID INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS retractedItems (itemID INTEGER PRIMARY KEY);
"""
# Link modes 0 to 2 are files; 3 is a link to the web, and 4 a picture in a note.
_ITEMS = """
    SELECT itemID, key, typeName = 'attachment', itemID IN (SELECT itemID FROM retractedItems)
    FROM items JOIN itemTypes USING (itemTypeID) JOIN libraries USING (libraryID)
    WHERE libraries.type != 'feed' AND typeName NOT IN ('note', 'annotation')
        AND itemID NOT IN (SELECT itemID FROM deletedItems)
        AND itemID NOT IN (SELECT itemID FROM itemAttachments WHERE parentItemID IS NOT NULL OR linkMode > 2)
    ORDER BY itemID
"""
_ATTACHMENTS = """
    SELECT coalesce(parentItemID, itemID), key, path FROM itemAttachments JOIN items USING (itemID)
    WHERE linkMode <= 2 AND path != '' AND itemID NOT IN (SELECT itemID FROM deletedItems)
    ORDER BY itemID
"""
_FIELDS = f"""
    SELECT itemID, fieldName, CAST(value AS TEXT)
    FROM itemData JOIN fields USING (fieldID) JOIN itemDataValues USING (valueID)
    WHERE fieldName IN {_WANTED} AND value IS NOT NULL
"""
_CREATORS = """
    SELECT itemID, creatorType, coalesce(firstName, '') || ' ' || coalesce(lastName, '')
    FROM itemCreators JOIN creators USING (creatorID) JOIN creatorTypes USING (creatorTypeID)
    ORDER BY itemID, orderIndex
"""
# Walking down from the top leaves out everything below a collection that is in the trash.
_TAGS = """
    WITH RECURSIVE
        kept AS (SELECT * FROM collections WHERE collectionID NOT IN (SELECT collectionID FROM deletedCollections)),
        named(collectionID, name) AS (
            SELECT collectionID, collectionName FROM kept WHERE parentCollectionID IS NULL
            UNION SELECT kept.collectionID, name FROM kept JOIN named ON parentCollectionID = named.collectionID
            UNION SELECT kept.collectionID, collectionName
                FROM kept JOIN named ON parentCollectionID = named.collectionID
        )
    SELECT itemID, name FROM collectionItems JOIN named USING (collectionID)
    UNION SELECT itemID, name FROM itemTags JOIN tags USING (tagID)
    UNION SELECT itemID, name FROM items JOIN "groups" USING (libraryID)
    ORDER BY 1, 2
"""


def read_drafts(folder: Path) -> Iterator[Draft]:
    with open_copy(folder) as database:
        database.executescript(_ADD_NEWER_TABLES)
        items = database.execute(_ITEMS).fetchall()
        fields, creators, tags, attachments = (
            _by_item(database, query) for query in (_FIELDS, _CREATORS, _TAGS, _ATTACHMENTS)
        )
    for item, key, is_file, retracted in items:
        # A standalone file's title is only its name, and would hide the title in the paper itself.
        values = defaultdict(str, [] if is_file else fields[item])
        yield Draft(
            f"item {key}",
            citekey=values["citationKey"],
            title=" ".join(values[name] for name in _TITLES),
            authors=_authors(creators[item]),
            date=" ".join(values[name] for name in _DATES),
            doi=values["DOI"],
            pmid=values["PMID"],
            pmcid=values["PMCID"],
            whereabouts=[values[name] for name in _WHEREABOUTS],
            extra=values["extra"],
            tags=[name for (name,) in tags[item]],
            attachments=[_path(*attachment) for attachment in attachments[item]],
            retracted=bool(retracted) or None,
        )


def _by_item(database: sqlite3.Connection, query: str) -> dict[int, list[tuple[Any, ...]]]:
    rows = defaultdict(list)
    for row in database.execute(query):
        rows[row[0]].append(row[1:])
    return rows


def _authors(creators: list[tuple[str, str]]) -> list[str]:
    """With no authors, those in the first role stand in: editors, inventors and the like."""
    authors = [name for role, name in creators if role == "author"]
    return authors or [name for role, name in creators if role == creators[0][0]]


def _path(key: str, path: str) -> str:
    return f"storage/{key}/{path.removeprefix('storage:')}" if path.startswith("storage:") else path
