"""Which runs belong together, and how they differ."""
