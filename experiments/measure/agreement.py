"""Whether two measurements of one run agree."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from experiments.measurements import Measurements

TOLERANCE = 0.01
_RESTATED = ("resamples", "reason", "axis")  # summed up by a margin, put in words, and used only to aim a view


def differences(a: Measurements, b: Measurements, tolerance: float = TOLERANCE) -> list[str]:
    """A line for each value that differs by more than `tolerance`. An empty list means that they agree.

    An array of numbers may be off by that share of its largest magnitude, and a single number by that share of the
    larger of 1 and itself. Among labels and words, that share of the entries may differ.
    """
    lines = [f"{name}: only one of the two has this part" for name in sorted(a.parts.keys() ^ b.parts.keys())]
    for name in sorted(a.parts.keys() & b.parts.keys()):
        unchecked = {*_RESTATED, *a.parts[name].unchecked, *b.parts[name].unchecked}
        lines += _compare(name, _without(a[name], unchecked), _without(b[name], unchecked), tolerance)
    return lines


def _without(values: Any, keys: set[str]) -> Any:
    if not isinstance(values, dict):
        return values
    return {key: _without(value, keys) for key, value in values.items() if key not in keys}


def _compare(path: str, a: Any, b: Any, tolerance: float) -> Iterator[str]:
    if isinstance(a, dict) and isinstance(b, dict):
        yield from (f"{path}/{key}: only one of the two has this value" for key in sorted(a.keys() ^ b.keys()))
        for key in sorted(a.keys() & b.keys()):
            yield from _compare(f"{path}/{key}", a[key], b[key], tolerance)
    elif isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        if a.shape != b.shape:
            yield f"{path}: shape {a.shape} against {b.shape}"
        elif a.size and not _close(a, b, tolerance):
            yield f"{path}: {np.count_nonzero(a != b):,} of {a.size:,} entries differ" + (
                f", by up to {np.abs(a - b).max():.3g}" if a.dtype.kind == "f" else ""
            )
    elif isinstance(a, int | float) and isinstance(b, int | float):
        if abs(a - b) > tolerance * max(1, abs(a), abs(b)):
            yield f"{path}: {a:.4g} against {b:.4g}"
    elif type(a) is not type(b):
        yield f"{path}: {type(a).__name__} against {type(b).__name__}"
    elif a != b:
        yield f"{path}: {a!r} against {b!r}"


def _close(a: np.ndarray, b: np.ndarray, tolerance: float) -> bool:
    if a.dtype.kind != "f" and np.mean(a != b) <= tolerance:
        return True
    numeric = a.dtype.kind in "fi" and b.dtype.kind in "fi"
    return bool(numeric and np.abs(a - b).max() <= tolerance * max(np.abs(a).max(), np.abs(b).max()))
