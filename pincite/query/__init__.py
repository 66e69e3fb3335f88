"""The read-only layer over a snapshot."""
