import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from zotero_folder import NOTE_IMAGE, WEB_LINK, ZoteroFolder

from pincite.errors import PinciteError
from pincite.schemas.works import Work
from pincite.sources.libraries import zotero_database
from pincite.sources.libraries.reader import is_library, read_library, watched_paths


@pytest.fixture
def zotero(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    with ZoteroFolder(tmp_path / "Zotero") as folder:
        yield folder


def titles(path):
    return [entry.work.title for entry in read_library(path).entries]


def state(paths):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()}


def test_an_item_gives_its_metadata_and_files(zotero):
    item = zotero.add_item(
        "Growth of <i>E. coli</i> in CO<sub>2</sub>",
        authors=[("Ed", "Itor", "editor"), ("Máté", "van Berg"), ("", "Mould Consortium")],
        tags=["to read"],
        date="2019-06-04 June 4, 2019",
        DOI="10.1000/ABC",
        extra="PMID: 123\nCitation Key: berg2019",
    )
    pdf = zotero.store(item, "Berg - 2019.pdf")
    zotero.store(item, "landing.html")
    zotero.link(item, None, WEB_LINK)
    zotero.insert("retractedItems", itemID=item)
    [entry], problems = read_library(zotero.path)
    assert entry.work == Work(
        title="Growth of E. coli in CO2",
        authors=["Máté van Berg", "Mould Consortium"],
        year=2019,
        doi="10.1000/abc",
        pmid="123",
        tags=["to read"],
        retracted=True,
    )
    assert (entry.place, entry.citekey, str(entry.identifier)) == ("item KEY00001", "berg2019", "doi:10.1000/abc")
    assert (entry.files, entry.absent, problems) == ([zotero.stored_path(pdf, "Berg - 2019.pdf")], [], [])


def test_other_item_types(zotero):
    zotero.add_item("Preprint", kind="preprint", archiveID="arXiv:2005.11401", citationKey="own", date="0000-00-00 ?")
    zotero.add_item(kind="case", caseName="A v. B", dateDecided="1999-00-00 1999")
    zotero.add_item(1984, kind="book", authors=[("Ed", "Itor", "editor"), ("Tran", "Slator", "translator")])
    alone = zotero.store(None, "alone.pdf")
    zotero.link(None, None, WEB_LINK)
    preprint, case, book, file = read_library(zotero.path).entries
    assert (preprint.citekey, str(preprint.identifier), preprint.work.year) == ("own", "arxiv:2005.11401", None)
    assert case.work == Work(title="A v. B", year=1999)
    assert book.work == Work(title="1984", authors=["Ed Itor"])
    assert (file.work, file.files) == (Work(), [zotero.stored_path(alone, "alone.pdf")])


def test_a_locked_library_is_read_with_its_log_and_left_untouched(zotero):
    zotero.add_item("Old")
    zotero.checkpoint()
    zotero.add_item("Only in the log")
    database = zotero.path / "zotero.sqlite"
    with closing(sqlite3.connect(database, timeout=0)) as other, pytest.raises(sqlite3.OperationalError, match="lock"):
        other.execute("SELECT * FROM items")
    assert b"Only in the log" not in database.read_bytes()
    before = state([zotero.path, *zotero.path.rglob("*")])
    assert titles(zotero.path) == titles(database) == ["Old", "Only in the log"]
    assert state([zotero.path, *zotero.path.rglob("*")]) == before


def test_nothing_is_created_beside_a_closed_library(zotero):
    zotero.add_item("One")
    zotero.database.close()
    assert titles(zotero.path) == ["One"]
    assert sorted(path.name for path in zotero.path.iterdir()) == ["storage", "zotero.sqlite"]


def test_an_unfinished_change_in_an_older_zotero_is_not_seen(tmp_path):
    with ZoteroFolder(tmp_path / "Zotero", journal_mode="DELETE") as zotero:
        zotero.add_item("Kept")
        zotero.database.executescript(
            "DROP TABLE deletedCollections; DROP TABLE retractedItems; PRAGMA cache_size = 1; BEGIN"
        )
        for number in range(50):
            zotero.add_item(f"Unfinished {number} " * 200)
        assert b"Unfinished" in (zotero.path / "zotero.sqlite").read_bytes()
        assert titles(zotero.path) == ["Kept"]


@pytest.mark.parametrize("changes", [1, 100])
def test_a_change_during_the_copy(zotero, monkeypatch, changes):
    zotero.add_item("First")
    copy, later = shutil.copyfile, [f"Later {number} " + "x" * 9000 for number in range(changes)]

    def copy_and_change(source, target):
        copy(source, target)
        if later:
            zotero.add_item(later.pop())
            zotero.checkpoint()

    monkeypatch.setattr(shutil, "copyfile", copy_and_change)
    monkeypatch.setattr(zotero_database, "_PAUSES", (0, 0, 0))
    if changes == 1:
        assert [title[:7] for title in titles(zotero.path)] == ["First", "Later 0"]
    else:
        with pytest.raises(PinciteError, match="kept changing"):
            read_library(zotero.path)


