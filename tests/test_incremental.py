import json
import random
import shutil

import pymupdf
import pytest
from helpers import PROSE, build, cli, configure, contents, paper, rows, statuses, write_records

import pincite
from pincite import PinciteError
from pincite.sources.edit import add_sources, as_source
from pincite.warehouse.folder import CorpusFolder

PER_DOCUMENT = ("parse", "ocr", "screen", "chunks", "embeddings")
WORDS = ["moss", "salt", "enzyme", "tide", "granite", "spore", "lantern", "rain", "cliff", "dusk", "winter", "chloride"]


def new_work(tallies):
    return {stage: tallies[stage].new for stage in PER_DOCUMENT if stage in tallies and tallies[stage].new}


def notes(papers, count):
    for number in range(count):
        (papers / f"{number}.txt").write_text(f"Note on {WORDS[number]}.")


@pytest.mark.parametrize("seed", [1, 2])
def test_any_sequence_of_changes_equals_a_clean_build(corpus, papers, tmp_path, seed):
    chance = random.Random(seed)

    def sentence():
        return " ".join(chance.choices(WORDS, k=12)).capitalize() + "."

    def rewrite(path):
        if path.suffix == ".pdf":
            paper(sentence()[:40], sentence() * 4).save(path)
        else:
            path.write_text(f"{sentence()}\n\n{sentence()}")

    def name():
        return papers / f"{chance.random()}{chance.choice(['.pdf', '.txt'])}"

    records = write_records(tmp_path / "records.jsonl", *({"_id": key, "text": sentence()} for key in "abc"))
    changes = [
        lambda path: rewrite(name()),
        rewrite,
        lambda path: path.unlink(),
        lambda path: path.rename(name().with_suffix(path.suffix)),
        lambda path: shutil.copy(path, name().with_suffix(path.suffix)),
        lambda path: path.write_bytes(b""),
        lambda path: write_records(records, *({"_id": key, "text": sentence()} for key in chance.sample("abcd", 3))),
    ]
    for _ in range(6):
        rewrite(name())
    build(corpus, papers, records, embed=True)
    for round_ in range(3):
        for change in chance.sample(changes, 4):
            change(chance.choice(sorted(papers.iterdir())))
        build(corpus, embed=round_ != 1)

    build(tmp_path / "clean", papers, records, embed=True)
    assert contents(corpus) == contents(tmp_path / "clean")
    with pincite.open(corpus) as grown, pincite.open(tmp_path / "clean") as clean:
        for mode in ("keyword", "dense"):
            assert grown.search("salt tide", 99, mode) == clean.search("salt tide", 99, mode) != []


def test_only_what_changed_is_worked_on(corpus, papers):
    notes(papers, 3)
    paper().save(papers / "study.pdf")
    assert new_work(build(corpus, papers, embed=True)) == {"parse": 4, "screen": 4, "chunks": 4, "embeddings": 4}
    with pincite.open(corpus) as first:
        snapshot, hit = first.status()["snapshot"], first.search("cultures")[0]

    assert new_work(build(corpus, embed=True)) == {}
    assert [path.name for path in (corpus / "snapshots").glob("*/")] == [snapshot]

    (papers / "0.txt").rename(papers / "renamed.txt")
    tallies = build(corpus, embed=True)
    assert (new_work(tallies), tallies["keyword_index"].new, tallies["vector_index"].new) == ({}, 0, 0)
    assert "renamed.txt" in statuses(corpus)

    with pymupdf.open(papers / "study.pdf") as document:
        page = document[0]
        page.add_highlight_annot(page.search_for("kept in the dark"))
        page.add_text_annot((200, 135), "my private remark")
        document.saveIncr()
    assert new_work(build(corpus, embed=True)) == {"parse": 1}
    with pincite.open(corpus) as highlighted:
        assert highlighted.passage(hit["anchor"])["text"] == hit["text"]

    (papers / "1.txt").unlink()
    assert new_work(build(corpus)) == {}
    assert "salt" not in str(contents(corpus))
    with pincite.open(corpus) as smaller:
        assert len(smaller.search("salt", 99, "dense")) == smaller.status()["counts"]["chunks"]
    assert "salt" not in json.loads(next(corpus.glob("snapshots/*/keywords/vocab.index.json")).read_text())


