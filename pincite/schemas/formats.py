"""The kinds of file that pincite reads, by their endings."""

RECORD = "record"  # one line of a JSON Lines file
RECORDS = "jsonl"
NO_FILE = "none"  # a paper that is wanted and could not be had

PAGED = ("pdf", "image")

FORMATS = {
    ".pdf": "pdf",
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "image"),
    ".docx": "docx",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".xml", ".nxml", ".jats"), "jats"),
    ".tex": "latex",
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    ".txt": "text",
    ".jsonl": RECORDS,
    ".ndjson": RECORDS,
}
