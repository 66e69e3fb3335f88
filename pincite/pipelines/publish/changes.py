"""What a build changed, since the last one that finished."""

from pydantic import BaseModel

from pincite.pipelines.catalog import Catalog
from pincite.schemas.downloads import Changes
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.ledgers import load_ledger, save_ledger


class _Published(BaseModel):
    texts: dict[str, str | None] = {}  # by origin
    held: list[str] = []
    retracted: list[str] = []


def record_changes(folder: CorpusFolder, catalog: Catalog) -> None:
    path, documents = folder.state / "published.json", catalog.documents.values()
    retracted = {paper.row["paper_id"]: paper.row["citekey"] for paper in catalog.papers if paper.row["retracted"]}
    before = load_ledger(path, _Published)
    now = _Published(
        texts={row["origin"]: row["text_hash"] for row in documents if row["role"]},
        held=[row["origin"] for row in documents if row["status"] == "held"],
        retracted=sorted(retracted),
    )
    # A file that was only moved is neither added nor removed.
    kept, held = set(before.texts.values()) & set(now.texts.values()), set(now.held)
    changes = Changes(
        added=[origin for origin, text in now.texts.items() if origin not in before.texts and text not in kept],
        changed=[origin for origin, text in now.texts.items() if before.texts.get(origin, text) != text],
        removed=[
            origin
            for origin, text in before.texts.items()
            if not (origin in now.texts or origin in held or text in kept)
        ],
        held=sorted(held - set(before.held)),
        retracted=[retracted[paper_id] for paper_id in sorted(retracted.keys() - set(before.retracted))],
    )
    save_ledger(folder.changes_file, changes)
    save_ledger(path, now)
