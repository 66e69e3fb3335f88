import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.sources.pasted import parse_identifier, read_identifier_list

SICI = "10.1002/(sici)1097-4636(199823)43:3<338::aid-jbm16>3.0.co;2-b"
SHA = "ab" * 32

SPELLINGS = {
    "arxiv:2005.11401": [
        "2005.11401",
        " ARXIV: 2005.11401.",
        "arXiv:2005.11401 [cs.CL]",
        "arxiv.org/abs/2005.11401",
        "<https://www.arxiv.org/abs/2005.11401?context=cs>",
        "10.48550/arXiv.2005.11401",
        "https://doi.org/10.48550%2FarXiv.2005.11401",
    ],
    "arxiv:2005.11401v4": ["2005.11401V4", "http://export.arxiv.org/pdf/2005.11401v4.pdf#page=2"],
    "arxiv:math/0611800v2": ["math.CA/0611800v2", "https://arxiv.org/abs/math/0611800v2/"],
    "doi:10.1371/journal.pone.0193451": [
        "DOI: 10.1371/JOURNAL.PONE.0193451",
        "(10.1371/journal.pone.0193451).",
        "“doi.org/10.1371/journal.pone.0193451”",
        "HTTP://DX.DOI.ORG/10.1371%2Fjournal.pone.0193451?via=x",
        "doi:https://doi.org/10.1371/journal.pone.0193451",
    ],
    f"doi:{SICI}": [SICI.upper(), "https://doi.org/" + SICI.replace("<", "%3C").replace(">", "%3E")],
    "pmid:20516115": [
        "20516115",
        "PMID 20516115",
        "https://pubmed.ncbi.nlm.nih.gov/20516115/",
        "https://www.ncbi.nlm.nih.gov/pubmed/20516115",
        "https://europepmc.org/article/MED/20516115",
    ],
    "pmcid:PMC3040717": [
        "pmc3040717",
        "PMCID: PMC3040717",
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC3040717/pdf/nihms265402.pdf",
        "https://www.ncbi.nlm.nih.gov/pmc/articles/3040717",
        "https://europepmc.org/article/PMC/PMC3040717",
    ],
    "ntrs:20140013470": ["20140013470", "NTRS 20140013470", "https://ntrs.nasa.gov/citations/20140013470"],
    "openalex:W2109415576": ["w2109415576", "https://openalex.org/works/W2109415576"],
    "https://lab.example/A,b.pdf?x=1": ["HTTPS://lab.example/A,b.pdf?x=1", "(https://lab.example/A,b.pdf?x=1)"],
    "https://arxiv.org.example/abs/2005.11401": [],
}


@pytest.mark.parametrize("expected", SPELLINGS)
def test_each_spelling_gives_the_one_identifier(expected):
    assert {str(parse_identifier(text)) for text in [expected, *SPELLINGS[expected]]} == {expected}


def test_other_text_is_no_identifier():
    texts = [
        "",
        "papers/1234567",
        "2005.11401.pdf",
        "10.1/x",
        "0",
        "1234567890",
        "file:///a.pdf",
        "http://",
        "http://[",
    ]
    assert [text for text in texts if parse_identifier(text)] == []


@given(
    st.sampled_from([text for texts in SPELLINGS.values() for text in texts]),
    st.lists(st.sampled_from([*"/.,;:#?()<>[] 'vİ1", "%20", "%2F", "%23", "%29", "%25", ".pdf"]), max_size=4),
)
def test_an_identifier_parses_to_itself(text, ending):
    found = parse_identifier(text + "".join(ending))
    assert found is None or parse_identifier(str(found)) == found


def listed(tmp_path, text, encoding="utf-8"):
    (tmp_path / "list.txt").write_bytes(text.encode(encoding))
    return read_identifier_list(tmp_path / "list.txt")


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_list_is_read_as_people_write_it(tmp_path, newline, encoding):
    lines = [
        "Reading for May",
        "===============",
        "# first the methods",
        f"1. arXiv: 2005.11401v4 [cs.CL]  sha256:{SHA.upper()}  # pinned",
        "",
        f"- {SICI};10.1000/b,20516115; PMC3040717",
        f"https://lab.example/a,1.pdf#top,{SHA}",
        "123,456",
    ]
    entries, problems = listed(tmp_path, newline.join(lines), encoding)
    assert [(line, str(identifier), sha256) for line, identifier, sha256 in entries] == [
        (4, "arxiv:2005.11401v4", SHA),
        (6, f"doi:{SICI}", None),
        (6, "doi:10.1000/b", None),
        (6, "pmid:20516115", None),
        (6, "pmcid:PMC3040717", None),
        (7, "https://lab.example/a,1.pdf#top", SHA),
        (8, "pmid:123", None),
        (8, "pmid:456", None),
    ]
    assert problems == []


def test_a_bad_line_is_reported_and_the_rest_are_read(tmp_path):
    text = "2005.114\n10.1000/a Lewis 2020\nftp://me:hunter2@lab.example/a\n10.1000/b abc123\n10.1000/c 2020\n"
    entries, problems = listed(tmp_path, text)
    assert [entry.identifier.value for entry in entries] == ["10.1000/a", "10.1000/b", "10.1000/c"]
    assert [line for line, _ in problems] == [1, 2, 3, 4, 5]
    assert "Lewis 2020" in problems[1][1]
    assert "hunter2" not in problems[2][1]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "One line of notes",
        "arXiv:2005.11401v4\n" + "The cultures were kept in the dark for six days. " * 9,
        "Notes\n12 dishes were kept.\n3 were lost, see 10.1000/a.\n1\n",
    ],
)
def test_prose_is_not_a_list(tmp_path, text):
    assert listed(tmp_path, text) is None


def test_a_list_with_every_line_commented_out_is_empty(tmp_path):
    assert listed(tmp_path, "# 2005.11401\n") == ([], [])
