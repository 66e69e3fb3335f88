"""What the papers say, sentence by sentence, each at its exact characters."""
