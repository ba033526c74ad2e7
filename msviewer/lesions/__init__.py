"""Finding the brain and its lesions, and measuring them."""
