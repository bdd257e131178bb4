"""Figures that the paper doesn't have."""
