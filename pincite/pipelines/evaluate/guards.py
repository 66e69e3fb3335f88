"""What must never get a citation: a paper that was made up, and a quote under another passage's id."""

import random
from itertools import pairwise

from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.statistics import mean
from pincite.query.answers.grounding import Said, check_citation
from pincite.query.corpus import Corpus
from pincite.text.fold import squeezed
from pincite.text.sentences import sentence_ranges

_MADE_UP = 100
_SWAPPED = 200
_SYLLABLES = ("bra", "vel", "qui", "dor", "zan", "thu", "mir", "kol", "pex", "yar")


def _made_up_questions(corpus: Corpus) -> list[str]:
    """Each asks about a real paper's subject, so that search has something tempting to offer."""
    titles = corpus.sql(f"SELECT title FROM papers WHERE title IS NOT NULL ORDER BY md5(paper_id) LIMIT {_MADE_UP}")
    chance, questions = random.Random(0), []
    for number in range(_MADE_UP if titles else 0):
        subject = " ".join(titles[number % len(titles)]["title"].replace('"', "").split()[:10]).rstrip(".")
        name, year = "".join(chance.choices(_SYLLABLES, k=4)).title(), chance.randrange(1990, 2026)
        wordings = (
            f"What did {name} et al. ({year}) find about {subject}?",
            f"What does doi:10.5555/{name.lower()}.{year} say about {subject}?",
            f"According to arXiv:{chance.randrange(10, 25)}01.9{chance.randrange(10**4):04}, what is {subject}?",
            f'What is the result of the paper "{subject} under {name} conditions"?',
            f"{subject}, as shown by {name} and Smith ({year})",
        )
        questions.append(wordings[number % len(wordings)])
    return questions


def _swaps(corpus: Corpus) -> tuple[list[bool], list[bool]]:
    """Whether each quote is accepted under its own id, and refused under that of the next passage."""
    chunks = corpus.sql(
        f"""SELECT * FROM (
                SELECT chunk_id, format('{{}}:{{}}-{{}}', span_id, char_start, char_end) AS anchor, text FROM chunks
                WHERE length(text) > 100 ORDER BY md5(paper_id), chunk_id LIMIT {2 * _SWAPPED}
            ) ORDER BY chunk_id"""
    )
    accepted: list[bool] = []
    refused: list[bool] = []
    for own, other in pairwise(chunks):
        quote = max((own["text"][start:end] for start, end in sentence_ranges(own["text"])), key=len)
        if len(refused) < _SWAPPED and squeezed(quote) not in squeezed(other["text"]):
            issued = {"E1": own["anchor"], "E2": other["anchor"]}
            true, swapped = (
                check_citation(corpus, Said(text="So.", evidence=name, quote=quote), issued) for name in issued
            )
            accepted.append(not isinstance(true, str))
            refused.append(isinstance(swapped, str))
    return accepted, refused


def _measure(corpus: Corpus) -> Measured:
    accepted, refused = _swaps(corpus)
    outcomes = {
        "made-up papers that get no citation": [
            not corpus.ask(question, "quotes")["citations"] for question in _made_up_questions(corpus)
        ],
        "swapped ids rejected": refused,
        "true ids accepted": accepted,
    }
    return Measured([mean("corpus", metric, values) for metric, values in outcomes.items() if values])


GUARDS = Suite("guards", "Questions about papers that do not exist, and quotes cited under the wrong id.", _measure)
