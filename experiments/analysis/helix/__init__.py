"""The helix test: is a curve a helix, or only what PCA makes of any smooth sequence? See docs/helix-test.md."""

from experiments.analysis.helix.procedure import MAX_POSITIONS, MIN_POSITIONS, helix_test, judged_rows, null_example
from experiments.analysis.helix.result import HelixResult, Verdict
from experiments.analysis.helix.view import AxisView, axis_view

__all__ = [
    "MAX_POSITIONS",
    "MIN_POSITIONS",
    "AxisView",
    "HelixResult",
    "Verdict",
    "axis_view",
    "helix_test",
    "judged_rows",
    "null_example",
]