@pytest.mark.parametrize(
    ("accident", "message"),
    [
        (shutil.rmtree, "does not exist"),
        (lambda papers: [path.unlink() for path in papers.iterdir()], "holds no papers"),
        (lambda papers: [path.unlink() for path in papers.glob("[1-4].txt")], "lost 4 of its 5"),
    ],
)
def test_a_source_that_vanishes_deletes_nothing_until_the_user_says_so(corpus, papers, accident, message):
    notes(papers, 5)
    build(corpus, papers)
    before = contents(corpus)
    accident(papers)
    for _ in range(2):
        with pytest.raises(PinciteError, match=message):
            build(corpus)
    assert contents(corpus) == before

    cli("remove", "--missing", corpus=corpus)
    build(corpus)
    assert len(statuses(corpus)) == len(list(papers.glob("*")))
    assert len(json.loads(cli("search", "note", "--json", corpus=corpus).stdout)) == len(statuses(corpus))


def test_remove_takes_a_file_a_paper_a_record_or_a_source_and_add_undoes_it(corpus, papers, tmp_path):
    notes(papers, 3)
    shutil.copy(papers / "1.txt", papers / "copy.txt")
    records = write_records(tmp_path / "r.jsonl", *({"_id": key, "text": key} for key in ("a/1", "b")))
    build(corpus, papers, records)
    ((citekey,),) = rows(corpus, "SELECT citekey FROM papers JOIN documents USING (paper_id) WHERE copies <> []")
    cli("remove", papers / "0.txt", citekey, "a/1", corpus=corpus)
    build(corpus)
    assert set(statuses(corpus)) == {"2.txt", "r.jsonl#b"}
    assert len(list(papers.iterdir())) == 4

    cli("add", papers / "0.txt", corpus=corpus)
    cli("remove", records, corpus=corpus)
    build(corpus)
    assert set(statuses(corpus)) == {"0.txt", "2.txt"}


def test_a_scan_skips_hidden_files_corpora_and_unnamed_json_lines(papers):
    notes(papers, 1)
    for name in (
        ".hidden.txt",
        ".git/a.txt",
        "~$lock.docx",
        "other/pincite.toml",
        "other/a.txt",
        "log.jsonl",
        "a.xlsx",
    ):
        (papers / name).parent.mkdir(exist_ok=True)
        (papers / name).write_text("text")
    (papers / "UPPER.TXT").write_text("More text.")
    (papers / "loop").symlink_to(papers)
    build(papers / "corpus", papers)
    build(papers / "corpus")
    assert set(statuses(papers / "corpus")) == {"0.txt", "UPPER.TXT"}
    assert "1 .jsonl, 1 .xlsx" in cli("status", corpus=papers / "corpus").stdout


def test_unused_work_stays_thirty_days(corpus, papers):
    notes(papers, 3)
    build(corpus, papers)
    (papers / "0.txt").unlink()

    def after_days(days):
        ledger = corpus / "state" / "unused.json"
        ledger.write_text(
            json.dumps({name: since - days * 86400 for name, since in json.loads(ledger.read_text()).items()})
        )
        assert new_work(build(corpus)) == {}
        return len(list(corpus.glob("blobs/*/*")))

    assert (after_days(0), after_days(29), after_days(2)) == (3, 3, 2)
    notes(papers, 3)
    assert build(corpus)["parse"] == (1, 2, 0)


def test_a_long_stage_publishes_words_before_it_has_all_the_vectors(corpus, tmp_path, capsys):
    configure(corpus, build={"publish_every": 0, "workers": 1})
    records = write_records(tmp_path / "r.jsonl", *({"_id": n, "text": f"{PROSE} {n}\n\n" * 10} for n in range(12)))
    build(corpus, records, embed=True, until="embeddings")
    with pincite.open(corpus) as early:
        counts = early.status()["counts"]
        assert counts["papers"] == 12
        assert 0 < counts["vectors"] < counts["chunks"]
        assert len({hit["paper_id"] for hit in early.search("cultures", 500)}) == 12


def test_settings_keep_their_comments_and_mistakes_are_named(corpus, papers):
    notes(papers, 1)
    corpus.mkdir()
    settings, folder = corpus / "pincite.toml", CorpusFolder.locate(corpus)
    settings.write_text("\ufeff# mine\r\n[limits]\r\npages = 9\r\n")
    add_sources(folder, [as_source(papers, ["a tag"])])
    assert "# mine" in settings.read_text()
    assert (folder.settings().limits.pages, folder.settings().sources[0].tags) == (9, ["a tag"])
    for text, message in (
        ("[limits]\npagez = 1", "limits.pagez"),
        ("format = 2", "Upgrade"),
        ("a = ", "not valid TOML"),
    ):
        settings.write_text(text)
        with pytest.raises(PinciteError, match=message):
            folder.settings()


def test_a_folder_of_the_users_own_is_not_taken_over(corpus, papers):
    notes(papers, 1)
    (corpus / "cache").mkdir(parents=True)
    with pytest.raises(PinciteError, match="your own"):
        build(corpus, papers)
