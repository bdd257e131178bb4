"""A run's folder, its checkpoints, its step and the loop."""
