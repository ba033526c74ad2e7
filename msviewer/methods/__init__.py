"""Whole pipelines from a scan to votes, and the folders that hold their models."""
