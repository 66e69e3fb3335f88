import json

import pytest
from helpers import build, cli
from hypothesis import given
from hypothesis import strategies as st

import pincite
from pincite.text.quotes import locate


@pytest.mark.parametrize(
    ("quote", "text", "extent"),
    [
        ("the  final\nresult", "See The ﬁnal result.", "The ﬁnal result"),
        ("pre- training helps", "so pretraining helps", "pretraining helps"),
        ('Muller\'s "law"', "Müller’s “law” holds", "Müller’s “law”"),
        ("p <= 0.05 at -4 °C", "(p≤0.05 at −4°C)", "p≤0.05 at −4°C"),
        ("2 x 10⁻⁵ of CO₂", "is 2 × 10^{-5} of CO_2.", "2 × 10^{-5} of CO_2"),
        ("about 10^-5", "about 10^{−5} m", "about 10^{−5}"),
        ("5 μg daily", "took 5µg daily", "5µg daily"),
        ("in mice.12 Later", "in mice.^12 Later on", "in mice.^12 Later"),
        ("in mice", "in mice^{12,13} too", "in mice"),
        ("苔藓发光", "海边的苔藓发光了", "苔藓发光"),
    ],
)
def test_typography_is_forgiven(quote, text, extent):
    assert [text[start:end] for start, end in locate(quote, text)] == [extent]


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("rose by 15%", "rose by 1.5%"),
        ("5% of cases", "15% of cases"),
        ("5% of cases", "0.5% of cases"),
        ("5 degrees", "at −5 degrees"),
        ("r = 0.4", "r = -0.4"),
        ("rose by 1", "rose by 1,500"),
        ("up to 105", "up to 10⁵"),
        ("up to 10", "up to 10^5"),
        ("12 groups", "1 2 groups"),
        ("p < 0.05", "p > 0.05"),
        ("a = b", "a ≠ b"),
        ("x ∈ A", "x ∉ A"),
        ("a = b", "a =\u0338 b"),
        ("is safe", "is not safe"),
        ("significant change", "insignificant change"),
        ("significant change", "non-significant change"),
        ("a typical case", "atypical case"),
        ("it can", "it can't"),
        ("5 mm of it", "5 mM of it"),
        ("raised IL", "raised IL-6"),
        (" ", "a b"),
    ],
)
def test_meaning_is_not(quote, text):
    assert not list(locate(quote, text))


@given(
    st.lists(st.sampled_from(["Glow", "ﬁeld", "naïve", "𝛼", "(n=12)", "CO_2", "β-cell", "“so”", "中文"]), min_size=1),
    st.data(),
)
def test_any_run_of_words_is_found_at_its_own_offsets(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    run = words[first : data.draw(st.integers(first + 1, len(words)))]
    start = sum(len(word) + 1 for word in words[:first])
    assert (start, start + len(" ".join(run))) in list(locate("\n ".join(run), " ".join(words)))


def test_verify_says_where_a_quote_stands_or_how_it_differs(corpus, papers):
    (papers / "a.txt").write_text("Salt did not raise the glow by 15% in any dish.\n\nThe dishes were kept dark.")
    build(corpus, papers)
    result = json.loads(cli("verify", "“did not raise the glow”", "--json", corpus=corpus).stdout)
    assert result["found"] and [match["text"] for match in result["matches"]] == ["did not raise the glow"]
    with pincite.open(corpus) as opened:
        verdict = opened.verify("Salt did raise the glow by 51% in any dish.")
        assert not verdict["found"] and not verdict["matches"]
        assert verdict["nearest"]["differences"] == [{"quote": "", "text": "not"}, {"quote": "51%", "text": "15%"}]
        assert [match["text"] for match in opened.verify("any dish. The dishes")["matches"]] == [
            "any dish.",
            "The dishes",
        ]
        assert opened.verify("'; walruses of the far north --") == {"found": False, "matches": [], "nearest": None}