def test_collections_and_groups_are_tags_and_feeds_stay_out(zotero):
    mine = zotero.add_item("Mine", tags=["own tag"])
    top = zotero.add_collection("Thesis")
    zotero.add_collection("Methods", mine, parent=zotero.add_collection("Chapter 2", parent=top))
    zotero.add_collection("Unrelated", parent=top)
    zotero.add_item("Shared", library=zotero.add_library("Lab"))
    zotero.add_item("News", library=zotero.add_library("Nature", "feed"))
    assert {entry.work.title: entry.work.tags for entry in read_library(zotero.path).entries} == {
        "Mine": ["Chapter 2", "Methods", "Thesis", "own tag"],
        "Shared": ["Lab"],
    }


def test_the_trash_stays_out(zotero):
    kept, gone = zotero.add_item("Kept"), zotero.add_item("Gone")
    zotero.store(gone, "of a trashed item.pdf")
    zotero.trash(gone)
    zotero.trash(zotero.store(kept, "trashed.pdf"))
    zotero.trash(zotero.store(None, "trashed alone.pdf"))
    old = zotero.add_collection("Old", kept)
    zotero.add_collection("Within old", kept, parent=old)
    zotero.trash_collection(old)
    [entry] = read_library(zotero.path).entries
    assert (entry.work, entry.files, entry.absent) == (Work(title="Kept"), [], [])


def test_private_text_stays_out(zotero):
    item = zotero.add_item("Paper", abstractNote="secret", extra="secret: see 10.1000/secret and arXiv:2005.11401")
    zotero.annotate(zotero.store(item, "paper.pdf"), "secret")
    zotero.store(zotero.add_note(item, "secret"), "secret.png", mode=NOTE_IMAGE)
    zotero.add_note(None, "secret")
    [entry], problems = read_library(zotero.path)
    assert (entry.work, entry.identifier, problems) == (Work(title="Paper"), None, [])
    assert [path.name for path in entry.files] == ["paper.pdf"]


def test_a_late_attachment_is_noticed(zotero):
    item = zotero.add_item("Paper")
    before = state(watched_paths(zotero.path))
    attachment = zotero.store(item, "late.pdf", content=None)
    assert state(watched_paths(zotero.path)) != before
    assert read_library(zotero.path).entries[0][-2:] == ([], ["storage/KEY00002/late.pdf"])
    synced = zotero.stored_path(attachment, "late.pdf")
    synced.parent.mkdir()
    synced.touch()
    assert synced.parent.parent in watched_paths(zotero.path)
    assert read_library(zotero.path).entries[0][-2:] == ([synced], [])


def test_linked_files_need_their_base_directory(zotero, tmp_path):
    base = tmp_path / "Máté's papers"
    (base / "2019").mkdir(parents=True)
    files = [tmp_path / "elsewhere.pdf", base / "2019" / "linked.pdf"]
    for path in files:
        path.touch()
    item = zotero.add_item("Paper")
    zotero.link(item, files[0])
    zotero.link(item, "attachments:2019/linked.pdf")

    def write_profile(name, **preferences):
        profile = tmp_path / ".zotero" / "zotero" / name
        profile.mkdir(parents=True)
        lines = [f'user_pref("extensions.zotero.{key}", {json.dumps(str(to))});' for key, to in preferences.items()]
        (profile / "prefs.js").write_text("\n".join(lines))

    write_profile("another", dataDir=tmp_path / "Another", baseAttachmentPath=base)
    [entry], [(place, problem)] = read_library(zotero.path)
    assert (entry.files, entry.absent, place) == (files[:1], ["attachments:2019/linked.pdf"], entry.place)
    assert "`attachments`" in problem
    given = read_library(zotero.path, base)
    assert (given.entries[0].files, given.problems) == (files, [])
    write_profile("default", baseAttachmentPath=base)
    assert read_library(zotero.path) == given


def test_an_unreadable_library_is_never_an_empty_one(zotero, tmp_path):
    database = zotero.path / "zotero.sqlite"
    assert [is_library(path) for path in (zotero.path, database, tmp_path)] == [True, True, False]
    with pytest.raises(PinciteError, match="holds no references"):
        read_library(zotero.path)
    zotero.add_item("One")
    zotero.database.close()
    for content in (database.read_bytes()[:5000], b"not a database" * 100, b""):
        database.write_bytes(content)
        with pytest.raises(PinciteError, match="is damaged"):
            read_library(zotero.path)
    database.unlink()
    with pytest.raises(PinciteError, match="does not exist"):
        read_library(database)
    with pytest.raises(PinciteError, match="is not a library"):
        read_library(zotero.path)
