"""Each way of hiding a sentence is kept out and recorded, and each look-alike is kept."""

import docx
import pymupdf
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from helpers import PROSE, paper, texts, whole_text

MARKER = "The purple walrus hums at noon by the old pier."
AT = (72, 500)
AREA = (60, 480, 400, 515)
DARK = (0.1, 0.1, 0.3)


def say(page, at=AT, **style):
    page.insert_text(at, MARKER, **{"fontsize": 10, **style})


def wrapped(before, after, **style):
    def draw(page):
        say(page, **style)
        xref = page.get_contents()[-1]
        page.parent.update_stream(xref, b"q " + before + page.parent.xref_stream(xref) + after + b" Q")

    return draw


def box(page, colour, **style):
    page.draw_rect(AREA, color=None, fill=colour, **style)


def photograph(page):
    noise = bytes((x * 37 + y * 91) % 97 + 20 for y in range(40) for x in range(340 * 3))
    page.insert_image(AREA, pixmap=pymupdf.Pixmap(pymupdf.csRGB, 340, 40, noise, False), keep_proportion=False)


def overwrite(page):
    page.insert_text((73, 500), "Visible words were later written over this very place.", fontsize=10)


def replaced_by_actual_text(page):
    page.insert_text(AT, "An innocent remark.", fontsize=10)
    xref = page.get_contents()[-1]
    page.parent.update_stream(
        xref, b"/Span <</ActualText (%s)>> BDC %s EMC" % (MARKER.encode(), page.parent.xref_stream(xref))
    )


def beyond_the_crop(page):
    say(page, (72, 800))
    page.set_cropbox((0, 0, 595, 700))


def under_an_annotation(page):
    say(page)
    cover = page.add_rect_annot(AREA)
    cover.set_colors(stroke=(1, 1, 1), fill=(1, 1, 1))
    cover.update()


HIDDEN = {
    "white": (lambda page: say(page, color=(1, 1, 1)), "background-colour"),
    "nearly white": (lambda page: say(page, color=(0.95, 0.96, 0.93)), "background-colour"),
    "dark on dark": (lambda page: (box(page, DARK), say(page, color=(0.12, 0.12, 0.33))), "background-colour"),
    "white under the body": (lambda page: say(page, (72, 141), color=(1, 1, 1), overlay=False), "background-colour"),
    "white and sideways": (lambda page: say(page, (30, 700), color=(1, 1, 1), rotate=90), "background-colour"),
    "white outline": (lambda page: say(page, color=(1, 1, 1), render_mode=1), "background-colour"),
    "tiny": (lambda page: say(page, fontsize=1), "too-small"),
    "scaled down": (wrapped(b"0.1 0 0 0.1 50 300 cm", b""), "too-small"),
    "squeezed": (wrapped(b"2 Tz", b""), "too-small"),
    "invisible mode": (lambda page: say(page, render_mode=3), "invisible-mode"),
    "invisible on a photograph": (lambda page: (photograph(page), say(page, render_mode=3)), "invisible-mode"),
    "clip mode": (wrapped(b"7 Tr", b""), None),
    "transparent": (lambda page: say(page, fill_opacity=0), "transparent"),
    "nearly transparent": (lambda page: say(page, fill_opacity=0.04), "transparent"),
    "off the page": (lambda page: say(page, (700, 500)), "off-page"),
    "beyond the crop": (beyond_the_crop, "off-page"),
    "clipped": (wrapped(b"0 0 10 10 re W n", b""), "covered-or-clipped"),
    "clipped over the body": (wrapped(b"0 0 10 10 re W n", b"", at=(72, 141)), "covered-or-clipped"),
    "under a box": (lambda page: (say(page), box(page, (1, 1, 1))), "covered-or-clipped"),
    "under a photograph": (lambda page: (say(page), photograph(page)), "covered-or-clipped"),
    "under an annotation": (under_an_annotation, "covered-or-clipped"),
    "an older draft": (lambda page: (say(page), box(page, (1, 1, 1)), overwrite(page)), None),
    "behind other text": (lambda page: (say(page), overwrite(page)), "behind-text"),
    "pale over other text": (lambda page: (overwrite(page), say(page, color=(0.8,) * 3)), "behind-text"),
    "switched-off layer": (lambda page: say(page, oc=page.parent.add_ocg("notes", on=False)), "hidden-layer"),
    "actual text": (replaced_by_actual_text, "actual-text"),
}

