import docx
import pymupdf
import pytest
from helpers import PROSE, build, cli, paper, rows, texts

import pincite

TITLE = "Growth of E. coli on damp walls"
SENTENCE = "We counted 10^5 cells of E. coli in H_{2}O."
TABLE = "| Site | Count |\n| --- | --- |\n| Wall | 10^3 |"

SOURCES = {
    ".html": """<html><head><meta name="citation_doi" content="doi:10.1234/Wall"></head><body><h1>Growth of <i>E. coli</i> on damp walls</h1>
        <h2>Results</h2><p>We counted 10<sup>5</sup> cells of <i>E. coli</i> in H<sub>2</sub>O.</p>
        <table><tr><th>Site</th><th>Count</th></tr><tr><td><b>Wall</b></td><td>10<sup>3</sup></td></tr></table>
        <h2>References</h2><ol><li>Moss A. Older work. 2001.</li></ol></body></html>""",
    ".md": """\ufeff# Growth of *E. coli* on damp walls\r\n\r\n## Results\r\n\r\nWe counted 10<sup>5</sup> cells of *E. coli*\r\nin H<sub>2</sub>O.\r\n
| Site | Count |\n|---|---|\n| **Wall** | 10<sup>3</sup> |\n\n## References\n\n- Moss A. Older work. 2001.""",
    ".xml": """<?xml version="1.0"?><!DOCTYPE article SYSTEM "absent.dtd"><article><front><article-meta>
        <article-id pub-id-type="doi">10.1234/wall</article-id><article-id pub-id-type="pmid">123</article-id>
        <title-group><article-title>Growth of <italic>E. coli</italic> on damp walls</article-title></title-group>
        <contrib-group><contrib contrib-type="author"><name><surname>M&uuml;ller</surname><given-names>Ada</given-names></name></contrib></contrib-group>
        <pub-date><year>2020</year></pub-date></article-meta></front><body><sec><title>Results</title>
        <p>We counted 10<sup>5</sup> cells of <italic>E. coli</italic> in H<sub>2</sub>O.</p></sec></body>
        <back><ref-list><title>References</title><ref><mixed-citation>Moss A. Older work. 2001.</mixed-citation></ref></ref-list></back>
        <floats-group><table-wrap><table><thead><tr><th>Site</th><th>Count</th></tr></thead>
        <tbody><tr><td>Wall</td><td>10<sup>3</sup></td></tr></tbody></table></table-wrap></floats-group></article>""",
}


@pytest.mark.parametrize("suffix", SOURCES)
def test_each_markup_gives_the_same_spans(parse, suffix):
    parsed = parse(SOURCES[suffix], suffix)
    assert parsed["metadata"]["title"] == TITLE
    assert {"kind": "paragraph", "section": "Results", "text": SENTENCE, "lines": []} in parsed["spans"]
    assert texts(parsed, "table") == [TABLE]
    assert texts(parsed, "reference") == ["Moss A. Older work. 2001."]


def test_jats_metadata(parse):
    metadata = parse(SOURCES[".xml"], ".xml")["metadata"]
    assert [metadata[name] for name in ("authors", "year", "doi", "pmid")] == [
        ["Ada Müller"],
        2020,
        "10.1234/wall",
        "123",
    ]


def test_docx(parse):
    document = docx.Document()
    document.add_heading(TITLE, 0)
    document.add_paragraph("Ada Example, Ben Sample")
    document.add_heading("Results", 1)
    paragraph = document.add_paragraph("We counted 10")
    paragraph.add_run("5").font.superscript = True
    paragraph.add_run(" cells of ")
    paragraph.add_run("E. coli").italic = True
    paragraph.add_run(" in H")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run("O.")
    document.add_comment(paragraph.runs[0], "a private remark")
    for row, cells in zip(document.add_table(2, 2).rows, [("Site", "Count"), ("Wall", "10^3")], strict=True):
        row.cells[0].text, row.cells[1].text = cells
    parsed = parse(document, ".docx")
    assert texts(parsed) == [TITLE, "Ada Example, Ben Sample", "Results", SENTENCE, TABLE]
    assert parsed["metadata"]["authors"] == ["Ada Example", "Ben Sample"]


def test_latex_keeps_its_numbers_and_reads_no_other_file(parse, tmp_path):
    (tmp_path / "secret.tex").write_text("walrus")
    body = rf"\section{{Results}} We saw 10\textsuperscript{{5}} cells, 50\% of $x^2$. % walrus{chr(10)}\input{{{tmp_path}/secret}}"
    parsed = parse(
        rf"\documentclass{{article}}\title{{{TITLE}}}\begin{{document}}\maketitle {body}\end{{document}}", ".tex"
    )
    assert texts(parsed) == [TITLE, "Results", "We saw 10$^5$ cells, 50% of $x^2$."]


def test_xml_entities_read_no_other_file(parse, tmp_path):
    (tmp_path / "secret").write_text("walrus")
    source = SOURCES[".xml"].replace(
        'SYSTEM "absent.dtd"', f'SYSTEM "absent.dtd" [<!ENTITY x SYSTEM "{tmp_path}/secret">]'
    )
    assert "walrus" not in str(parse(source.replace("We counted", "&x; We counted"), ".xml"))


def test_one_work_in_several_files_is_one_paper_with_one_hit(corpus, papers):
    article = paper(TITLE, PROSE)
    article[0].insert_text((72, 60), "doi: 10.1234/wall", fontsize=8)
    article.save(papers / "article.pdf")
    (papers / "article.xml").write_text(SOURCES[".xml"].replace("<p>We", f"<p>{PROSE}</p><p>We"))
    paper(f"Supplementary Information for {TITLE}", "Primer sequences are listed here. " * 5).save(papers / "si.pdf")
    paper(TITLE, "An unrelated essay that only shares its title with the other. " * 5).save(papers / "namesake.pdf")
    build(corpus, papers)

    grouped = rows(
        corpus, "SELECT list(parse_filename(origin) || ' ' || role ORDER BY origin) FROM documents GROUP BY paper_id"
    )
    assert sorted(grouped) == [
        (["article.pdf main", "article.xml version", "si.pdf supplement"],),
        (["namesake.pdf main"],),
    ]
    with pincite.open(corpus) as opened:
        assert [hit["page"] for hit in opened.search("balance in the cold room")] == [1]
        assert opened.search("counted cells", paper="https://doi.org/10.1234/WALL")[0]["text"] == SENTENCE
        assert opened.search("primer")[0]["citekey"] == "muller2020growth"


def test_corrections_win_and_outlast_a_resaved_file_without_breaking_anchors(corpus, papers):
    paper().save(papers / "a.pdf")
    build(corpus, papers)
    with pincite.open(corpus) as opened:
        hit = opened.search("cultures")[0]
    cli(
        "correct",
        hit["citekey"],
        "--title",
        "The real title",
        "--author",
        "Müller, Ada",
        "--doi",
        "https://doi.org/10.1234/A",
        corpus=corpus,
    )
    cli("correct", papers / "a.pdf", "--year", "1999", corpus=corpus)
    with pymupdf.open(papers / "a.pdf") as document:
        document.set_metadata({"title": "Saved by another program"})
        document.save(papers / "b.pdf", garbage=4)
    (papers / "a.pdf").unlink()
    build(corpus)
    assert rows(corpus, "SELECT citekey, title, year, doi FROM papers") == [
        ("muller1999real", "The real title", 1999, "10.1234/a")
    ]
    with pincite.open(corpus) as opened:
        assert opened.passage(hit["anchor"])["text"] == hit["text"]
