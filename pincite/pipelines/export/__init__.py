"""Taking a corpus, or part of it, elsewhere."""
