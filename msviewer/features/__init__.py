"""Texture and wavelet features, and their per-pixel maps."""
