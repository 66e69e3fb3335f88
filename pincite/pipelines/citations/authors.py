"""Cutting a reference's list of authors into names."""

import re

from pincite.text.names import is_initials

_NOT_A_NAME = re.compile(
    r"\bet\.? al\b\.?|\band others\b|\(?\b[Ee]d(?:itor)?s?\b\.?\)?\.?$|…|\. \. \.|\.\.\.|\bJr\b\.?"
)
_BETWEEN = re.compile(r"\s*(?:;|&|\band\b|\bund\b|[，、])\s*")


def split_authors(text: str) -> list[str]:
    """Each as it is written, be that `Smith, J. A.`, `Smith JA` or `Jane Smith`."""
    names: list[str] = []
    groups = [group.strip(" ,:") for group in _BETWEEN.split(_NOT_A_NAME.sub("", text))]
    for group in groups:
        for number, part in enumerate(filter(None, (part.strip(" :") for part in group.split(",")))):
            # Given names follow a comma only if what stands before it is a surname alone.
            before = names[-1].split() if number else []
            follows_surname = before and "," not in names[-1] and not any(map(is_initials, before))
            if follows_surname and (all(map(is_initials, part.split())) or len(before) == 1):
                names[-1] += f", {part}"
            elif any(map(str.isalpha, part)):
                names.append(part)
            if not names:
                break
    return [
        name if is_initials(name.split()[-1]) and "." in name[:-1] + "." * ("," in name) else name.rstrip(".")
        for name in names
    ]
