import json
from xml.etree import ElementTree

import bibtexparser
import pytest
from helpers import PAPERS, build, cli, needs_papers, rows, write_records

import pincite
from pincite.pipelines.citations.fields import parse_reference
from pincite.pipelines.citations.reader import read_citations
from pincite.pipelines.citations.resolver import Resolver

TITLE = "Salt and the glow of lantern moss in men"
ENTRIES = [
    f"Okafor N, Lind P. {TITLE}. J Bryol. 2019;41:1–9.",
    "Müller, A., & Li, W. (2020a). Counting spores & cells by hand. Plant Methods, 3, 12–20. https://doi.org/10.5555/pm.12",
    "Müller, A., & Li, W. (2020b). Counting spores by machine. Plant Methods, 4, 1–2.",
    "J. van Dijk, K. Roy, and T. Abe, “Dark rooms for pale plants,” arXiv preprint arXiv:2101.01234, 2021.",
]


def test_entries_are_taken_apart_in_each_style():
    found = [parse_reference(0, f"[7] {entry}") for entry in ENTRIES]
    assert [(entry["label"], entry["year"], entry["doi"], entry["arxiv_id"]) for entry in found] == [
        ("7", 2019, None, None),
        ("7", 2020, "10.5555/pm.12", None),
        ("7", 2020, None, None),
        ("7", 2021, None, "2101.01234"),
    ]
    assert [found[0]["title"], found[0]["venue"], found[3]["title"]] == [TITLE, "J Bryol", "Dark rooms for pale plants"]
    assert [entry["authors"] for entry in found[::2]] == [["Okafor N", "Lind P"], ["Müller, A.", "Li, W."]]


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("It glows [1]. Others differ [2–4], on [0, 1] by 3 m^2.", [0, 1, 2, 3]),
        ("It glows [1], [2]–[4].", [0, 1, 2, 3]),
        ("It glows.^1 Others differ^{2,4} by 10^3 over 5 m^2, with ^{2}H.", [0, 1, 3]),
        ("It glows (1, 3), as in Eq. (2).", [0, 2]),
        ("Okafor and Lind (2019) differ (Muller & Li 2020b; van Dijk et al., 2021). In 2019 it rained.", [0, 2, 3]),
        ("As before (Müller and Li, 2020a, b).", [1, 2]),
        ("It could be either (Müller and Li 2020), or another (Smith 2019).", []),
    ],
)
def test_in_text_citations_link_to_their_entries(text, cited):
    spans = [{"kind": "paragraph", "text": text}]
    spans += [{"kind": "reference", "text": f"{number}. {entry}"} for number, entry in enumerate(ENTRIES, 1)]
    mentions = read_citations(spans, spans, [])["mentions"]
    assert [mention["entry"] for mention in mentions] == cited
    assert all(mention["marker"] in text[mention["char_start"] : mention["char_end"]] for mention in mentions)


def held(paper_id="p", **changes):
    known = {"title": TITLE, "authors": ["Ngozi Okafor"], "year": 2019, "doi": None, "arxiv_id": None}
    return {"paper_id": paper_id, **known, **changes}


@pytest.mark.parametrize(
    ("papers", "raw", "expected"),
    [
        ([held()], ENTRIES[0], ("p", "title")),
        ([held(title=f"{TITLE}: a field study", year=2018)], ENTRIES[0], ("p", "title")),
        ([held(doi="10.5555/pm.12")], ENTRIES[1], ("p", "doi")),
        ([held(arxiv_id="2101.01234")], ENTRIES[3], ("p", "arxiv")),
        ([held(), held("q")], ENTRIES[0], None),
        ([held()], ENTRIES[0].replace("men", "women"), None),
        ([held()], ENTRIES[0].replace("men", "men and mice"), None),
        ([held()], ENTRIES[0].replace("Okafor", "Smith"), None),
        ([held(year=2005)], ENTRIES[0], None),
        ([held(doi="10.5555/a1")], f"{ENTRIES[0]} doi:10.5555/b2", None),
    ],
)
def test_a_reference_resolves_only_when_it_is_sure(papers, raw, expected):
    assert Resolver(papers).resolve(parse_reference(0, raw), raw) == expected


def test_the_graph_and_its_commands(corpus, papers, tmp_path):
    numbered = "\n".join(f"{number}. {entry}" for number, entry in enumerate(ENTRIES, 1))
    (papers / "one.md").write_text(
        f"# One <b> & co\n\nMoss glows in brine [1]. Count it [2-4].\n\n## References\n\n{numbered}"
    )
    (papers / "two.txt").write_text(f"See Müller and Li (2020a).\n\nReferences\n{ENTRIES[1].partition(' https')[0]}")
    build(corpus, papers)
    assert not rows(corpus, "FROM citations")

    record = {"_id": "okafor", "title": TITLE, "authors": ["Ngozi Okafor"], "year": 2019, "text": "It glows."}
    build(corpus, write_records(tmp_path / "new.jsonl", record))
    (citer,) = json.loads(cli("cited-by", "okafor", "--json", corpus=corpus).stdout)
    assert [sentence["text"] for sentence in citer["sentences"]] == ["Moss glows in brine [1]."]
    with pincite.open(corpus) as opened:
        assert [entry["cited_citekey"] for entry in opened.references("one.md")] == ["okafor", None, None, None]
        assert [(paper["citekey"], paper["shared_references"]) for paper in opened.related("one.md")] == [("two", 1)]
        assert [(work["doi"], work["cited_by"]) for work in opened.missing_works()] == [
            ("10.5555/pm.12", 2),
            (None, 1),
            (None, 1),
        ]
        graph = ElementTree.fromstring(opened.graphml(outside=True))
        library = bibtexparser.parse_string(opened.bibtex(outside=True))
    assert [len(graph.findall(f".//{{*}}{tag}")) for tag in ("node", "edge")] == [6, 5]
    assert len(library.entries) == 6 and not library.failed_blocks
    assert r"{Counting spores \& cells by hand}" in [entry["title"] for entry in library.entries if "title" in entry]


@needs_papers
def test_a_publishers_list_is_taken_as_given_and_cited_on_the_pdfs_pages(corpus):
    build(corpus, *(PAPERS / "pairs").glob("PMC5964621.*"), PAPERS / "pairs" / "PMC2832770.xml")
    assert rows(corpus, "SELECT matched_by FROM citations") == [("doi",)]
    listed = (
        "SELECT DISTINCT format FROM spans "
        "JOIN documents USING (document_id) JOIN bibliography ON span_id = reference_id"
    )
    assert rows(corpus, listed) == [("jats",)]
    assert rows(corpus, "SELECT bool_and(page IS NOT NULL) FROM citing_sentences WHERE cited_paper_id IS NOT NULL") == [
        (True,)
    ]
