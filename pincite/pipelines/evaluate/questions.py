"""The suite of a user's own questions, each with the papers or pages that answer it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from pincite.errors import PinciteError
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.choices import MultipleChoice, choices_suite
from pincite.pipelines.evaluate.declining import ABOUT_DECLINING, measure_declining
from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.retrieval import Question, score_questions
from pincite.query.corpus import MAX_QUERY_CHARACTERS, Corpus, Hit
from pincite.schemas.formats import FORMATS, RECORDS
from pincite.schemas.inputs import CHOICE_LETTERS, QUESTION_COLUMNS, QuestionRecord
from pincite.sources.jsonl import read_jsonl
from pincite.sources.spreadsheet import read_rows

_PAGES = re.compile(r"(\d+)(?:\.0+)?(?:\s*[-–]\s*(\d+))?|([a-z]\d+|[ivxl]+)")
_LONGEST_RANGE = 200


class Asked(NamedTuple):
    line: int
    text: str
    papers: list[str]
    pages: list[str]
    choices: dict[str, str]  # by letter
    right: str


def questions_suite(build: Build) -> Suite | None:
    if not (path := build.settings.evaluation.questions):
        return None
    asked = read_questions(build.folder.resolve(path))
    about = "Your own questions: are the expected papers or pages among the first ten hits?"
    return Suite("questions", about, partial(_measure, asked), asked)


def answer_suites(build: Build) -> list[Suite | None]:
    """They measure `ask`, and gate nothing."""
    if not (path := build.settings.evaluation.questions):
        return []
    asked = read_questions(build.folder.resolve(path))
    declining = Suite(
        "questions/declining",
        ABOUT_DECLINING,
        lambda corpus: measure_declining(_questions(asked, corpus)[0], corpus),
        asked,
    )
    with_choices = [MultipleChoice(str(one.line), one.text, one.choices, one.right) for one in asked if one.choices]
    return [declining, choices_suite(build, "questions", with_choices)]


def read_questions(path: Path) -> list[Asked]:
    asked = []
    for line, record in _records(path):
        try:
            if isinstance(record, str):
                raise ValueError(record)
            if len(record.question) > MAX_QUERY_CHARACTERS:
                raise ValueError(f"the question has over {MAX_QUERY_CHARACTERS:,} characters")
            papers, pages = _listed(record.papers), _pages(_listed(record.pages or []))
            asked.append(Asked(line, record.question, papers, pages, *_choices(record)))
        except ValueError as error:
            raise PinciteError(f"{path}, line {line}: {error}.") from None
    if not asked:
        raise PinciteError(f"{path} holds no questions. Give each row a question and the paper that answers it.")
    return asked


def expected_papers(corpus: Corpus, asked: Asked) -> tuple[list[str], list[str]]:
    """The ids of the papers that a question names, and the names that are not in the corpus."""
    found, unknown = [], []
    for cell in asked.papers:
        # A title or a DOI can hold a separator, so the whole cell is tried first.
        names = (
            [cell] if _paper_id(corpus, cell) else re.split(r"\s*[;|\n]\s*" if ";" in cell else r"\s*[,|\n]\s*", cell)
        )
        for name in filter(None, names):
            if paper_id := _paper_id(corpus, name):
                found.append(paper_id)
            else:
                unknown.append(name)
    return found, unknown


def _records(path: Path) -> Iterator[tuple[int, QuestionRecord | str]]:
    if FORMATS.get(path.suffix.lower()) == RECORDS:
        yield from read_jsonl(path, QuestionRecord)
        return
    for line, row in read_rows(path, QUESTION_COLUMNS, ["question"]):
        if isinstance(row, str):
            yield line, row
        elif lacking := {"question", "papers"} - row.keys():
            yield line, f"fill in its {min(lacking)!r} column"
        else:
            choices = {letter: row[letter] for letter in CHOICE_LETTERS if letter in row}
            yield line, QuestionRecord.model_validate({**row, "choices": choices})


def _choices(record: QuestionRecord) -> tuple[dict[str, str], str]:
    given = (
        record.choices.items()
        if isinstance(record.choices, dict)
        else zip(ascii_uppercase, record.choices, strict=False)
    )
    choices, answer = {letter.upper(): text for letter, text in given}, record.answer.casefold()
    right = [letter for letter in choices if letter.casefold() == answer.strip("().")]
    right = right or [letter for letter, text in choices.items() if text.casefold() == answer]
    if choices and not right:
        raise ValueError("give the letter or the text of the right choice in the 'answer' column")
    return choices, right[0] if choices else ""


def _listed(value: list[str] | str) -> list[str]:
    return [value] if isinstance(value, str) else value


def _pages(cells: list[str]) -> list[str]:
    pages: list[str] = []
    for cell in cells:
        for part in filter(None, map(str.strip, re.split(r"[,;&]|\band\b|\bp(?:ages?|p)?\b\.?", cell.lower()))):
            match = _PAGES.fullmatch(part)
            if not match or (match[2] and not 0 <= int(match[2]) - int(match[1]) < _LONGEST_RANGE):
                raise ValueError(f"the pages cannot be {cell!r}; write them as 3, 7-9 in a column formatted as text")
            pages += [match[3]] if match[3] else map(str, range(int(match[1]), int(match[2] or match[1]) + 1))
    return pages


def _paper_id(corpus: Corpus, name: str) -> str | None:
    with suppress(PinciteError):
        return corpus.paper(name)["paper_id"]
    return None


def _questions(asked: list[Asked], corpus: Corpus) -> tuple[list[Question], list[str]]:
    """With a note for each paper that was not found."""
    questions, notes = [], []
    for one in asked:
        papers, unknown = expected_papers(corpus, one)
        notes += [f"Line {one.line}: {name!r} names no one paper of the corpus, so it is left out." for name in unknown]
        if papers:
            questions.append(Question(str(one.line), one.text, dict.fromkeys(papers, 1)))
    return questions, notes


def _measure(asked: list[Asked], corpus: Corpus) -> Measured:
    questions, notes = _questions(asked, corpus)
    pages = {str(one.line): set(one.pages) for one in asked}

    def unit(question: Question, hit: Hit) -> str:
        places = {str(line["page"]) for line in hit["lines"]} | {(hit["page_label"] or "").lower()}
        is_elsewhere = pages[question.id] and hit["lines"] and not pages[question.id] & places
        return hit["anchor"] if is_elsewhere else hit["paper_id"]

    measured = score_questions(corpus, questions, unit)
    measured.notes = notes
    return measured
