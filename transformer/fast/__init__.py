"""Faster ways to the plain model's results, on the same weights."""
