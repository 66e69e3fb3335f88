"""From a document's bytes to spans, pages and metadata."""
