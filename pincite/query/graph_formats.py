"""The citation graph as GraphML, and its works as BibTeX."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import duckdb

from pincite.query.sql import Row, fetch
from pincite.text.clean import printable
from pincite.text.names import is_initials

_NODES = """
SELECT paper_id AS id, citekey, title, authors, year, NULL AS venue, doi, arxiv_id, retracted, true AS in_corpus
FROM papers
UNION ALL BY NAME
SELECT work_id AS id, coalesce(title, raw) AS title, authors, year, venue, doi, arxiv_id, false AS in_corpus
FROM cited_works WHERE paper_id IS NULL AND ?
ORDER BY in_corpus DESC, citekey, id
"""
_EDGES = """
SELECT citing_paper_id AS source, cited_paper_id AS target FROM citations
UNION SELECT paper_id, work_id FROM bibliography WHERE cited_paper_id IS NULL AND ? ORDER BY ALL
"""
_ATTRIBUTES = {
    **dict.fromkeys(("citekey", "title", "authors", "doi", "arxiv_id"), "string"),
    **{"year": "int", "retracted": "boolean", "in_corpus": "boolean"},
}
_TEX = {
    **{symbol: f"\\{symbol}" for symbol in "&%$#_"},
    # BibTeX counts even escaped braces.
    **{"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"},
    **{"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
}


def graphml(db: duckdb.DuckDBPyConnection, *, outside: bool) -> str:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for name, kind in _ATTRIBUTES.items():
        SubElement(root, "key", {"id": name, "for": "node", "attr.name": name, "attr.type": kind})
    graph = SubElement(root, "graph", edgedefault="directed")
    for work in fetch(db, _NODES, outside):
        node = SubElement(graph, "node", id=work["id"])
        for name in _ATTRIBUTES:
            if (value := work[name]) is not None:
                text = "; ".join(value) if isinstance(value, list) else str(value)
                SubElement(node, "data", key=name).text = text.lower() if isinstance(value, bool) else _one_line(text)
    for edge in fetch(db, _EDGES, outside):
        SubElement(graph, "edge", edge)
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def bibtex(db: duckdb.DuckDBPyConnection, *, outside: bool) -> str:
    entries = []
    for work in fetch(db, _NODES, outside):
        key = re.sub(r"""[\s,{}()"#%'=\\~@]""", "_", _one_line(work["citekey"] or work["id"]))
        fields = "".join(f"  {name} = {{{value}}},\n" for name, value in _fields(work) if value)
        entries.append(f"@{'article' if work['venue'] else 'misc'}{{{key},\n{fields}}}\n")
    return "\n".join(entries)


def _fields(work: Row) -> Iterator[tuple[str, object]]:
    yield "title", work["title"] and f"{{{_tex(work['title'])}}}"
    yield "author", " and ".join(map(_bibtex_name, work["authors"] or []))
    yield "year", work["year"]
    yield "journal", _tex(work["venue"] or "")
    yield "doi", re.sub(r"[{}\\]", "", work["doi"] or "")
    yield "eprint", work["arxiv_id"]
    yield "archiveprefix", work["arxiv_id"] and "arXiv"
    yield "note", work["retracted"] and "Retracted"


def _bibtex_name(name: str) -> str:
    """BibTeX would take the initials of `Smith JA` for the surname."""
    family, _, last = name.rpartition(" ")
    if family and "," not in name and is_initials(last):
        name = f"{family}, {last}"
    return f"{{{_tex(name)}}}" if " and " in name or name.count(",") > 1 else _tex(name)


def _tex(text: str) -> str:
    return _one_line(text).translate(str.maketrans(_TEX))


def _one_line(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "", printable(" ".join(text.split())))
