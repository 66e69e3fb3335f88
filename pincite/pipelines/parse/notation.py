"""How raised and lowered text, and tables, are written in spans, whatever format they came from."""

import re


def scripted(mark: str, text: str, *, runs_on: bool = False) -> str:
    """`text` marked with ^ or _ as in TeX, in braces wherever its end would be unclear without them."""
    if not any(map(str.isalnum, text)) and not re.search("[-+−–]", text):
        return text  # ®, * and † mean the same on the line
    return f"{mark}{text}" if re.fullmatch(r"[-−–+]?\w+|[-−–+]", text) and not runs_on else f"{mark}{{{text}}}"


def table_cell(text: str) -> str:
    return text.replace("|", "\\|")


def header_rule(columns: int) -> str:
    return "|" + " --- |" * columns
