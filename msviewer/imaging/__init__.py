"""Enhancing, normalising and reslicing images."""
