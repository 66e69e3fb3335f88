"""The reader in the browser, and the HTTP API behind it."""
