"""Finding text that is addressed to a language model."""
