"""What stands around the images."""
