"""Papers that might answer what the corpus cannot. Nothing here fetches one."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from pincite.errors import DocumentError
from pincite.models.chat import without_code_fence
from pincite.net.egress import allows
from pincite.query.answers.answer import Proposal
from pincite.query.answers.run import Run
from pincite.query.sql import fetch
from pincite.query.tools.scope import Scope
from pincite.text.fence import FENCE_NOTICE, fenced
from pincite.text.tokens import query_weights

_CANDIDATES = 10  # from each place
_PROPOSALS = 3
_LEAST_LOGIT = -6

_CITED = """
WITH candidates AS (
    SELECT work_id, len([stem FOR stem IN $2::TEXT[] IF contains(lower(title), stem)]) AS shared,
           title, year, doi, arxiv_id, paper_id
    FROM bibliography JOIN (SELECT span_id FROM spans WHERE NOT flagged) ON span_id = reference_id
    WHERE shared > 0 AND ($1::TEXT[] IS NULL OR paper_id IN (SELECT unnest($1::TEXT[]))) AND NOT EXISTS (
        FROM documents WHERE documents.paper_id = cited_paper_id AND role IS NOT NULL
    )
)
SELECT min(title) AS title, max(year) AS year, coalesce('doi:' || min(doi), 'arxiv:' || min(arxiv_id)) AS identifier,
       'cited by ' || count(DISTINCT paper_id) || ' of your papers' AS why
FROM candidates GROUP BY work_id ORDER BY max(shared) DESC, count(*) DESC, work_id LIMIT $3
"""


class _Picks(BaseModel):
    numbers: list[int]


def propose(scope: Scope, question: str, run: Run | None) -> list[Proposal]:
    stems = [stem for stem, weight in query_weights(question).items() if weight == 1 and len(stem) > 3]
    found: list[Proposal] = fetch(scope.corpus.db, _CITED, scope.ids, stems, _CANDIDATES) + _from_openalex(
        scope, question
    )
    scores = scope.corpus.searcher.reranker.score(question, [proposal["title"] for proposal in found])
    ranked = sorted(zip(scores, found, strict=True), key=lambda pair: -pair[0])
    likely = list({one["identifier"] or one["title"]: one for score, one in ranked if score > _LEAST_LOGIT}.values())
    if run and len(likely) > _PROPOSALS:
        with suppress(DocumentError, ValidationError):
            likely = _picked(run, likely)
    return likely[:_PROPOSALS]


def _from_openalex(scope: Scope, question: str) -> list[Proposal]:
    corpus = scope.corpus
    if not allows(corpus.settings.network.egress, "scholarly"):
        return []
    from pincite.net.http import Client
    from pincite.sources.services.queries import search_works

    held = {name for paper in corpus.papers() for name in (paper["doi"], paper["arxiv_id"]) if name}
    try:
        works = search_works(Client(corpus.settings.network, corpus.folder.hosts, "scholarly"), question, _CANDIDATES)
    except DocumentError:
        return []
    return [
        Proposal(title=work.title, year=work.year, identifier=str(identifier), why="found by OpenAlex")
        for identifier, work in works
        if work.title and not work.retracted and held.isdisjoint([work.doi, work.arxiv_id])
    ]


def _picked(run: Run, proposals: list[Proposal]) -> list[Proposal]:
    """The model gives numbers alone, so it cannot make up a paper or an address."""
    menu = dict(enumerate(proposals, 1))
    listing = fenced("\n".join(f"{number}. {proposal['title'][:200]}" for number, proposal in menu.items()))
    task = f'Pick up to {_PROPOSALS} papers that may answer the question. Reply with JSON alone: {{"numbers": [1]}}'
    numbers = {"type": "array", "items": {"type": "integer", "enum": list(menu)}, "maxItems": _PROPOSALS}
    reply = run.complete(
        [
            {"role": "system", "content": f"{task} {FENCE_NOTICE}"},
            {"role": "user", "content": f"{listing}\n{run.question}"},
        ],
        {"type": "object", "properties": {"numbers": numbers}, "required": ["numbers"], "additionalProperties": False},
    )
    picks = _Picks.model_validate_json(without_code_fence(reply.content or "")).numbers
    return [menu[number] for number in dict.fromkeys(picks) if number in menu]
