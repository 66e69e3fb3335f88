"""Preparing LaTeX source: dropping what would not be typeset visibly, and keeping raised text raised."""

import re

from pincite.pipelines.parse.notation import scripted
from pincite.pipelines.parse.reading import Reading
from pincite.schemas.records import Technique

_COMMENT = re.compile(r"(?<!\\)((?:\\\\)*)%.*")
_SKIPPED = re.compile(r"\\iffalse\b.*?\\(?:fi|else)\b|\\begin\{comment\}.*?\\end\{comment\}", re.DOTALL)
_WHITE = r"(?:\[\w+\])?\{\s*(?:white|1\s*,\s*1\s*,\s*1|1|F{6}|255\s*,\s*255\s*,\s*255)\s*\}"
# Each pattern ends inside a group, and hides the rest of that group.
_HIDING: dict[str, Technique] = {
    r"\\[hv]?phantom\s*\{": "hidden-markup",
    rf"\\textcolor{_WHITE}\s*\{{": "background-colour",
    rf"\{{\s*(?:\\[a-z]+\s*)*\\color{_WHITE}": "background-colour",
    r"\{\s*\\fontsize\{[0-2]?(?:\.\d+)?(?:pt)?\}\{[^}]*\}": "too-small",
    r"\\scalebox\{0?\.[01]\d*\}\s*\{": "too-small",
}
_ON_COLOUR = re.compile(r"\\(?:colorbox|cellcolor|rowcolor)")


def prepare_latex(source: str, reading: Reading) -> bytes:
    # Comments are the author's notes, not a message to the reader: they are dropped without a finding.
    source = _COMMENT.sub(r"\1%", source)
    for skipped in _SKIPPED.findall(source):
        reading.drop("hidden-markup", skipped)
    source = _SKIPPED.sub("", source)
    for pattern, technique in _HIDING.items():
        for match in reversed(list(re.finditer(pattern, source, re.IGNORECASE))):
            line = source[source.rfind("\n", 0, match.start()) + 1 : match.start()]
            if not (technique == "background-colour" and _ON_COLOUR.search(line)):
                end = _group_end(source, match.end())
                reading.drop(technique, source[match.end() : end])
                source = source[: match.start()] + source[end + 1 :]
    return re.sub(r"\\text(super|sub)script\{([^{}]*)\}(?=(\w)?)", _as_maths, source).encode()


def _as_maths(match: re.Match[str]) -> str:
    return f"${scripted('^' if match[1] == 'super' else '_', match[2], runs_on=bool(match[3]))}$"


def _group_end(source: str, start: int) -> int:
    depth = 1
    for brace in re.compile(r"\\.|[{}]").finditer(source, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return len(source)
