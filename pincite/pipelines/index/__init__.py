"""From spans to chunks, vectors and the two search indexes."""
