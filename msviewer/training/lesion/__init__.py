"""Training the networks and voters of the lesion model."""
