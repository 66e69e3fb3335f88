import json
import os
import subprocess
import sys
import time

import misbehaving
import psutil
import pymupdf
import pytest
from helpers import PROSE, build, cli, configure, paper, rows, statuses

import pincite
from pincite import PinciteError
from pincite.pipelines.workers import Task, run_tasks


def test_each_bad_file_fails_alone_with_its_cause_and_is_not_retried(corpus, papers):
    paper().save(papers / "good.pdf")
    paper("A locked study of lichen", "Lichen is slow. " * 9).save(
        papers / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame"
    )
    long = paper("A long study of ferns", "Ferns unroll. " * 9)
    long.fullcopy_page(0)
    long.fullcopy_page(0)
    long.save(papers / "long.pdf")
    blank = pymupdf.open()
    blank.new_page()
    blank.save(papers / "blank.pdf")
    whole = (papers / "good.pdf").read_bytes()
    contents = {
        "empty.pdf": (b"", "empty"),
        "truncated.pdf": (whole[: len(whole) * 3 // 4], "truncated"),
        "page.pdf": (b"\n<!DOCTYPE html><p>Enable JavaScript</p>", "web page"),
        "noise.pdf": (b"\x00\x01" * 99, "not a PDF"),
        "huge.pdf": (whole * 999, "limits.file_mb"),
        "old.docx": (b"\xd0\xcf\x11\xe0", "save it again"),
        "cut.xml": (b"<article><front>", "truncated"),
        "feed.xml": (b"<rss/>", "not a JATS"),
        "photo.png": (b"\x89PNG\r\n\x1a\nbroken", "image is damaged"),
        "wide.txt": ("text".encode("utf-16"), "UTF-8"),
    }
    for name, (content, _) in contents.items():
        (papers / name).write_bytes(content)
    os.mkfifo(papers / "pipe.pdf")
    (papers / "link.pdf").symlink_to("nowhere")
    configure(corpus, limits={"pages": 2, "file_mb": 0.5})

    assert "15 failed" in cli("build", papers, "--keyword-only", corpus=corpus).stdout
    causes = {name: cause for name, (_, cause) in contents.items()}
    causes |= {
        "locked.pdf": "--password",
        "long.pdf": "limits.pages",
        "blank.pdf": "no text",
        "pipe.pdf": "ordinary",
        "link.pdf": "cannot be read",
    }
    report = cli("status", corpus=corpus).stdout.splitlines()
    for name, cause in causes.items():
        assert cause in next(line for line in report if f"/{name}:" in line)
    assert statuses(corpus)["good.pdf"] == ("indexed", None)

    batches = set(corpus.glob("cache/*/*"))
    build(corpus)
    assert set(corpus.glob("cache/*/*")) == batches

    configure(corpus, limits={"file_mb": 0.5})
    cli("build", "--keyword-only", "--password", "sesame", corpus=corpus)
    assert statuses(corpus)["locked.pdf"] == statuses(corpus)["long.pdf"] == ("indexed", None)
    assert (corpus / "passwords.txt").stat().st_mode & 0o077 == 0
    with pincite.open(corpus) as opened:
        assert opened.page_image(opened.search("lichen")[0]["anchor"])


def test_a_hang_a_crash_or_bloat_fails_that_task_alone():
    tasks = [Task(name, getattr(misbehaving, name)) for name in ("hang", "segfault", "bloat", "fail", "plod")]
    results = {key: str(result) for tick in run_tasks(tasks, 2, 3, memory_mb=400) for key, result in tick.items()}
    assert "timed out" in results["hang"]
    assert "crashed" in results["segfault"]
    assert "400 MB" in results["bloat"]
    assert "could not be read" in results["fail"]
    assert results["plod"] == "done"


def test_a_worker_that_hangs_in_native_code_does_not_outlive_a_killed_parent(tmp_path):
    mark = tmp_path / "pid"
    with subprocess.Popen([sys.executable, misbehaving.__file__, mark]) as parent:
        while parent.poll() is None and not (mark.exists() and mark.read_text()):
            time.sleep(0.05)
        worker = psutil.Process(int(mark.read_text()))
        parent.kill()
    for _ in range(300):
        if not worker.is_running() or worker.status() == "zombie":
            return
        time.sleep(0.1)
    pytest.fail("the worker is still there")


def test_json_lines_as_people_save_them_with_bad_lines_named(corpus, tmp_path):
    lines = [
        json.dumps({"_id": 1, "title": "First", "text": f"One.\r\n\r\n{PROSE}", "year": "2020", "tags": ["x"]}),
        "",
        json.dumps({"ID": "b", "Title": None, "Text": "Lone \ud835 surrogate"}),
        "{broken",
        json.dumps({"_id": 1, "text": "Again"}),
        json.dumps({"_id": "c"}),
    ]
    records = tmp_path / "r.jsonl"
    records.write_text("\ufeff" + "\r\n".join(lines), newline="")
    build(corpus, records)
    assert rows(corpus, "SELECT citekey, title, year, tags FROM papers ORDER BY 1") == [
        ("1", "First", 2020, ["x"]),
        ("b", None, None, []),
    ]
    assert rows(corpus, "SELECT count(*) FROM spans WHERE kind = 'paragraph'") == [(3,)]
    found = statuses(corpus)
    assert "not valid JSON" in found["r.jsonl:4"][1]
    assert "also on line 1" in found["r.jsonl:5"][1]
    assert "text: Field required" in found["r.jsonl:6"][1]

    records.write_text("")
    with pytest.raises(PinciteError, match="holds no records"):
        build(corpus)


def test_a_file_name_that_is_not_utf8(corpus, papers):
    (papers / os.fsdecode(b"caf\xe9.txt")).write_text("A note.")
    build(corpus, papers)
    assert statuses(corpus) == {"caf\ufffd.txt": ("indexed", None)}
