import csv
import io
import json
import re
import subprocess
import sys

import pytest
from helpers import DATA

from pincite.errors import PinciteError
from pincite.schemas.works import Work
from pincite.sources.libraries.reader import is_library, read_library, watched_paths

EXPORTS = DATA / "services" / "exports"
needs_exports = pytest.mark.skipif(not EXPORTS.exists(), reason="the real exports in ../shared are absent")

ONE_LIBRARY = [
    ("An overview", "vital effect", "doi:10.2113/0540001"),
    ("Blackbox meets blackbox: Rep", "and Brains", "arxiv:1906.01539"),
    ("With or without you", "the brain", "doi:10.1016/j.conb.2017.08.010"),
    ("Factored Neural", "Models", None),
    ("Perspectives on Causation: Sel", "2017 Workshop", "doi:10.1007/978-3-030-34308-8"),
]
# How each title starts and ends, and the identifier.
EXPECTED = {
    "better_biblatex.bib": ONE_LIBRARY,
    "csl.json": ONE_LIBRARY,
    "papers_app.bib": [("The Impact of", "Modeling", "doi:10.3389/fgene.2019.01203")],
    "zotero_bibtex_windows.bib": [("The Devil is", "Evaluation", "arxiv:2306.06918")],
    "endnote.ris": [
        ("Boswellia", "clinical data", "doi:10.2165/11586800-000000000-00000"),
        ("Yuzu", "Colitis", "doi:10.5650/jos.ess17184"),
        ("Carpolobia", "Rat Colitis", "doi:10.1055/s-0042-114572"),
        ("Antiinflammatory", "evidences", "doi:10.1016/j.jep.2016.07.056"),
    ],
    "scopus.ris": [("Stress and", "challenge", "doi:10.1016/j.psyneuen.2019.104501")],
    "web_of_science.ris": [
        ("Holding Yourself", "Interrogations", "doi:10.1016/j.jarmac.2018.03.001"),
        ("When Self-Report", "Guilt", "doi:10.1037/law0000080"),
        ("Enhancing", "Interviews", "doi:10.1037/law0000193"),
    ],
    "zotero.ris": [
        ("The importance", "report.", "doi:10.5114/pg.2018.81081"),
        ("Outcomes", "meta-analysis.", "doi:10.1007/s10151-019-02080-0"),
        ("Traditional", "trials.", "doi:10.1097/md.0000000000016881"),
        ("Mindfulness", "Study.", "doi:10.2196/14432"),
    ],
    "pubmed.nbib": [
        ("Differences", "rainfall conditions.", "doi:10.1016/j.scitotenv.2017.04.075"),
        ("Management", "Mowing Regime.", "doi:10.1007/s00267-019-01153-y"),
        ("Mulch", "weed management.", "doi:10.7717/peerj.5082"),
    ],
    "zotero.csv": [
        ("Meditation", "Sleep", "doi:10.3389/fneur.2012.00054"),
        ("Success", "muscles", None),
        ("Sleep Architecture", "Palsy", None),
        ("Sleep and other", "Patients with", None),
        ("Olfactory", "targets.", None),
        ("Loss of self", "regions", None),
        ("Deprenyl", "Ischemia", "doi:10.1006/exnr.1997.6682"),
        ("Loss of dendritic", "pyridoxine", "doi:10.1016/s0361-9230(02)00944-9"),
    ],
}
FIELD_NAMES = {
    ".bib": r"(?m)^@\w+|^\s*[\w-]+ =",
    ".ris": r"(?m)^\w\w  -",
    ".nbib": r"(?m)^[A-Z ]{4}-",
    ".json": r'"[\w-]+":',
    ".csv": r"\A.*",
}


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        assert is_library(tmp_path / name)
        return read_library(tmp_path / name, **options)

    return save_and_read


def identifiers(library):
    return [entry.identifier and str(entry.identifier) for entry in library.entries]


def titles(library):
    return [entry.work.title for entry in library.entries]


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


@needs_exports
def test_every_real_export_is_covered():
    assert {path.name for path in EXPORTS.iterdir()} == {*EXPECTED, "INDEX.tsv"}


