"""Assembling, checking and publishing a snapshot."""
