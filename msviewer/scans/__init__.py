"""Files to scans, and the geometry of their voxels."""