@needs_exports
@pytest.mark.parametrize("name", EXPECTED)
def test_real_exports_however_they_are_saved(read, name):
    path = EXPORTS / name
    text = path.read_text(encoding="utf-8-sig")
    library = read(name, text)
    assert library.problems == []
    assert identifiers(library) == [identifier for *_, identifier in EXPECTED[name]]
    for entry, (start, end, _) in zip(library.entries, EXPECTED[name], strict=True):
        assert re.fullmatch(f"(?i){start}.*{end}", entry.work.title)
        assert entry.work.authors
        assert entry.work.year
    assert read(name.upper(), "\ufeff" + text.replace("\n", "\r\n")) == library
    assert read(name, re.sub(FIELD_NAMES[path.suffix], lambda field: field[0].swapcase(), text)) == library
    if path.suffix in (".ris", ".nbib"):
        assert read("export.txt", "\ufeff" + text) == library
    if path.suffix == ".csv":
        saved = io.StringIO()
        csv.writer(saved, delimiter=";").writerows(csv.reader(io.StringIO(text)))
        assert read(name, saved.getvalue()) == library


def test_bibtex_fields_become_plain_text(read):
    [entry], problems = read(
        "a.bib",
        r"""@string{m = "Mould"}
        % @article{commented,
        %   title = {Out},
        % }
        @Article(key:1,
          TITLE = m # { \& 50% of {\textless}i{\textgreater}E. coli{\textless}/i{\textgreater}: $\alpha$--\texttt{x}},
          author = "M{\"u}ller, J{\o}rn and van der Berg, Jr, Jan and {Barnes and Noble} and Ann Lee and others",
          year = 2020, % the printed one
          doi = {https://doi.org/10.1000/A\_B}, keywords = {one, two}, keywords = {three},
          abstract = {secret}, annote = {secret}, note = {secret 10.1000/secret},
          pmid = {42} % checked
        )""",
    )
    assert (entry.place, entry.citekey, problems) == ("line 5", "key:1", [])
    assert entry.work == Work(
        title="Mould & 50% of E. coli: α–x",
        authors=["Jørn Müller", "Jan van der Berg Jr", "Barnes and Noble", "Ann Lee"],
        year=2020,
        doi="10.1000/a_b",
        pmid="42",
        tags=["one", "two", "three"],
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("doi={10.1000/a--b}, eprint={2005.11401}, pmid={1}", "doi:10.1000/a--b"),
        ("doi={10.48550/ARXIV.2005.11401}", "arxiv:2005.11401"),
        ("eprint={hep-th/9901001v2}, archivePrefix={arXiv}, pmid={1}", "arxiv:hep-th/9901001v2"),
        ("journal={arXiv preprint arXiv:2005.11401}", "arxiv:2005.11401"),
        (r"howpublished={\url{https://arxiv.org/pdf/2005.11401v4.pdf}}", "arxiv:2005.11401v4"),
        ("url={https://dx.doi.org/10.1000%2Fabc?via=x}", "doi:10.1000/abc"),
        ("eprint={123}, eprinttype={pubmed}, pmcid={PMC4}", "pmid:123"),
        ("url={https://pubmed.ncbi.nlm.nih.gov/123/}", "pmid:123"),
        ("note={Publisher: X\nPMCID: PMC4}", "pmcid:PMC4"),
        ("url={https://example.org/paper.pdf}, doi={n/a}, pmid={0}", None),
        ("eprint={2005.11401}, eprinttype={hdl}, number={2005.11401}", None),
    ],
)
def test_the_best_identifier(read, fields, expected):
    library = read("a.bib", f"@misc{{key, title={{T}}, {fields}}}")
    work = library.entries[0].work
    assert identifiers(library) == [expected]
    assert "48550" not in (work.doi or "")
    assert "v" not in (work.arxiv_id or "")


def bibtex(middle):
    return f"@misc{{a,\ntitle = {{A}}}}\n{middle}\n@misc{{c,\ntitle = {{C}}}}"


def ris(middle):
    return f"TY  - JOUR\nTI  - A\nER  - \n{middle}\nTY  - JOUR\nTI  - C\nER  - \n"


