"""Measuring a corpus, and pincite itself on public data."""
