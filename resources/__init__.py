"""Bundled models, the sample scan and icons."""
