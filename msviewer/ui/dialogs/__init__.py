"""What the window asks in a window of its own. None of them stops the work behind it."""
