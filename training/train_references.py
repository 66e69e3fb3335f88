"""Train the reference tagger: `python training/train_references.py EVAL_DATA_FOLDER`.

It learns from the labelled reference strings of AnyStyle (core and gold) and of GROBID (its training corpus).
"""

import re
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pycrfsuite
from lxml import etree

from pincite.pipelines.citations.fields import split_label
from pincite.pipelines.citations.tagger import MODEL, WORD, label_words, word_features

Fields = list[tuple[str, str | None]]  # pieces of a reference with their labels; None for what stands between

ANYSTYLE = {"author": "author", "title": "title", "date": "date", "journal": "venue", "container-title": "venue"}


def anystyle(path: Path) -> Iterator[Fields]:
    for sequence in etree.parse(path).getroot():
        tags = [field.tag for field in sequence]
        names = {**ANYSTYLE, "editor": "editor" if "author" in tags else "author"}
        yield [
            (f"{field.text} ", names.get(field.tag, "other")) for field in sequence if field.tag != "citation-number"
        ]


def grobid(path: Path, folder: str) -> Iterator[Fields]:
    with tarfile.open(path) as archive:
        for member in archive:
            if f"/{folder}/" in member.name and member.name.endswith(".xml"):
                root = etree.parse(archive.extractfile(member), etree.XMLParser(recover=True, resolve_entities=False))
                yield from map(grobid_fields, root.iter("{*}bibl"))


def grobid_fields(entry: etree._Element) -> Fields:
    children = [(etree.QName(child).localname, child) for child in entry if isinstance(child.tag, str)]
    levels = [child.get("level") for tag, child in children if tag == "title"]
    # A book's title is the work's own unless a chapter or article stands in it.
    own_level = "a" if "a" in levels else "m"
    fields: Fields = [(entry.text or "", None)]
    for tag, child in children:
        label = {"author": "author", "date": "date", "lb": None}.get(tag, "other")
        if tag == "title":
            label = "title" if child.get("level") == own_level else "venue"
        elif tag == "editor":
            label = "editor" if "author" in dict(children) else "author"
        fields += [(" ".join(child.itertext()) or " ", label), (child.tail or "", None)]
    return fields


def labelled_words(fields: Fields) -> tuple[list[str], list[str]]:
    text = "".join(piece for piece, _ in fields)
    labels = [label for piece, label in fields for _ in piece]
    start = len(text) - len(split_label(text.lstrip())[1])
    words = list(WORD.finditer(text, start))
    return [word[0] for word in words], [
        next(filter(None, labels[word.start() : word.end()]), "other") for word in words
    ]


def main(data: Path) -> None:
    examples = [
        *(fields for name in ("core", "gold") for fields in anystyle(data / "refs_anystyle" / f"{name}.xml")),
        *grobid(data / "refs_grobid.tar.gz", "corpus"),
    ]
    trainer = pycrfsuite.Trainer(params={"c1": 0.25, "c2": 0.02, "max_iterations": 120}, verbose=False)
    distinct = {re.sub(r"\W", "", "".join(words)): (words, labels) for words, labels in map(labelled_words, examples)}
    for words, labels in distinct.values():
        if words:
            trainer.append(word_features(words), labels)
    trainer.train(str(MODEL))
    marks = [
        found == wanted
        for words, labels in map(labelled_words, grobid(data / "refs_grobid.tar.gz", "evaluation"))
        for found, wanted in zip(label_words(words), labels, strict=True)
    ]
    print(f"{len(distinct)} references; {sum(marks) / len(marks):.3f} of the words of GROBID's evaluation set right")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
