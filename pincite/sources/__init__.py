"""Which papers are wanted, and getting their bytes."""
