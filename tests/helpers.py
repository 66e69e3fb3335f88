"""Making documents and corpora for tests."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pymupdf
import pytest
import tomlkit

import pincite
from pincite.pipelines.context import Build
from pincite.pipelines.parse.document import parse_document
from pincite.pipelines.parse.options import ReadOptions
from pincite.pipelines.parse.pdf.ocr import recognise_page
from pincite.pipelines.publish.release import publish_so_far
from pincite.pipelines.steps import STEPS
from pincite.schemas.formats import FORMATS
from pincite.schemas.tables import TABLES
from pincite.sources.edit import add_sources, as_source
from pincite.warehouse.folder import CorpusFolder

CHECKOUT = Path(__file__).parent.parent
DATA = CHECKOUT.parent / "shared" / "data"
PAPERS = DATA / "papers"
needs_papers = pytest.mark.skipif(not PAPERS.exists(), reason="the real papers in ../shared are absent")

PROSE = (
    "The cultures were kept in the dark for six days and then weighed on a balance in the cold room. "
    "Each dish was turned once a day so that no side of it stayed nearer to the door than the others did. "
)


def build(corpus, *sources, embed=False, until="publish", **options):
    """Run the stages as the Dagster job does, without its seconds of start-up. Returns their tallies."""
    folder = CorpusFolder.locate(corpus)
    if sources:
        add_sources(folder, list(map(as_source, sources)))
    run = Build(folder, folder.settings(), publish_so_far=publish_so_far, **options)
    tallies = {}
    for name, stage in STEPS.items():
        if embed or name != "embeddings":
            tallies[name] = stage(run)
        if name == until:
            break
    return tallies


def cli(*arguments, corpus=None, check=True, **options):
    command = [sys.executable, "-m", "pincite", *map(str, arguments), *(["--corpus", corpus] if corpus else [])]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == 0 or not check, result.stderr
    return result


def configure(corpus, **sections):
    folder = CorpusFolder.locate(corpus)
    folder.create()
    settings = tomlkit.parse(folder.settings_file.read_text()).unwrap()
    folder.settings_file.write_text(tomlkit.dumps(settings | sections))


def rows(corpus, query):
    with pincite.open(corpus) as opened:
        return [tuple(row.values()) for row in opened.sql(query)]


def statuses(corpus):
    found = rows(corpus, "SELECT origin, status, reason FROM documents")
    return {Path(origin).name: (status, reason) for origin, status, reason in found}


def contents(corpus):
    return {table: rows(corpus, f"SELECT * FROM {table} ORDER BY ALL") for table in TABLES}


def write_records(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def paper(title="A study of damp cultures in the dark", text=PROSE * 3, **page_size):
    """A one-page PDF to add things to. Below y=400 the page is empty."""
    document = pymupdf.open()
    page = document.new_page(**page_size)
    page.insert_text((72, 100), title, fontsize=17, fontname="hebo")
    write(page, (72, 130, 520, 400), text)
    return document


def write(page, box, text, **style):
    assert page.insert_textbox(box, text, **{"fontsize": 10, **style}) >= 0, "the text does not fit"


def scan_of(document, turn=0):
    scan = pymupdf.open()
    for source in document:
        image = source.get_pixmap(matrix=pymupdf.Matrix(2.5, 2.5).prerotate(turn), colorspace=pymupdf.csGRAY)
        page = scan.new_page(width=image.width / 2.5, height=image.height / 2.5)
        page.insert_image(page.rect, pixmap=image)
    return scan


def read(path, **options):
    """Parse a file in this process, OCR included."""
    file_format, options = FORMATS[path.suffix], ReadOptions(**options)
    parsed = parse_document(path, file_format, options)
    ocr = {page: recognise_page(path, file_format, page, options) for page in parsed["wants_ocr"]}
    return parse_document(path, file_format, options, ocr) if ocr else parsed


def texts(parsed, *kinds):
    return [span["text"] for span in parsed["spans"] if not kinds or span["kind"] in kinds]


def whole_text(parsed):
    return " ".join(texts(parsed))


@contextmanager
def serving(corpus, *arguments):
    """The address of a running `pincite serve`."""
    command = [sys.executable, "-m", "pincite", "serve", "--port", "0", "--corpus", corpus, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+(?=/)", server.stderr.readline())[0]
        finally:
            server.terminate()
        assert "Traceback" not in (printed := server.stderr.read()), printed
