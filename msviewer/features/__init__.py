"""Texture, wavelet and VGG16 features, and per-pixel maps of the first two."""
