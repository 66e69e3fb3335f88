"""Cited answers, and refusals."""
