import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.pipelines.index.chunker import split_to_fit
from pincite.text.anchors import Anchor, parse_anchor
from pincite.text.clean import page_ranges
from pincite.text.identifiers import find_arxiv_id, find_dois
from pincite.text.sentences import sentence_ranges
from pincite.text.tokens import document_tokens, query_weights

awkward_text = st.text(st.sampled_from("ab E1.?!。 \n\t)é𝛼中"), max_size=120)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("IL-6", "Serum IL‑6 rose"),
        ("IL6", "IL-6-induced fever"),
        ("IL-6", "levels of IL 6"),
        ("Ti-6Al-4V", "a Ti–6Al–4V-based implant"),
        ("$19,644,000", "it cost 19644000 dollars"),
        ("19644000", "it cost $19,644,000."),
        ("vitamin D", "Vitamin D deficiency"),
        ("Muller", "as Müller showed"),
        ("Müller", "Muller's ratchet"),
        ("知识表示", "研究知识表示学习"),
        ("CO2", "420 ppm CO_2"),
        ("H₂O", "pure H_{2}O"),
        ("10^5", "10⁵ cells"),
        ("TNF-alpha", "TNF-α"),
        ("cells", "in the cell^12"),
        ("5 mg", "a dose of 5mg"),
    ],
)
def test_a_query_matches_the_ways_its_terms_are_written(query, text):
    wanted = set(query_weights(query))
    assert wanted
    assert wanted <= set(document_tokens(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("IL-6", "IL-2 in 6 patients"),
        ("105", "10⁵ and 10^5"),
        ("644", "$19,644,000"),
        ("1015", "10-15"),
        ("0.05", "0.5 or 05"),
    ],
)
def test_different_names_and_numbers_do_not_match(query, text):
    assert not set(query_weights(query)) & set(document_tokens(text))


def test_negation_and_single_letters_count():
    assert "not" in query_weights("does not bind")
    assert set(query_weights("vitamin A")) - set(document_tokens("a dose of vitamin D"))


def test_sentences_do_not_end_at_abbreviations():
    text = "Lee et al. (2020) saw E. coli in Fig. 2. It grew.^{3,4} 它长大了。然后停止。"
    sentences = [text[start:end] for start, end in sentence_ranges(text)]
    assert sentences == ["Lee et al. (2020) saw E. coli in Fig. 2.", "It grew.^{3,4}", "它长大了。", "然后停止。"]


@given(awkward_text)
def test_sentences_hold_every_character_once(text):
    assert "".join("".join(text[start:end].split()) for start, end in sentence_ranges(text)) == "".join(text.split())


@given(awkward_text, st.integers(1, 40), st.booleans())
def test_chunks_fit_and_hold_every_character_once(text, limit, by_line):
    ranges = list(split_to_fit(text, lambda start, end: (end - start) / limit, by_line=by_line))
    assert all(0 < end - start <= limit for start, end in ranges)
    assert "".join("".join(text[start:end].split()) for start, end in ranges) == "".join(text.split())


@given(st.integers(0, 10**6), st.integers(1, 10**6), st.sampled_from(["", ".2"]))
def test_an_anchor_survives_being_written_down(start, end, repeat):
    anchor = Anchor(f"0123456789.abcdef01{repeat}", start, end)
    assert parse_anchor(f" {str(anchor).upper()} ") == anchor


def test_identifiers_are_found_as_people_paste_them():
    assert find_dois("(see https://doi.org/10.1016/S0140-6736(20)30183-5).") == ["10.1016/s0140-6736(20)30183-5"]
    assert find_arxiv_id("https://arxiv.org/pdf/2005.11401v4.pdf") == "2005.11401"
    assert find_arxiv_id("arXiv:hep-th/9901001") == "hep-th/9901001"
    assert find_arxiv_id("smith2005.11401") is None


def test_page_ranges():
    assert (page_ranges([7, 1, 2, 3]), page_ranges([4])) == ("pages 1-3, 7", "page 4")
