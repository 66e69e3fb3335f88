import pymupdf
import pytest
from helpers import PROSE, paper, texts, whole_text, write

LEFT, RIGHT = 60, 310


def put(page, x, y, lines, pitch=12, **style):
    for index, line in enumerate(lines):
        page.insert_text((x, y + index * pitch), line, **{"fontsize": 10, "fontname": "cour", **style})


def table(page, top, rows, columns=(72, 220, 340), ruled=True):
    """Each cell is a string, or a list of its lines. Returns where the table ends."""
    y = top
    for index, row in enumerate(rows):
        if ruled and index < 2:
            page.draw_line((70, y), (450, y), width=0.5)
        cells = [[cell] if isinstance(cell, str) else cell for cell in row]
        for x, cell in zip(columns, cells, strict=True):
            put(page, x, y + 12, cell, 10, fontname="helv", fontsize=9)
        y += 6 + 10 * max(map(len, cells))
    if ruled:
        page.draw_line((70, y + 2), (450, y + 2), width=0.5)
    return y


@pytest.fixture
def two_columns():
    """Two pages, drawn right column first, with one paragraph that runs through three columns."""
    document = pymupdf.open()
    for number in (1, 2):
        page = document.new_page()
        put(page, LEFT, 40, ["Journal of Damp Things 12 (2019)"], fontsize=8)
        put(page, 290, 810, [str(346 + number)])
    first, second = document
    put(
        first,
        RIGHT,
        170,
        ["the second column, where a well-", "known word is split at a line's", "end, and where the long sen-"],
    )
    put(first, RIGHT, 260, ["Figure 1. A caption in the way."], fontsize=8)
    put(first, LEFT, 100, ["Reading order in damp places"], fontsize=18, fontname="hebo")
    put(first, LEFT, 122, ["Ada Example, Ben van Sample"], fontname="helv")
    put(first, LEFT, 150, ["1 Introduction"], fontname="hebo", fontsize=12)
    put(first, LEFT, 170, ["This paragraph begins in the", "first column and it carries", "straight on at the top of"])
    put(first, LEFT, 760, ["doi: 10.1234/damp.2019.7"], fontsize=8)
    put(second, LEFT, 80, ["tence ends on the next page."])
    put(second, LEFT, 110, ["1.1 Details"], fontname="hebo")
    put(second, LEFT, 130, ["A second paragraph stands under", "its own heading, as it should."])
    put(second, LEFT, 175, ["References"], fontname="hebo", fontsize=12)
    put(
        second,
        LEFT,
        195,
        ["[1] Moss, A. Older work on damp.", "    2001. doi:10.9999/other.1", "[2] Fern, B. Newer work. 2015."],
        fontsize=9,
    )
    return document


def test_a_paragraph_is_one_span_across_columns_pages_and_floats(parse, two_columns):
    parsed = parse(two_columns)
    (span,) = [span for span in parsed["spans"] if span["text"].startswith("This")]
    assert span["text"] == (
        "This paragraph begins in the first column and it carries straight on at the top of the second column, "
        "where a well-known word is split at a line's end, and where the long sentence ends on the next page."
    )
    assert span["section"] == "1 Introduction"
    for line in span["lines"]:
        printed = two_columns[line["page"] - 1].get_textbox((line["x0"], line["y0"] + 4, line["x1"], line["y1"] - 4))
        assert span["text"][line["char_start"] : line["char_end"]].rstrip("-") == printed.strip().rstrip("-")


def test_kinds_sections_labels_and_metadata(parse, two_columns):
    parsed = parse(two_columns)
    assert texts(parsed, "caption") == ["Figure 1. A caption in the way."]
    assert texts(parsed, "reference") == [
        "[1] Moss, A. Older work on damp. 2001. doi:10.9999/other.1",
        "[2] Fern, B. Newer work. 2015.",
    ]
    assert (
        next(span["section"] for span in parsed["spans"] if "second paragraph" in span["text"])
        == "1 Introduction > 1.1 Details"
    )
    assert "Damp Things" not in whole_text(parsed)
    assert [(page["label"], page["method"]) for page in parsed["pages"]] == [("347", "text"), ("348", "text")]
    metadata = parsed["metadata"]
    assert (metadata["title"], metadata["authors"]) == (
        "Reading order in damp places",
        ["Ada Example", "Ben van Sample"],
    )
    assert (metadata["year"], metadata["doi"]) == (2019, "10.1234/damp.2019.7")


def test_a_cited_doi_is_not_taken_for_the_papers_own(parse):
    document = paper(text=f"{PROSE}We follow an earlier method (10.9999/other.1) throughout. {PROSE}")
    assert parse(document)["metadata"]["doi"] is None


def test_three_columns_drawn_a_row_at_a_time(parse):
    document = pymupdf.open()
    page = document.new_page()
    for row in range(12):
        for column, x in enumerate((40, 220, 400)):
            put(page, x, 100 + 12 * row, [f"and so on to line {column * 12 + row} of it all"], fontsize=9)
    assert [int(word) for word in whole_text(parse(document)).split() if word.isdigit()] == list(range(36))


