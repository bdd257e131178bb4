"""Make measurements small enough to ship without their weights. Every number that a verdict rests on stays."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from experiments.analysis.geometry import principal_axes
from experiments.measurements import Measurements

COMPONENTS = 6
# What each size ships. None is every part.
SIZES: dict[str, tuple[str, ...] | None] = {
    "all": None,
    "brief": ("averages", "shapes", "samples", "ruler", "classes"),
}


def slimmed(measured: Measurements) -> Measurements:
    """Average sentences become their top six components, and word maps their first two."""
    return replace(measured, parts={n: replace(p, values=_slim(n, p.values)) for n, p in measured.parts.items()})


def _slim(key: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _slim(name, item) for name, item in value.items()}
    if key == "curve":
        curve = value.astype(float) - value[1:].mean(axis=0, dtype=float)
        return (curve @ principal_axes(curve[1:])[1][:, :COMPONENTS]).astype(np.float16)
    if key == "scores":
        return value[:, :2].astype(np.float16)
    if key == "labels":
        return value.astype(np.int8)
    return value
