"""Thin Dagster wrappers around the stages."""