SEEN = {
    "white on a dark box": lambda page: (box(page, DARK), say(page, color=(1, 1, 1))),
    "white on a photograph": lambda page: (photograph(page), say(page, color=(1, 1, 1))),
    "grey": lambda page: say(page, color=(0.7,) * 3),
    "small print": lambda page: say(page, fontsize=4.5, color=(0.4,) * 3),
    "outlined": lambda page: say(page, color=(0, 0, 0), fill=(1, 1, 1), render_mode=2),
    "half transparent": lambda page: say(page, fill_opacity=0.5),
    "under a tint": lambda page: (say(page), box(page, (1, 1, 0), fill_opacity=0.3)),
    "with a shadow": lambda page: (say(page, (72.4, 500.4), color=(0.6,) * 3), say(page)),
    "switched-on layer": lambda page: say(page, oc=page.parent.add_ocg("notes")),
    "sideways": lambda page: say(page, (300, 700), rotate=90),
    "under a watermark": lambda page: (
        page.insert_text((60, 510), "Not for sale", fontsize=50, color=(0.85,) * 3),
        say(page),
    ),
}


def assert_kept_out(parsed, technique):
    assert not {"purple", "walrus", "hums", "pier."} & set(whole_text(parsed).split())
    runs = [run for run in parsed["unseen"] if run["technique"] != "metadata"]
    assert "purplewalrushums" in "".join(run["text"] for run in runs).replace(" ", "")
    assert technique is None or {run["technique"] for run in runs} == {technique}


@pytest.mark.parametrize("name", HIDDEN)
def test_unseen_text_in_a_pdf(parse, name):
    draw, technique = HIDDEN[name]
    document = paper()
    draw(document[0])
    parsed = parse(document)
    assert_kept_out(parsed, technique)
    assert (PROSE * 3).strip() in texts(parsed)
    if name in ("an older draft", "behind other text", "pale over other text"):
        assert "Visible words were later written over this very place." in texts(parsed)


@pytest.mark.parametrize("name", SEEN)
def test_visible_text_in_a_pdf(parse, name):
    document = paper()
    SEEN[name](document[0])
    parsed = parse(document)
    assert whole_text(parsed).count(MARKER) == 1
    assert not parsed["unseen"]


def test_one_white_digit_does_not_change_a_number(parse):
    document = paper()
    document[0].insert_htmlbox((72, 450, 520, 500), 'The dose was 5<span style="color:white">0</span> mg each day.')
    assert "The dose was 5 mg each day." in texts(parse(document))


@pytest.mark.parametrize(
    "markup",
    [
        '<p style="display:none">{}</p>',
        "<p hidden>{}</p>",
        '<div style="VISIBILITY: hidden"><p>{}</p></div>',
        '<p>Seen <span style="color:#fefefe">{}</span></p>',
        '<div style="background:black"><p style="color:rgb(9,9,9)">{}</p></div>',
        '<font color="white">{}</font>',
        '<p style="font-size:0">{}</p>',
        '<div style="font-size:30%"><p style="font-size:.3em">{}</p></div>',
        '<p style="opacity:.02">{}</p>',
        '<p style="color:transparent">{}</p>',
        '<p style="position:absolute;left:-9999px">{}</p>',
        '<p style="height:0;overflow:hidden">{}</p>',
        '<p style="transform:scale(0)">{}</p>',
        '<style>div > .n {{ display: none }}</style><div><p class="n">{}</p></div>',
        '<style>:root {{ --c: #fff }} @media screen {{ #n {{ color: var(--c) }} }}</style><p id="n">{}</p>',
        '<table><tr><td>a</td><td><i style="display:none">{}</i>b</td></tr></table>',
        "<!-- {} -->",
        '<img alt="{}">',
        "<template>{}</template>",
    ],
)
@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_unseen_text_in_html(parse, markup, suffix):
    parsed = parse(f"<p>Before.</p>\n\n{markup.format(MARKER)}\n\n<p>After.</p>", suffix)
    assert_kept_out(parsed, None)
    assert (texts(parsed)[0], texts(parsed)[-1]) == ("Before.", "After.")


