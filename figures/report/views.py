"""What the explorer's two panels share.

A panel has kinds of view, and a kind has a view for each stage at which it was measured. A kind or a view that can't be
drawn has a `problem`, the reason.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.analysis.errors import Unmeasured, attempt

Values = dict[str, Any]


def view(make: Callable[..., Values], *arguments: Any) -> Values:
    found = attempt(make, *arguments)
    return {"problem": f"This can't be drawn. {found.problem}"} if isinstance(found, Unmeasured) else found


def kind(make_views: Callable[..., Values], *arguments: Any) -> Values:
    return {"views": {}} | view(lambda: {"views": make_views(*arguments)})


def columns(points: np.ndarray) -> list[list[float]]:
    """A list for each axis, rounded to three or four digits of the largest value."""
    decimals = 3 - int(np.floor(np.log10(3 * np.abs(points).max() or 1)))
    return points.astype(float).round(decimals).T.tolist()