def test_raised_and_lowered_text_stays_apart(parse):
    document = paper()
    html = "We saw 10<sup>5</sup> cells and 10<sup>-3</sup> M H<sub>2</sub>O "
    html += "in 2019<sup>12,13</sup> on the 1<sup>st</sup> day."
    document[0].insert_htmlbox((72, 450, 520, 500), html)
    assert "We saw 10^5 cells and 10^-3 M H_{2}O in 2019^{12,13} on the 1st day." in texts(parse(document))


def test_line_numbers_and_watermarks_are_left_out(parse):
    document = pymupdf.open()
    page = document.new_page()
    put(page, 40, 100, [str(number) for number in range(101, 121)], 24)
    put(page, 80, 100, ["a manuscript is set double spaced with a number by each line"] * 20, 24)
    page.insert_text(
        (150, 500), "DRAFT", fontsize=90, color=(0.8,) * 3, morph=(pymupdf.Point(150, 500), pymupdf.Matrix(45))
    )
    assert texts(parse(document)) == [" ".join(["a manuscript is set double spaced with a number by each line"] * 20)]


ROWS = [
    ["Site", "Cover", "Note"],
    [["North wall of", "the tower"], "61", "a|b"],
    ["Harbour", "18", ["Dark after", "storms"]],
    ["Cliff", "7", "None"],
]
MARKDOWN = r"""| Site | Cover | Note |
| --- | --- | --- |
| North wall of the tower | 61 | a\|b |
| Harbour | 18 | Dark after storms |
| Cliff | 7 | None |"""


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_table_is_markdown_and_its_cells_keep_their_boxes(parse, rotation):
    document = paper()
    page = document[0]
    put(page, 72, 430, ["Table 1. Cover by site."], fontname="helv", fontsize=9)
    write(page, (72, table(page, 440, ROWS) + 30, 520, 800), PROSE * 2)
    place = page.search_for("Harbour")[0]
    page.set_rotation(rotation)
    parsed = parse(document)
    (span,) = [span for span in parsed["spans"] if span["kind"] == "table"]
    assert span["text"] == MARKDOWN
    (line,) = [line for line in span["lines"] if span["text"][line["char_start"] : line["char_end"]] == "Harbour"]
    assert (place.tl + place.br) / 2 * page.rotation_matrix in pymupdf.Rect(
        line["x0"], line["y0"], line["x1"], line["y1"]
    )
    assert parsed["pages"][0]["method"] == "text"


def test_a_table_without_rules_is_found_by_alignment(parse):
    document = paper()
    table(
        document[0],
        440,
        [["Site", "Cover", "Depth"], ["Wall", "61", "2.5"], ["Harbour", "18", "0.5"], ["Cliff", "7", "1.0"]],
        ruled=False,
    )
    assert "| Harbour | 18 | 0.5 |" in texts(parse(document), "table")[0]


def test_the_layout_model_finds_a_table_that_the_rules_miss(parse):
    document = paper()
    page = document[0]
    put(page, 72, 330, ["Table 1. Cover by site."], fontname="hebo", fontsize=9)
    for index, row in enumerate(
        [["Site", "Cover", "Depth", "Age"], *([f"Plot {n}", f"{n}1", f"{n}.5", f"{n}0"] for n in range(1, 8))]
    ):
        for x, cell in zip((72, 200, 300, 400), row, strict=True):
            put(page, x, 355 + 28 * index, [cell], fontname="helv", fontsize=9)
    parsed = parse(document)
    assert parsed["pages"][0]["method"] == "layout"
    assert "| Plot 3 | 31 | 3.5 | 30 |" in texts(parsed, "table")[0]


def test_what_only_resembles_a_running_head_is_kept(parse):
    document = pymupdf.open()
    for number, site in enumerate(["Harbour", "Cliff", "Tower", "Pier", "Dune"]):
        page = document.new_page()
        if number < 2:
            put(page, 72, 70, [f"Chapter {number + 1}"], fontsize=18)
        write(page, (72, 200, 520, 700), PROSE * 4)
        for x, cell in ((72, site), (220, "Yes"), (340, f"{number}.25")):
            put(page, x, 780, [cell])
    text = whole_text(parse(document))
    assert all(words in text for words in ("Chapter 1", "Chapter 2", "Harbour", "3.25"))


def test_two_columns_between_rules_are_not_a_table(parse):
    document = pymupdf.open()
    page = document.new_page()
    for y in (60, 790):
        page.draw_line((LEFT, y), (540, y))
    for x in (LEFT, RIGHT):
        write(page, (x, 70, x + 230, 780), PROSE * 6, fontsize=8 if x == RIGHT else 10)
    assert not texts(parse(document), "table")


def test_doclings_engine_orders_the_page_but_supplies_no_text(parse):
    pytest.importorskip("docling_parse")
    document = paper()
    document[0].insert_text((72, 500), "Unseen walrus.", color=(1, 1, 1))
    parsed = parse(document, engine="docling-native")
    assert parsed["pages"][0]["method"] == "docling"
    assert whole_text(parsed) == whole_text(parse(document))
    assert "walrus" not in whole_text(parsed)
