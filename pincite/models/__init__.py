"""Encoders and other models, and their compiled forms."""
