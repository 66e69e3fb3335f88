"""Preparing a Word document: dropping the runs that Word would not show, and marking raised text."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from pincite.errors import DocumentError
from pincite.pipelines.parse.markup.flatten import Element
from pincite.pipelines.parse.notation import scripted
from pincite.pipelines.parse.reading import Reading
from pincite.pipelines.parse.sight import MIN_CONTRAST, MIN_POINTS, WHITE, Colour, contrast
from pincite.schemas.records import Technique

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TEXT_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_HIGHLIGHTS = {
    "black": "000000", "blue": "0000FF", "cyan": "00FFFF", "green": "00FF00", "magenta": "FF00FF", "red": "FF0000",
    "yellow": "FFFF00", "white": "FFFFFF", "darkBlue": "000080", "darkCyan": "008080", "darkGreen": "008000",
    "darkMagenta": "800080", "darkRed": "800000", "darkYellow": "808000", "darkGray": "808080", "lightGray": "C0C0C0",
}  # fmt: skip


def prepare_docx(content: bytes, reading: Reading) -> bytes:
    prepared = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(prepared, "w") as target:
            styles = _Styles(
                _parse(source.read("word/styles.xml") if "word/styles.xml" in source.namelist() else b"<none/>")
            )
            for name in source.namelist():
                part = source.read(name)
                for field in _parse(part) if name == "docProps/core.xml" else []:
                    reading.drop("metadata", field.text or "")
                target.writestr(
                    name, _prepare_part(_parse(part), styles, reading) if _TEXT_PARTS.fullmatch(name) else part
                )
    except (zipfile.BadZipFile, etree.XMLSyntaxError):
        raise DocumentError("it is damaged, encrypted or an old .doc file; save it again from Word as .docx") from None
    return prepared.getvalue()


def _parse(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


class _Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(f"{_W}styleId"): style for style in root.iter(f"{_W}style")}
        self._defaults = list(root.iter(f"{_W}rPrDefault"))
        self._normal = next(
            (
                key
                for key, style in self._by_id.items()
                if style.get(f"{_W}default") and style.get(f"{_W}type") == "paragraph"
            ),
            None,
        )

    def chain(self, reference: Element | None, default: str | None = None) -> Iterator[Element]:
        key, seen = default if reference is None else reference.get(f"{_W}val"), set()
        while key in self._by_id and key not in seen:
            seen.add(key)
            yield (style := self._by_id[key])
            key = _value(style.find(f"{_W}basedOn"))

    def holders(self, run: Element, paragraph: Element) -> list[Element]:
        """Whatever can give the run a property, the strongest first."""
        own, inherited = run.find(f"{_W}rPr/{_W}rStyle"), paragraph.find(f"{_W}pPr/{_W}pStyle")
        return [run, *self.chain(own), *self.chain(inherited, self._normal), *self._defaults]


def _value(element: Element | None, attribute: str = "val") -> str | None:
    return None if element is None else element.get(f"{_W}{attribute}", "")


def _first(holders: list[Element], path: str) -> Element | None:
    return next((found for holder in holders if (found := holder.find(path)) is not None), None)


def _prepare_part(root: Element, styles: _Styles, reading: Reading) -> bytes:
    page = _colour(_value(root.find(f"{_W}background"), "color")) or WHITE
    for paragraph in list(root.iter(f"{_W}p")):
        runs = [
            run
            for run in paragraph.iter(f"{_W}r")
            if run.find(f"{_W}t") is not None and next(run.iterancestors(f"{_W}p")) is paragraph
        ]
        holders = {run: styles.holders(run, paragraph) for run in runs}
        hidden = {run: _hidden_by(run, holders[run], styles, page) for run in runs}
        for technique, group in groupby(runs, hidden.get):
            if technique:
                reading.drop(technique, _take_text(list(group)))
        shown = [run for run in runs if not hidden[run]]
        positions = {run: _value(_first(holders[run], f"{_W}rPr/{_W}vertAlign")) for run in shown}
        groups = [(position, list(group)) for position, group in groupby(shown, positions.get)]
        for (position, members), (_, following) in zip(groups, [*groups[1:], (None, [])], strict=False):
            if position in ("superscript", "subscript"):
                runs_on = bool(following) and (following[0].findtext(f"{_W}t") or " ")[0].isalnum()
                text = _take_text(members)
                marked = scripted(
                    "^" if position == "superscript" else "_", text.strip(), runs_on=runs_on and text == text.rstrip()
                )
                members[0].find(f"{_W}t").text = text.replace(text.strip(), marked)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))


def _take_text(runs: list[Element]) -> str:
    pieces = [piece for run in runs for piece in run.findall(f"{_W}t")]
    text = "".join(piece.text or "" for piece in pieces)
    for piece in pieces:
        piece.text = ""
    return text


def _hidden_by(run: Element, holders: list[Element], styles: _Styles, page: Colour) -> Technique | None:
    def setting(name: str) -> str | None:
        return _value(_first(holders, f"{_W}rPr/{_W}{name}"))

    def number(name: str, default: float) -> float:
        value = re.fullmatch(r"-?\d+(\.\d+)?", (setting(name) or "").rstrip("%"))
        return float(value[0]) if value else default

    if setting("vanish") not in (None, "0", "false", "off"):
        return "hidden-markup"
    points = number("sz", 20) / 2
    if points * min(1, number("w", 100) / 50) < MIN_POINTS or number("spacing", 0) / 20 < -0.4 * points:
        return "too-small"
    fill = _first(holders, f"{_W}rPr/{{*}}textFill")
    # In a text effect, Word's "alpha" is transparency, in thousandths of a percent.
    if fill is not None and (
        fill.find("{*}noFill") is not None
        or any(int(value) > 87_000 for alpha in fill.iter("{*}alpha") for value in alpha.values() if value.isdigit())
    ):
        return "transparent"
    colour = _colour(setting("color"))  # "auto" always stands out
    background = (
        _colour(_HIGHLIGHTS.get(setting("highlight") or ""))
        or _colour(_value(_first(holders, f"{_W}rPr/{_W}shd"), "fill"))
        or _background(run, styles, page)
    )
    return "background-colour" if colour and background and contrast(colour, background) < MIN_CONTRAST else None


def _background(run: Element, styles: _Styles, page: Colour) -> Colour | None:
    """None where a shape's fill or a table style decides it."""
    for ancestor in run.iterancestors():
        if ancestor.tag == f"{_W}p":
            shading = _first([ancestor, *styles.chain(ancestor.find(f"{_W}pPr/{_W}pStyle"))], f"{_W}pPr/{_W}shd")
        else:
            shading = (
                _first([ancestor], f"{_W}tcPr/{_W}shd")
                if ancestor.tag == f"{_W}tc"
                else ancestor.find(f"{_W}tblPr/{_W}shd")
            )
        if colour := _colour(_value(shading, "fill")):
            return colour
        fills = [
            _colour(_value(shade, "fill"))
            for style in styles.chain(ancestor.find(f"{_W}tblPr/{_W}tblStyle"))
            for shade in style.iter(f"{_W}shd")
        ]
        fills += [
            _colour(shade.get("val")) or (0, 0, 0)
            for shade in ancestor.iterfind("{*}spPr/{*}solidFill/*")
            if shade.get("val") not in ("bg1", "lt1")
        ]
        if any(fill and contrast(fill, page) >= MIN_CONTRAST for fill in fills):
            return None
    return page


def _colour(value: str | None) -> Colour | None:
    if not value or not re.fullmatch("[0-9A-Fa-f]{6}", value):
        return None
    red, green, blue = bytes.fromhex(value)
    return red, green, blue
