"""The lines of the JSON Lines and CSV files that users supply."""

from pydantic import AliasChoices, BaseModel, ConfigDict, Field


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, validate_by_name=True)

    id: str = Field(alias="_id", min_length=1)
    text: str


class PaperRecord(_Line):
    title: str | None = None
    authors: list[str] | None = None
    year: int | None = Field(None, ge=0, le=9999)
    doi: str | None = None
    tags: list[str] = []


class QueryRecord(_Line):
    paper: str | None = None


CHOICE_LETTERS = "ABCDEF"
QUESTION_COLUMNS = {
    "question": ("question", "questions", "query", "text"),
    "papers": ("papers", "paper", "expected_papers", "expected_paper", "expected", "citekey", "doi", "file"),
    "pages": ("pages", "page", "expected_pages", "expected_page"),
    "answer": ("answer", "correct", "correct_answer"),
    **{letter: (letter, f"choice {letter}", f"option {letter}") for letter in CHOICE_LETTERS},
}


class QuestionRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    question: str = Field(min_length=1, validation_alias=AliasChoices(*QUESTION_COLUMNS["question"]))
    papers: list[str] | str = Field(min_length=1, validation_alias=AliasChoices(*QUESTION_COLUMNS["papers"]))
    pages: list[str] | str | None = Field(None, validation_alias=AliasChoices(*QUESTION_COLUMNS["pages"]))
    choices: list[str] | dict[str, str] = []
    answer: str = ""