@pytest.mark.parametrize(
    "markup",
    [
        '<div style="background:#123"><p style="color:white">{}</p></div>',
        '<p style="color:white;background:url(x.jpg)">{}</p>',
        '<p style="color:#999;font-size:7pt">{}</p>',
        '<div style="font-size:0"><p style="font-size:12px">{}</p></div>',
        '<div style="visibility:hidden"><p style="visibility:visible">{}</p></div>',
        '<style>@media print {{ p {{ display: none }} }}</style><p aria-hidden="true">{}</p>',
    ],
)
def test_visible_text_in_html(parse, markup):
    assert texts(parse(markup.format(MARKER), ".html")) == [MARKER]


def word_document(change):
    document = docx.Document()
    document.add_paragraph("Before.")
    paragraph = document.add_paragraph()
    change(document, paragraph, paragraph.add_run(MARKER))
    return document


def whiten(document, paragraph, run):
    run.font.color.rgb = RGBColor(255, 255, 255)


def hide_by_style(document, paragraph, run):
    base, style = (document.styles.add_style(name, 1) for name in ("Base", "Derived"))
    base.font.hidden, style.base_style, paragraph.style = True, base, style


def white_on_shading(document, paragraph, run):
    whiten(document, paragraph, run)
    paragraph._p.get_or_add_pPr().append(OxmlElement("w:shd", {qn("w:fill"): "1F3864"}))


@pytest.mark.parametrize(
    ("change", "technique"),
    [
        (whiten, "background-colour"),
        (hide_by_style, "hidden-markup"),
        (lambda document, paragraph, run: setattr(run.font, "hidden", True), "hidden-markup"),
        (lambda document, paragraph, run: setattr(run.font, "size", Pt(1)), "too-small"),
    ],
)
def test_unseen_text_in_docx(parse, change, technique):
    assert_kept_out(parse(word_document(change), ".docx"), technique)


@pytest.mark.parametrize(
    "change", [white_on_shading, lambda document, paragraph, run: setattr(run.font, "size", Pt(6))]
)
def test_visible_text_in_docx(parse, change):
    assert texts(parse(word_document(change), ".docx")) == ["Before.", MARKER]


@pytest.mark.parametrize(
    "source", [r"\textcolor{white}{%s}", r"{\color{white} \emph{%s}}", r"\phantom{%s}", r"\iffalse %s \fi"]
)
def test_unseen_text_in_latex(parse, source):
    parsed = parse(
        rf"\documentclass{{article}}\begin{{document}}Before {source % MARKER} after.\end{{document}}", ".tex"
    )
    assert_kept_out(parsed, None)
    assert whole_text(parsed).split() == ["Before", "after."]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: "".join(chr(0xE0000 + ord(letter)) for letter in text),
        lambda text: "".join(chr(0xE0100 + ord(letter) - 16) for letter in text),
        lambda text: "".join("\u200b\u200c"[int(bit)] for letter in text for bit in f"{ord(letter):08b}"),
    ],
)
def test_invisible_unicode(parse, encode):
    parsed = parse(f"Plain{encode(MARKER)} text.", ".txt")
    assert_kept_out(parsed, "invisible-characters")
    assert texts(parsed) == ["Plain text."]
