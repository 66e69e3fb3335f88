import re

from generate import pages
from helpers import CHECKOUT, rows


def test_the_reference_pages_are_up_to_date():
    for name, text in pages().items():
        assert (CHECKOUT / "docs" / name).read_text(encoding="utf-8") == text, "run `make docs`"


def test_the_sql_in_the_docs_runs(samples):
    documents = [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]
    queries = [
        query for path in documents for query in re.findall(r'pincite sql "([^"]+)"', path.read_text(encoding="utf-8"))
    ]
    assert len(queries) >= 3
    results = [rows(samples, query) for query in queries]
    assert any(results)