@pytest.mark.parametrize(
    ("name", "text", "place", "advice"),
    [
        ("a.bib", bibtex("@misc{b, title = {Open {brace}, year = 2020}"), "line 3", "brace"),
        ("a.bib", bibtex("@misc{b, title = {B}\n year = {2020}}"), "line 3", "comma"),
        ("a.bib", bibtex("@misc{b, title {B},\n year = {2020}}"), "line 3", "not valid BibTeX"),
        ("a.bib", bibtex("misc{b,\n title = {B}}"), "line 3", "missing @"),
        ("a.bib", bibtex("@misc{a, title = {B}}"), "line 3", "also on line 1"),
        ("a.bib", bibtex(r"@misc{b, title = {B \sqrt}}"), "line 3", "LaTeX"),
        ("a.bib", bibtex("@misc{b, year = 2020}"), "line 3", "no title"),
        ("a.ris", ris("TY  - JOUR\nTI  - B"), "line 4", "no end"),
        ("a.ris", ris("\nTI  - B\nER  - "), "line 5", "no start"),
        ("a.nbib", "PMID- 1\nTI  - A\n\nPMID- \nDP  - 2020\n\nPMID- 3\nTI  - C", "line 4", "no title"),
        ("a.json", '[{"title": "A"}, {"title": "B", "author": 7}, {"title": "C"}]', "item 2", "author"),
        ("a.json", '[{"title": "A"}, null, {"title": "C"}]', "item 2", "object"),
        ("a.csv", "title,year\nA,2020\nB, or not,2020\nC,2020", "line 3", "quotes"),
        ("a.csv", "title,pmid\nA,\nB,1.23E+07\nC,n/a", "line 3", "'1.23E+07' is not a valid identifier"),
    ],
)
def test_a_malformed_entry_is_reported_and_the_rest_import(read, caplog, name, text, place, advice):
    library = read(name, text)
    [(found_at, message)] = library.problems
    assert (titles(library), found_at, caplog.text) == (["A", "C"], place, "")
    assert advice in message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bib", b"", "holds no references"),
        ("a.bib", b"@misc{a, title = {cut sh", "line 1"),
        ("a.bib", "@misc{a, title = {é}}".encode("latin-1"), "UTF-8"),
        ("a.ris", b"<html>Please sign in</html>", "holds no references"),
        ("a.json", b'[{"title": "A"},\n{"ti', "line 2"),
        ("a.json", b'{"name": "a package"}', "CSL-JSON"),
        ("a.csv", b"weight,height\n1,2", "no column headed 'title'"),
    ],
)
def test_an_unreadable_export_is_never_an_empty_one(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PinciteError, match=cause):
        read_library(tmp_path / name)


@pytest.mark.parametrize(
    "field",
    [
        "file = {files/7/Müller_1.pdf}",
        "file = {FOLDER/files/7/Müller_1.pdf}",
        "file = {Snapshot:files/7/page.html:text/html;PDF:files/7/Müller_1.pdf:application/pdf}",
        "file = {files/7/Müller_1.pdf;files/7/data.jsonl;files/7/../7/Müller_1.pdf}",
        r"file = {Full Text\: PDF:E\:\\Zotero\\files\\7\\Müller_1.pdf:application/pdf}",
        r"file = {C:\Users\me\files\7\Müller_1.pdf}",
        r"file = {:C$\backslash$:/Users/me/files/7/M{\"{u}}ller{\_}1.pdf:pdf}",
        "file = {:home/me/files/7/Müller_1.pdf:pdf}",
        r"file = {:files/7/Müller_1.pdf:PDF;:https\://example.org/a.pdf:PDF}",
        "local-url = {file://localhost/Users/me/files/7/M%C3%BCller_1.pdf}",
    ],
)
def test_attachments_as_each_program_writes_them(read, tmp_path, field):
    pdf, *_ = (touch(tmp_path / "files" / "7" / name) for name in ("Müller_1.pdf", "page.html", "data.jsonl"))
    touch(tmp_path / pdf.name)
    [entry] = read("a.bib", f"@misc{{a, {field.replace('FOLDER', tmp_path.as_posix())}}}").entries
    assert (entry.files, entry.absent) == ([pdf], [])


def test_attachments_that_are_absent_or_elsewhere(read, tmp_path):
    files = [touch(tmp_path / name) for name in ("page.html", "base/b; c.pdf")]
    long_name = "x" * 300 + ".pdf"
    text = f"File\npage.html\nb; c.pdf; C:\\gone.pdf; {long_name}"
    page, other = read("a.tsv", text.replace("\n", "\ttags\n"), attachments_base=tmp_path / "base").entries
    assert (page.files, other.files, other.absent) == (files[:1], files[1:], ["C:\\gone.pdf", long_name])


