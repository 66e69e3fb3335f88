"""Turning the LaTeX in a BibTeX field into plain text."""

import re

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

_SYMBOLS = {
    "textasciicircum": "^",
    "textasciitilde": "~",
    "textbackslash": "\\",
    "textbar": "|",
    "textgreater": ">",
    "textless": "<",
    "textunderscore": "_",
}
_LOGOS = {name: name for name in ("TeX", "LaTeX", "BibTeX")}

_context = get_default_latex_context_db()
_context.add_context_category(
    "bibtex",
    prepend=True,
    macros=[
        *(MacroTextSpec(name, text) for name, text in (_SYMBOLS | _LOGOS).items()),
        *(MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "textup", "textmd", "mbox")),
    ],
)
_DECODER = LatexNodes2Text(_context)


def decode_latex(latex: str) -> str:
    # The decoder is slow, and most fields hold nothing but braces.
    if not re.search(r"[\\$~]|--|``|''", latex):
        return re.sub("[{}]", "", latex)
    # Exports leave these signs bare, and the Papers app runs a symbol's name into the next word.
    bare = "%&$" if len(re.findall(r"(?<!\\)\$", latex)) % 2 else "%&"
    mended = re.sub(rf"(?<!\\)[{bare}]", r"\\\g<0>", latex)
    mended = re.sub(rf"\\(?:{'|'.join(_SYMBOLS)})(?=[A-Za-z])", r"\g<0>{}", mended)
    try:
        return str(_DECODER.latex_to_text(re.sub(r"\\href\{[^}]*\}", "", mended)))
    except (AttributeError, LookupError, TypeError):
        raise ValueError(f"a LaTeX command in {{{latex}}} lacks its argument; correct it") from None
