"""The reader, in headless Chromium."""

import shutil

import pymupdf
import pytest
from helpers import PAPERS, PROSE, build, needs_papers, paper, scan_of, serving, write_records
from playwright.sync_api import expect, sync_playwright

import pincite
from pincite.text.fold import squeezed

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(permissions=["clipboard-read"]), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def words_under_marks(page, document):
    """Read from the PDF itself, at the places where the browser drew the marks."""
    expect(page.locator("figure mark").first).to_be_in_viewport()
    expect(page.locator("aside [aria-busy]")).to_have_count(0)
    words = []
    for figure in page.locator("figure").all():
        sheet, image = document[int(figure.get_attribute("data-page")) - 1], figure.locator("img").bounding_box()
        scale = sheet.rect.width / image["width"]
        for mark in (mark.bounding_box() for mark in figure.locator("mark").all()):
            left, top = mark["x"] - image["x"], mark["y"] - image["y"]
            box = pymupdf.Rect(left, top, left + mark["width"], top + mark["height"]) * scale
            for *corners, word in (word[:5] for word in sheet.get_text("words")):
                place = pymupdf.Rect(corners) * sheet.rotation_matrix
                words += [word] if (place.tl + place.br) / 2 in box else []
    return " ".join(words)


@needs_papers
def test_a_hit_in_a_real_paper_is_highlighted_over_its_words(page, corpus):
    pdf = PAPERS / "arxiv" / "1512.03385.pdf"
    build(corpus, pdf, PAPERS / "pairs" / "jose.00198.pdf")
    with serving(corpus) as url:
        page.goto(url)
        page.keyboard.type("when deeper networks start converging a degradation problem is exposed\n")
        page.locator(".hit").first.click()
        quote = page.locator(".hit .quote").first.text_content()
        assert "degradation problem has been exposed" in quote
        assert squeezed(words_under_marks(page, pymupdf.open(pdf))) == squeezed(quote)


@pytest.mark.parametrize(
    ("turn", "is_scanned"), [(0, False), (90, False), (180, False), (270, False), (0, True), (90, True)]
)
def test_part_of_a_line_is_highlighted_on_turned_and_scanned_pages(page, corpus, papers, turn, is_scanned):
    document, quote = paper(text=PROSE), "for six days and then weighed"
    if is_scanned:
        scan_of(document, turn).save(papers / "a.pdf")
    document[0].set_rotation(turn)
    if not is_scanned:
        document.save(papers / "a.pdf")
    build(corpus, papers)
    with pincite.open(corpus) as opened, serving(corpus) as url:
        page.goto(f"{url}/#/search?at={opened.verify(quote)['matches'][0]['anchor']}")
        assert words_under_marks(page, document) == quote


def test_markup_from_papers_stays_text(page, corpus, papers, tmp_path):
    markup = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
    record = {
        "_id": markup,
        "title": markup,
        "authors": [markup],
        "tags": [markup],
        "text": f"😀 Otters sleep. {markup}",
    }
    (papers / "<img src=x>.pdf").write_text("not a PDF")
    build(corpus, papers, write_records(tmp_path / "r.jsonl", record))
    with serving(corpus) as url:
        page.goto(f"{url}/#/search?q=otters")
        page.locator(".hit").first.click()
        expect(page.locator("aside mark")).to_have_text(record["text"])
        for link, shown in [("aside h3 a", "h1"), ("text=Graph", ".centre"), ("nav >> text=Corpus", ".entry")]:
            assert page.locator("img, body script").count() == 0 and page.title() != "ran"
            page.click(link)
            expect(page.locator(shown)).to_contain_text("<img src=x")
        assert page.locator("img").count() == 0


def test_the_keyboard_alone_reaches_a_quote_and_every_view_has_an_address(page, samples):
    with serving(samples) as url:
        page.goto(f"{url}/#/ask")
        page.keyboard.type("Who first saw the moss shine?\n")
        expect(page.locator(".hit").first).to_contain_text("lighthouse keeper")
        page.keyboard.press("j")
        expect(page.locator("figure mark").first).to_be_visible()
        page.reload()
        expect(page.locator(".hit[aria-current]")).to_have_count(1)
        expect(page.locator(".copy")).to_be_visible()
        page.keyboard.press("c")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.startswith("“The moss was first seen") and copied.endswith("lamp.” [@example1974field, p. 1]")
        page.keyboard.press("Escape")
        expect(page.locator("aside")).to_be_hidden()

        page.set_viewport_size({"width": 360, "height": 700})
        for address, text in [
            ("paper?name=sample2021salt", "2 Methods"),
            ("paper?name=sample2021salt&tab=references", "In your corpus"),
            ("paper?name=sample2021salt&tab=citers", "salt is known to dim it"),
            ("paper?name=sample2021salt&tab=graph", "Lighting footpaths"),
            ("papers?q=1974", "1 paper"),
            ("corpus", "Every document is fully indexed"),
            ("search?q=zebra&mode=keyword", "Nothing matched"),
            ("paper?name=nobody", "No paper is named"),
        ]:
            page.goto(f"{url}/#/{address}")
            expect(page.locator("main")).to_contain_text(text)
            assert page.locator("main").evaluate("pane => pane.scrollWidth <= 360"), address
