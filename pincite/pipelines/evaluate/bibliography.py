"""References, in-text citations and edges read from PDFs, judged by the publishers' JATS."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from rapidfuzz import fuzz

from pincite.pipelines.evaluate import jats
from pincite.pipelines.evaluate.statistics import precision_and_recall, shares_by_paper
from pincite.query.corpus import Corpus
from pincite.query.sql import Row
from pincite.schemas.evaluations import Figure
from pincite.text.fold import folded_words, squeezed

_SAME_ENTRY = 0.6  # of their words, by Dice's measure
_SAME_TITLE = 95  # of 100: the two forms differ in a Greek letter or a misprint now and then
_SAME_PLACE = 0.7  # the share of a sentence's words that a paragraph must hold
_TITLE_LETTERS_TO_IDENTIFY = 30


def reference_figures(twins: Mapping[str, Path], corpus: Corpus) -> list[Figure]:
    """`twins` gives each PDF's JATS, by the PDF's document id."""
    paper_of = {row["document_id"]: row["paper_id"] for row in corpus.sql("FROM documents")}
    articles = {paper_of[name]: jats.read_jats(xml) for name, xml in twins.items() if paper_of.get(name)}
    counts, links = defaultdict(list), []
    for paper_id, article in articles.items():
        wanted, found = jats.entries(article), corpus.sql(f"FROM bibliography WHERE paper_id = '{paper_id}'")
        paired = _paired(wanted, found)
        marked = [(entry, paired.get(entry.id)) for entry in wanted if entry.title and entry.year.isdigit()]
        counts["entries found"].append((len(paired), len(wanted)))
        counts["entries that are real"].append((len(paired), len(found)))
        counts["title and year right"].append((sum(_is_right(*pair) for pair in marked), len(marked)))
        mentions = corpus.sql(f"FROM citing_sentences WHERE citing_paper_id = '{paper_id}'")
        links.append(_count_links(list(jats.links(article)), mentions, paired))

    wanted_edges = _edges(articles)
    edges = {(row["citing_paper_id"], row["cited_paper_id"]) for row in corpus.sql("FROM citations")}
    counts["edges found"].append((len(edges & wanted_edges), len(wanted_edges)))
    counts["edges that are real"].append((len(edges & wanted_edges), len(edges)))
    return [*shares_by_paper("references", counts), *precision_and_recall("references", "in-text links", links)]


def _paired(wanted: list[jats.Entry], found: list[Row]) -> dict[str, Row]:
    """One to one, the most alike first."""
    ours = [_words(row["raw"]) for row in found]
    likeness = [
        (2 * len(words & other) / (len(words) + len(other)), entry.id, index)
        for entry in wanted
        if (words := _words(entry.text))
        for index, other in enumerate(ours)
    ]
    paired: dict[str, int] = {}
    for _, name, index in sorted((pair for pair in likeness if pair[0] >= _SAME_ENTRY), reverse=True):
        if name not in paired and index not in paired.values():
            paired[name] = index
    return {name: found[index] for name, index in paired.items()}


def _words(text: str) -> set[str]:
    """Without initials, identifiers and page numbers, which one form often has and the other lacks."""
    return {word for word in folded_words(text) if word.isalpha() and len(word) > 2} - {"doi", "org", "http", "https"}


def _is_right(entry: jats.Entry, row: Row | None) -> bool:
    return bool(
        row
        and row["year"] == int(entry.year)
        and fuzz.ratio(squeezed(entry.title), squeezed(row["title"] or "")) >= _SAME_TITLE
    )


def _count_links(wanted: list[tuple[str, str]], mentions: list[Row], paired: dict[str, Row]) -> tuple[int, int, int]:
    """A link is right if it names the right entry, from the right paragraph."""
    places = defaultdict(list)
    for name, paragraph in wanted:
        places[paired[name]["reference_id"] if name in paired else None].append(squeezed(paragraph))
    right = 0
    for mention in mentions:
        words, left = _words(mention["sentence"]), places[mention["reference_id"]]
        shares = [sum(word in paragraph for word in words) / len(words) if words else 1 for paragraph in left]
        if max(shares, default=0) >= _SAME_PLACE:
            del left[shares.index(max(shares))]
            right += 1
    return right, len(mentions), len(wanted)


def _edges(articles: Mapping[str, jats.Element]) -> set[tuple[str, str]]:
    names = {
        paper_id: [
            name for name in (squeezed(jats.doi(article)), title * (len(title) >= _TITLE_LETTERS_TO_IDENTIFY)) if name
        ]
        for paper_id, article in articles.items()
        for title in [squeezed(jats.title(article))]
    }
    return {
        (citing, cited)
        for citing, article in articles.items()
        for listed in [" ".join(squeezed(entry.text) for entry in jats.entries(article))]
        for cited in articles
        if cited != citing and any(name in listed for name in names[cited])
    }
