"""Clients of the scholarly services, and the jobs that are built on them."""
