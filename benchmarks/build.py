"""pincite beside the stock recipe, on PDFs that each have a JATS twin: `python benchmarks/build.py PAIRS SCORER`.

SCORER is a script that takes a folder of XML and a folder of text, and prints how much of the XML is intact.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from common import as_text, measure, pincite, read_fully

from pincite.models.encoder import prepare_encoder
from pincite.models.reranker import prepare_reranker
from pincite.pipelines.parse.markup.jats import read_jats
from pincite.pipelines.parse.reading import Reading
from pincite.pipelines.screen.marks import screen_document
from pincite.pipelines.workers import Task, run_tasks
from pincite.schemas.records import Parsed
from pincite.schemas.settings import EncoderSettings, ScreenSettings, SearchSettings
from pincite.text.fold import squeezed


def read_and_screen(pdfs: list[Path]) -> tuple[list[Parsed], list[float], float, float]:
    """In one fresh worker. The parse's CPU time includes its imports, OCR and the visibility check."""
    parsed = [read_fully(path) for path in pdfs]
    parsing = time.process_time()
    scores = [score for document in parsed for score in screen_document(document)["scores"]]
    return parsed, scores, parsing, time.process_time() - parsing


def compare_builds(scratch: Path) -> None:
    stock = measure(sys.executable, Path(__file__).with_name("stock.py"), scratch / "pdfs", scratch / "stock")
    print(f"stock recipe: {stock.seconds:.0f} s, {stock.peak_mb:.0f} MB")
    for name, corpus, *flags in (
        ("full build", "full"),
        ("keyword-only build", "words", "--keyword-only"),
        ("nothing new", "full"),
    ):
        cost = pincite("build", scratch / "pdfs", "--corpus", scratch / corpus, *flags)
        print(f"{name}: {cost.seconds:.1f} s, {stock.seconds / cost.seconds:.1f} times as fast, {cost.peak_mb:.0f} MB")

    importing = statistics.median(
        measure(sys.executable, "-c", "import sentence_transformers").seconds for _ in range(3)
    )
    for mode in ("hybrid", "keyword"):
        search = statistics.median(
            pincite("search", "basil oil", "--mode", mode, "--corpus", scratch / "full").seconds for _ in range(3)
        )
        print(f"cold {mode} search: {search:.2f} s, {search / importing:.2f} of importing sentence_transformers")


def compare_parsing(scratch: Path, pairs: Path, scorer: Path) -> None:
    pdfs = sorted((scratch / "pdfs").iterdir())
    ticks = run_tasks([Task("all", partial(read_and_screen, pdfs))], 1, 600)
    ((parsed, scores, parsing, screening),) = (result for finished in ticks for result in finished.values())
    peer = float((scratch / "stock" / "cpu-seconds").read_text())
    print(
        f"{len(pdfs)} PDFs, {sum(len(document['pages']) for document in parsed)} pages; pymupdf4llm: {peer:.0f} CPU s"
    )
    print(f"parsing: {parsing:.1f} CPU s, 1/{peer / parsing:.1f}; with screening: 1/{peer / (parsing + screening):.1f}")
    print(f"flagged spans: {sum(score >= ScreenSettings().flag_at for score in scores)} of {len(scores)}")

    (scratch / "pincite").mkdir()
    titles = dois = wrong_dois = 0
    for path, document in zip(pdfs, parsed, strict=True):
        (scratch / "pincite" / f"{path.stem}.txt").write_text(as_text(document), encoding="utf-8")
        read_jats((pairs / f"{path.stem}.xml").read_bytes(), truth := Reading())
        found = document["metadata"]
        titles += squeezed(found["title"] or "") == squeezed(truth.metadata["title"])
        dois += found["doi"] == truth.metadata["doi"]
        wrong_dois += found["doi"] not in (None, truth.metadata["doi"])
    print(f"titles right: {titles}; DOIs right: {dois}; DOIs wrong: {wrong_dois}")
    for name in ("pincite", "stock"):
        print(name, flush=True)
        subprocess.run([sys.executable, scorer, pairs, scratch / name], check=True)


def main(pairs: Path, scorer: Path) -> None:
    # Neither side is timed on downloading or compiling the models.
    prepare_encoder(EncoderSettings(), "named")
    prepare_reranker(SearchSettings().reranker, "named")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        shutil.copytree(
            pairs, scratch / "pdfs", ignore=lambda _, names: [name for name in names if not name.endswith(".pdf")]
        )
        (scratch / "pdfs").chmod(0o700)
        compare_builds(scratch)
        compare_parsing(scratch, pairs, scorer)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
