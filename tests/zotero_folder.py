"""A Zotero data folder, held open as Zotero holds it: under an exclusive lock, with changes in a write-ahead log."""

import sqlite3
from pathlib import Path

# The tables and columns of Zotero 7 that say what a library holds.
SCHEMA = """
CREATE TABLE libraries (libraryID INTEGER PRIMARY KEY, type TEXT NOT NULL);
CREATE TABLE groups (groupID INTEGER PRIMARY KEY, libraryID INT NOT NULL UNIQUE, name TEXT NOT NULL);
CREATE TABLE feeds (libraryID INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE itemTypes (itemTypeID INTEGER PRIMARY KEY, typeName TEXT);
CREATE TABLE items (
    itemID INTEGER PRIMARY KEY, itemTypeID INT NOT NULL, dateModified TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    libraryID INT NOT NULL, key TEXT NOT NULL, UNIQUE (libraryID, key)
);
CREATE TABLE fields (fieldID INTEGER PRIMARY KEY, fieldName TEXT);
CREATE TABLE itemDataValues (valueID INTEGER PRIMARY KEY, value UNIQUE);
CREATE TABLE itemData (itemID INT, fieldID INT, valueID, PRIMARY KEY (itemID, fieldID));
CREATE TABLE creatorTypes (creatorTypeID INTEGER PRIMARY KEY, creatorType TEXT);
CREATE TABLE creators (creatorID INTEGER PRIMARY KEY, firstName TEXT, lastName TEXT, fieldMode INT);
CREATE TABLE itemCreators (itemID INT NOT NULL, creatorID INT NOT NULL, creatorTypeID INT NOT NULL, orderIndex INT);
CREATE TABLE tags (tagID INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE itemTags (itemID INT NOT NULL, tagID INT NOT NULL, type INT NOT NULL DEFAULT 0);
CREATE TABLE collections (
    collectionID INTEGER PRIMARY KEY, collectionName TEXT NOT NULL, parentCollectionID INT, libraryID INT NOT NULL
);
CREATE TABLE collectionItems (collectionID INT NOT NULL, itemID INT NOT NULL);
CREATE TABLE itemAttachments (itemID INTEGER PRIMARY KEY, parentItemID INT, linkMode INT, path TEXT);
CREATE TABLE itemNotes (itemID INTEGER PRIMARY KEY, parentItemID INT, note TEXT, title TEXT);
CREATE TABLE itemAnnotations (itemID INTEGER PRIMARY KEY, parentItemID INT NOT NULL, text TEXT, comment TEXT);
CREATE TABLE deletedItems (itemID INTEGER PRIMARY KEY);
CREATE TABLE deletedCollections (collectionID INTEGER PRIMARY KEY);
CREATE TABLE retractedItems (itemID INTEGER PRIMARY KEY, data TEXT, flag INT DEFAULT 0);
INSERT INTO libraries VALUES (1, 'user');
"""
MY_LIBRARY = 1
STORED, LINKED, WEB_LINK, NOTE_IMAGE = 0, 2, 3, 4


class ZoteroFolder:
    """Use it in a `with` block, whose end closes Zotero. Each method that adds something returns its id."""

    def __init__(self, path, journal_mode="WAL"):
        self.path = Path(path)
        (self.path / "storage").mkdir(parents=True)
        self.database = sqlite3.connect(self.path / "zotero.sqlite", isolation_level=None)
        self.database.executescript(
            f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN; {SCHEMA} COMMIT;
            PRAGMA journal_mode = {journal_mode}; PRAGMA wal_autocheckpoint = 0;"""
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.database.close()

    def add_item(self, title=None, *, kind="journalArticle", library=MY_LIBRARY, authors=(), tags=(), **fields):
        """`fields` have Zotero's names (DOI, date, extra). An author is (given, family) or (given, family, role)."""
        item = self.database.execute("SELECT count(*) + 1 FROM items").fetchone()[0]
        kind_id = self._id("itemTypes", typeName=kind)
        self.insert("items", itemID=item, itemTypeID=kind_id, libraryID=library, key=self.key(item))
        for name, value in (fields | ({"title": title} if title else {})).items():
            field_id, value_id = self._id("fields", fieldName=name), self._id("itemDataValues", value=value)
            self.insert("itemData", itemID=item, fieldID=field_id, valueID=value_id)
        for order, (given, family, *role) in enumerate(authors):
            creator = self._id("creators", firstName=given, lastName=family, fieldMode=int(not given))
            role_id = self._id("creatorTypes", creatorType=role[0] if role else "author")
            self.insert("itemCreators", itemID=item, creatorID=creator, creatorTypeID=role_id, orderIndex=order)
        for tag in tags:
            self.insert("itemTags", itemID=item, tagID=self._id("tags", name=tag))
        return item

    def store(self, parent, name, content=b"%PDF-1.7", mode=STORED):
        """With no parent it stands alone. With no content it has not been synced to this machine."""
        attachment = self.link(parent, f"storage:{name}", mode)
        if content is not None:
            self.stored_path(attachment, name).parent.mkdir()
            self.stored_path(attachment, name).write_bytes(content)
        return attachment

    def link(self, parent, path, mode=LINKED):
        """`path` is absolute, or `attachments:` and a path within the base directory."""
        found = self.database.execute("SELECT libraryID FROM items WHERE itemID = ?", [parent]).fetchone()
        attachment = self.add_item("PDF", kind="attachment", library=found[0] if found else MY_LIBRARY)
        return self.insert(
            "itemAttachments", itemID=attachment, parentItemID=parent, linkMode=mode, path=path and str(path)
        )

    def add_note(self, parent, text):
        note = self.add_item(kind="note")
        return self.insert("itemNotes", itemID=note, parentItemID=parent, note=f"<p>{text}</p>", title=text)

    def annotate(self, attachment, text):
        annotation = self.add_item(kind="annotation")
        return self.insert("itemAnnotations", itemID=annotation, parentItemID=attachment, text=text, comment=text)

    def add_collection(self, name, *items, parent=None, library=MY_LIBRARY):
        collection = self.insert("collections", collectionName=name, parentCollectionID=parent, libraryID=library)
        for item in items:
            self.insert("collectionItems", collectionID=collection, itemID=item)
        return collection

    def add_library(self, name, kind="group"):
        """A group or a feed."""
        library = self.insert("libraries", type=kind)
        self.insert(f"{kind}s", libraryID=library, name=name)
        return library

    def trash(self, item):
        self.insert("deletedItems", itemID=item)

    def trash_collection(self, collection):
        self.insert("deletedCollections", collectionID=collection)

    def checkpoint(self):
        """Move what is in the log into the database."""
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def key(self, item):
        return f"KEY{item:05}"

    def stored_path(self, attachment, name):
        return self.path / "storage" / self.key(attachment) / name

    def insert(self, table, **row):
        statement = f'INSERT INTO "{table}" ({", ".join(row)}) VALUES ({", ".join("?" * len(row))})'
        return self.database.execute(statement, list(row.values())).lastrowid

    def _id(self, table, **row):
        query = f"SELECT rowid FROM {table} WHERE {' AND '.join(f'{name} = ?' for name in row)}"
        found = self.database.execute(query, list(row.values())).fetchone()
        return found[0] if found else self.insert(table, **row)
