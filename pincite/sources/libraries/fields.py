"""Names, keywords and other text, as reference managers write them."""

import html
import re

from pincite.text.clean import storable

# Only known tags are markup: a title may also say "n<k and k>2".
_HTML_TAG = re.compile(
    r"</?(?:[abipu]|em|strong|su[bp]|inf|scp?|tt|span|italic|bold|math|(?:mml|jats):\w+)"
    r"""(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'))*\s*/?>""",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_GENERATED_ID = re.compile(r"[\d_]+|.*/.*|[\da-f-]{24,}|(?:item|temp_id)[-_].*", re.IGNORECASE)


def plain(text: str) -> str:
    decoded = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return storable(" ".join(_HTML_TAG.sub("", _LINE_BREAK.sub(" ", decoded)).split()))


def given_name_first(name: str) -> str:
    """`King, Martin, Jr.` as `Martin King Jr.`. A name with no comma stays as it is."""
    family, *rest = (part.strip() for part in name.split(","))
    return " ".join(filter(None, [*rest[:1], family, *rest[1:]]))


def initials_first(name: str) -> str:
    """`van den Berg JA`, as PubMed and Scopus write it, as `JA van den Berg`."""
    match = re.fullmatch(r"([^,]+?) ((?:[^\W\d_]\.?-?){1,3})", name.strip())
    return f"{match[2]} {match[1]}" if match and match[2].isupper() else given_name_first(name)


def split_keywords(text: str) -> list[str]:
    """Where semicolons part the keywords, a comma belongs to one of them."""
    return re.split(r"[;\n]" if ";" in text else r"[,\n]", text)


def chosen_key(record_id: str) -> str:
    """An id is a citekey unless a program made it up, as it does a number, a URL or a UUID."""
    return "" if _GENERATED_ID.fullmatch(record_id) else record_id


def labelled(extra: str, label: str) -> str:
    """The value on a line such as `PMID: 123`, which is how Zotero keeps what it has no field for."""
    match = re.search(rf"^[ \t]*{label}[ \t]*:[ \t]*(\S+)", extra, re.IGNORECASE | re.MULTILINE)
    return match[1] if match else ""
