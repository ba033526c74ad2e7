"""The images on screen, and the gestures on them."""
