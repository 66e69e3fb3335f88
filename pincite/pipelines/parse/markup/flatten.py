"""Tree edits that HTML and JATS share.

Docling trims and drops text at inline tags, so paragraphs are reduced to plain text before it sees them.
"""

from typing import Any

from pincite.pipelines.parse.notation import scripted

Element = Any  # of lxml


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def replace_with_text(element: Element, text: str = "") -> None:
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        element.clear()
        return
    text += element.tail or ""
    if previous is None:
        parent.text = (parent.text or "") + text
    else:
        previous.tail = (previous.tail or "") + text
    parent.remove(element)


def flatten_scripts_and_maths(root: Element) -> None:
    for math in reversed(list(root.iter("{*}math"))):
        replace_with_text(math, f"${math.get('alttext')}$" if math.get("alttext") else _linear(math))
    for element in reversed(list(root.iter("sup", "sub"))):
        mark = "^" if element.tag == "sup" else "_"
        replace_with_text(element, scripted(mark, text_of(element), runs_on=(element.tail or " ")[0].isalnum()))


def _linear(node: Element) -> str:
    """MathML on one line, with its scripts and fractions kept apart."""
    name = str(node.tag).rpartition("}")[2].rpartition(":")[2]
    parts = [_linear(child) for child in node]
    if name.startswith("annotation"):
        return ""
    if name in ("msub", "munder", "msup", "mover", "msubsup", "munderover"):
        marks = "^" if name in ("msup", "mover") else "_^"
        return "".join(parts[:1]) + "".join(
            scripted(mark, part, runs_on=True) for mark, part in zip(marks, parts[1:], strict=False)
        )
    if name == "mfrac":
        return "/".join(part if part.isalnum() else f"({part})" for part in parts)
    if name == "msqrt":
        return f"√({''.join(parts)})"
    return (node.text or "").strip() + (" " if name in ("mtr", "mtable") else "").join(parts)
