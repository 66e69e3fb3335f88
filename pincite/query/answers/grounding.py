"""From what a model says to what the user is shown. The model gives ids; code checks them and builds citations."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from pincite.query.answers.answer import Answer, Citation, Statement, answered, refusal
from pincite.query.answers.named_papers import namings
from pincite.query.corpus import Corpus
from pincite.query.read import to_anchor
from pincite.text.clean import storable
from pincite.text.fold import fold, squeezed
from pincite.text.quotes import locate

_MOST_STATEMENTS = 6
_SHORTEST_QUOTE = 15  # characters
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_OWN_MARK = re.compile(r"\s*\[(?:E?\d+(?:[,–-]\s?E?\d+)*|model knowledge)\]")


class Said(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str = Field(min_length=1)
    evidence: str | None = None
    quote: str | None = None


class Final(BaseModel):
    statements: list[Said]
    choice: str | None = None


def final_schema(choices: Mapping[str, str], evidence_ids: Collection[str] = ()) -> dict[str, Any]:
    said: dict[str, object] = {name: {"type": "string"} for name in Said.model_fields}
    if evidence_ids:
        said["evidence"] = {"type": "string", "enum": [*evidence_ids, ""]}
    item = {"type": "object", "properties": said, "required": list(said), "additionalProperties": False}
    fields: dict[str, object] = {"statements": {"type": "array", "items": item, "maxItems": _MOST_STATEMENTS}}
    if choices:
        fields["choice"] = {"type": "string", "enum": [*choices, "unknown"]}
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def ground(corpus: Corpus, final: Final, issued: Mapping[str, str], seen: str) -> Answer:
    """`issued` gives the anchor of each evidence id, and `seen` is all that the model was shown."""
    statements, citations = [], []
    for said in (said for said in final.statements if squeezed(said.text)):
        checked = check_citation(corpus, said, issued) if said.evidence or said.quote else None
        if isinstance(checked, dict) and checked not in citations:
            citations.append(checked)
        statements.append(
            Statement(
                text=_OWN_MARK.sub("", storable(said.text)),  # only code may mark a statement as cited
                label="corpus-grounded" if isinstance(checked, dict) else "model-knowledge",
                citation=citations.index(checked) + 1 if isinstance(checked, dict) else None,
                problem=checked if isinstance(checked, str) else None,
            )
        )
    if citations:
        answer = answered(statements, citations)
    elif statements:
        answer = refusal("unsupported", "The model answered, but none of what it said is backed by a quote.")
    else:
        answer = refusal("not_found", "The papers do not seem to say.")
    flags = unseen_names(" ".join(statement["text"] for statement in statements), seen)
    return answer | {"statements": statements, "flags": flags, "choice": final.choice}


def check_citation(corpus: Corpus, said: Said, issued: Mapping[str, str]) -> Citation | str:
    """The citation, or why there is none."""
    if not (name := issued.get((said.evidence or "").strip("[] ").upper())):
        return "its evidence id was never issued"
    anchor, text = to_anchor(name), corpus.passage(name)["text"]
    if not (place := next(locate((said.quote or "").strip('"“” '), text), None)):
        return "its quote is not in its evidence"
    if place[1] - place[0] < min(_SHORTEST_QUOTE, len(text)):
        return "its quote is too short to show anything"
    passage = corpus.passage(str(anchor._replace(start=anchor.start + place[0], end=anchor.start + place[1])))
    paper = corpus.paper(passage["paper_id"])
    known = _numbers(f"{text} {paper['year']} {paper['title']} {passage['page_label'] or passage['page']}")
    if not _numbers(_OWN_MARK.sub("", said.text)) <= known:
        return "it has a number that its evidence lacks"
    return Citation(**passage, score=1.0)


def unseen_names(text: str, seen: str) -> list[str]:
    letters = squeezed(seen)
    return [
        naming.written
        for naming in namings(text)
        if squeezed(re.sub(r"^(?:doi|arxiv):", "", fold(naming.name))) not in letters
    ]


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(fold(text))}
