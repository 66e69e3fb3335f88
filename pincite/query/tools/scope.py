"""The papers that a caller may see, and their text as a language model may be given it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from pincite.net.egress import PRIVATE_TAG
from pincite.query.corpus import Corpus
from pincite.query.read import AmbiguousError, NotInCorpusError, Paper, Passage, with_markers
from pincite.query.sql import fetch
from pincite.query.tools.results import Item, ToolError
from pincite.schemas.tables import MARKER, PaperRow


@dataclass(frozen=True)
class Scope:
    corpus: Corpus
    papers: frozenset[str] | None = None  # None: all of them

    def within(self, papers: Iterable[str] | None) -> Self:
        return self if papers is None else type(self)(self.corpus, frozenset(filter(self.allows, papers)))

    def without_private(self) -> Self:
        if not (private := self.corpus.papers_within(None, None, [PRIVATE_TAG])):
            return self
        return self.within(
            {row["paper_id"] for row in fetch(self.corpus.db, "SELECT paper_id FROM papers")} - {*private}
        )

    def narrowed(self, name: str | None) -> Self:
        return self.within([self.readable(name)["paper_id"]]) if name else self

    @property
    def ids(self) -> list[str] | None:
        return None if self.papers is None else sorted(self.papers)

    def allows(self, paper_id: str) -> bool:
        return self.papers is None or paper_id in self.papers

    def paper(self, name: str) -> Paper:
        try:
            paper = self.corpus.paper(name)
        except NotInCorpusError:
            raise ToolError("not_in_corpus", "No paper here has that name. Look for it with list_papers.") from None
        except AmbiguousError as error:
            candidates = [paper_item(paper) for paper in error.candidates if self.allows(paper["paper_id"])]
            if candidates:
                raise ToolError("ambiguous", "Name one of these by its citekey.", candidates[:20]) from None
        else:
            if self.allows(paper["paper_id"]):
                return paper
        raise ToolError("out_of_scope", "That paper is private, or outside the filters. Use others.")

    def readable(self, name: str) -> Paper:
        paper = self.paper(name)
        if paper["documents"][0]["status"] == "missing":
            raise ToolError(
                "not_in_corpus", "Only its metadata is here: its file could not be had.", [paper_item(paper)]
            )
        return paper

    def items(self, passages: Sequence[Passage], notes: Sequence[str | None] = ()) -> list[Item]:
        notes = notes or [None] * len(passages)
        return [self._item(*pair) for pair in zip(passages, notes, strict=True) if self.allows(pair[0]["paper_id"])]

    def _item(self, passage: Passage, note: str | None) -> Item:
        safe = with_markers(self.corpus.db, passage)
        is_transcribed = passage["kind"] == "transcription"
        section = (safe["section"] or "")[-120:]
        item = Item(
            paper=safe["citekey"],
            title=safe["title"],
            retracted=bool(safe["retracted"]),
            page=safe["page_label"] or (str(safe["page"]) if safe["page"] else None),
            note=", ".join(filter(None, [note, section, "a model's account of a figure" * is_transcribed])) or None,
            text=safe["text"],
        )
        return item if passage["flagged"] or is_transcribed else item | {"anchor": safe["anchor"]}


def paper_item(paper: PaperRow) -> Item:
    authors = [] if paper["flagged"] else paper["authors"] or []
    facts = [", ".join(authors[:3]) + " et al." * (len(authors) > 3), paper["year"], paper["doi"] or paper["arxiv_id"]]
    return Item(
        paper=paper["citekey"],
        title=MARKER if paper["flagged"] else paper["title"],
        retracted=bool(paper["retracted"]),
        text=" · ".join(str(fact) for fact in facts if fact),
    )
