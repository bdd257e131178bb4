"""Faster ways to the plain model's results, on the same weights. docs/speed.md says why each one pays."""