def test_ris_fields(read, tmp_path):
    pdf = touch(tmp_path / "My.Data" / "PDF" / "12" / "a.pdf")
    first, second = read(
        "a.txt",
        "Provider: A publisher\n\nTY  - JOUR\nID  - king2020\nT1  - When n<k and k>2 &amp;\nmore\n"
        "A1  - King, Martin, Jr.\nA1  - World Health Organization,\nY1  - 2020/01//\nKW  - one; two\nthree, four\n"
        "AN  - 123\nDP  - NLM\nN1  - secret\nL1  - internal-pdf://12/a.pdf\nER  - \n"
        "\ufeffTY - JOUR\nID - 7\nTI - B\nAN - 456\nDB - Embase\nER -",
    ).entries
    assert (first.place, first.citekey, first.files) == ("line 3", "king2020", [pdf])
    assert first.work == Work(
        title="When n<k and k>2 & more",
        authors=["Martin King Jr.", "World Health Organization"],
        year=2020,
        pmid="123",
        tags=["one", "two", "three, four"],
    )
    assert (second.citekey, second.work) == (None, Work(title="B"))


def test_medline_fields(read):
    [entry] = read(
        "a.nbib",
        "PMID- 12\nDP  - 1998 Feb\nTI  - One\n      AB - two\nAU  - van Dam JA\nPT  - Retracted Publication\n"
        "MH  - *Colitis,\n      Ulcerative/therapy\nRIN - Lancet. doi: 10.1000/notice\n",
    ).entries
    assert entry.work == Work(
        title="One AB - two", authors=["JA van Dam"], year=1998, pmid="12", tags=["Colitis, Ulcerative"], retracted=True
    )


def test_csl_fields(read):
    author = [{"family": "Berg", "given": "Jan", "non-dropping-particle": "van"}, {"literal": "WHO"}]
    items = [
        {"id": 1, "citation-key": "own", "title": "<i>A</i>", "author": author, "PMID": 5, "keyword": "x, y"},
        {"id": "chosen2020", "title": ["B"], "issued": {"date-parts": [["2020", 1]]}, "DOI": None},
        {"id": "http://zotero.org/users/1/items/ABCD1234", "title": "C", "issued": {"raw": "May 1999"}},
        {"id": "ITEM-1", "title": "D", "note": "Citation Key: noted\nsecret"},
    ]
    assert [(entry.citekey, entry.work) for entry in read("a.json", json.dumps(items)).entries] == [
        ("own", Work(title="A", authors=["Jan van Berg", "WHO"], pmid="5", tags=["x", "y"])),
        ("chosen2020", Work(title="B", year=2020)),
        (None, Work(title="C", year=1999)),
        ("noted", Work(title="D")),
    ]


@pytest.mark.parametrize(
    "text",
    [
        'Authors,Author full names,Title,Year,DOI\n"x","van Dam, J (12); Lee, A (34)",T,2020,10.1000/a',
        'PMID,Title,Authors,First Author,Publication Year,DOI\n,T,"van Dam J, Lee A.",van Dam J,2020,10.1000/a',
        'Authors,Article Title,Source Title,Publication Year,DOI\n"van Dam, J; Lee, A",T,S,2020,10.1000/a',
        "PT\tAU\tTI\tPY\tDI\nJ\tvan Dam, J; Lee, A\tT\t2020\t10.1000/a",
        "My list\n\ntitle;author;year;link\nT;J van Dam and A Lee;2020.0;https://doi.org/10.1000/A",
        'title,authors,date,doi\nT,"van Dam, J, & Lee, A",3/4/2020,doi:10.1000/a',
    ],
)
def test_tables_from_databases_and_by_hand(read, text):
    [entry] = read("a.csv", text).entries
    assert entry.work == Work(title="T", authors=["J van Dam", "A Lee"], year=2020, doi="10.1000/a")


def test_pmids_as_a_spreadsheet_leaves_them(read):
    library = read("a.csv", "title;pmid\nA;12,345,678\nB;12 345 678\nC;12345678.0\nTotal;37037034")
    assert (identifiers(library), library.problems) == (["pmid:12345678"] * 3, [])


def test_other_files_are_not_libraries(tmp_path):
    (tmp_path / "folder.bib").mkdir()
    (tmp_path / "prose.txt").write_text("TY - thank you, he wrote.\nThe end.")
    (tmp_path / "ids.txt").write_text("PMID- 1\nPMID- 2\n")
    assert not any(map(is_library, [*tmp_path.iterdir(), tmp_path / "a.pdf", tmp_path / "absent.txt"]))
    assert watched_paths(tmp_path / "a.bib") == [tmp_path / "a.bib"]


def test_parsers_are_imported_only_when_needed():
    code = "import sys, pincite.sources.libraries.reader; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"bibtexparser", "pylatexenc", "rispy"} & set(loaded)
