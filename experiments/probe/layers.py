"""Which sentences and positions count, and what is found in one layer's average sentence."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.analysis.errors import TooLittleData
from experiments.analysis.helix import (
    MAX_POSITIONS,
    MIN_POSITIONS,
    AxisView,
    HelixResult,
    axis_view,
    helix_test,
    judged_rows,
)
from experiments.analysis.pca import Components, curve_pca
from transformer.errors import HelixError

_FEWEST, _ENOUGH = 20, 100  # sentences that the last position should keep
_LARGEST = 1e100  # sums of squares must not overflow


@dataclass(frozen=True)
class Window:
    """The positions that count, from 0 and with both ends. A `last` of None is left to `choose`."""

    first: int = 1  # [START] never averages out
    last: int | None = None

    def __post_init__(self) -> None:
        if self.last is not None and not MIN_POSITIONS <= self.last - self.first + 1 <= MAX_POSITIONS:
            raise HelixError(
                f"The helix test takes {MIN_POSITIONS} to {MAX_POSITIONS:,} positions. With --first {self.first}, "
                f"choose a --last from {self.first + MIN_POSITIONS - 1} to {self.first + MAX_POSITIONS - 1}."
            )

    def choose(self, lengths: np.ndarray, source: str) -> range:
        """Only the lengths decide, never the states. The sentences that count are those of at least `stop` tokens."""
        needed = self.first + MIN_POSITIONS if self.last is None else self.last + 1
        usable = np.sort(lengths[lengths >= needed])
        if not len(usable):
            raise HelixError(
                f"{source} has too few positions: its longest sentence has {lengths.max(initial=0)}, and positions "
                f"{self.first} to {needed - 1} take {needed}. The helix test needs {MIN_POSITIONS} positions or more, "
                f"counted from --first {self.first}. "
                f"Use longer sentences{'' if self.last is None else ', or a smaller --last'}."
            )
        if self.last is not None:
            return range(self.first, needed)
        kept = min((len(usable) + 1) // 2, np.clip(len(usable) // 10, _FEWEST, _ENOUGH))
        return range(self.first, min(int(usable[-kept]), self.first + MAX_POSITIONS))


@dataclass(frozen=True, eq=False)
class Layer:
    """What was found in one layer. Like the helix test, its PCA and noise leave out the ends, where markers lie."""

    positions: range
    sentences: int
    helix: HelixResult
    components: Components | None  # None if the average is the same at every position
    noise_share: float | None  # None without components, or with one sentence
    view: AxisView | None  # None if no helix was fitted

    @property
    def judged_positions(self) -> range:
        return self.positions[judged_rows(len(self.positions))]

    def to_json(self) -> dict[str, Any]:
        return self.helix.to_json() | {
            "first_position": self.positions[0],
            "last_position": self.positions[-1],
            "sentences": self.sentences,
            "top_three": None if self.components is None else self.components.top_three,
            "noise_share": self.noise_share,
        }


class RunningAverage:
    """One layer's average sentence, summed in two halves of the sentences, whose difference shows the noise."""

    def __init__(self, positions: range, width: int) -> None:
        self.positions = positions
        self.sums = [np.zeros((len(positions), width)) for _ in range(2)]
        self.sentences = 0

    def add(self, sentences: Iterable[np.ndarray]) -> None:
        """Each is (positions, width), and real from its first row to the last position that counts."""
        for states in sentences:
            self.sums[self.sentences % 2] += states[self.positions.start : self.positions.stop]
            self.sentences += 1

    def examine(self, source: str) -> Layer:
        """This uses the sums up: at the largest size allowed, each takes half a GiB."""
        if not all(half.min() > -_LARGEST and half.max() < _LARGEST for half in self.sums):
            raise HelixError(f"{source} holds NaN, or values above {_LARGEST:g}. Check the model for overflow.")
        rows = judged_rows(len(self.positions))
        curve, noise = self._curve_and_noise(rows)
        helix = helix_test(curve, self.positions)
        view = None if helix.turns is None else axis_view(curve, helix)
        try:
            components = curve_pca(_narrowed(curve[rows]))
        except TooLittleData:
            return Layer(self.positions, self.sentences, helix, None, None, view)
        share = None if noise is None else noise / float(curve[rows].var(axis=0).sum())
        return Layer(self.positions, self.sentences, helix, components, share, view)

    def _curve_and_noise(self, rows: slice) -> tuple[np.ndarray, float | None]:
        """The average, and the variance along it of one draw of its sampling error."""
        odd, curve, count = self.sums.pop(), self.sums.pop(), self.sentences
        curve += odd
        curve /= count
        if count == 1:
            return curve, None
        odd /= count // 2
        odd -= curve
        return curve, float(odd[rows].var(axis=0).sum()) * (count // 2) / (count - count // 2)


@contextmanager
def enough_memory(source: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise HelixError(f"{source} needs more memory than there is. Give a smaller --last.") from None


def _narrowed(curve: np.ndarray) -> np.ndarray:
    """The same shape and size in about as many columns as rows, where PCA is quick."""
    if curve.shape[1] <= len(curve):
        return curve
    offset = np.full(len(curve), np.abs(curve[0]).max())  # PCA tells rounding error by the size of the values
    if not np.ptp(curve, axis=0).any():
        return offset[:, None]
    centred = curve - curve.mean(axis=0)
    variances, directions = np.linalg.eigh(centred @ centred.T)
    return np.c_[directions * np.sqrt(variances.clip(0)), offset]
