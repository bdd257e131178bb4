"""Figures 1 to 4 and 9: our own drawings, made from the paper's captions and text. They hold no measurements."""

from figures.paper.schematics._analogies import free_body, neighbours, operations
from figures.paper.schematics._blocks import architecture, linear_and_add

__all__ = ["architecture", "free_body", "linear_and_add", "neighbours", "operations"]
