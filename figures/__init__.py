"""Functions from measurements to Matplotlib figures, and the report that shows them. `plot_curve` is public."""

from figures.curve import plot_curve

__all__ = ["plot_curve"]
