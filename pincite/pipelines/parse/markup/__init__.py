"""Reading formats without pages: each is cleared of unseen text and flattened, then given to docling."""
