"""The difference between two methods that were trained on the same seeds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Paired:
    seeds: tuple[int, ...]  # those that both methods have
    differences: np.ndarray  # (seeds, ...)
    mean: np.ndarray
    margin: np.ndarray | None  # half of Student's 95% interval; None for a single seed


def paired_difference(
    method: Mapping[int, np.ndarray | float], control: Mapping[int, np.ndarray | float]
) -> Paired | None:
    """`method` minus `control`, each by seed. None if they share no seed."""
    from scipy import stats  # slow to import, and `helix --help` comes this way

    seeds = tuple(sorted(method.keys() & control.keys()))
    if not seeds:
        return None
    differences = np.array([np.subtract(method[seed], control[seed]) for seed in seeds])
    margin = stats.t.ppf(0.975, len(seeds) - 1) * stats.sem(differences) if len(seeds) > 1 else None
    return Paired(seeds, differences, differences.mean(axis=0), margin)
