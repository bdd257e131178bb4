"""Which sentences and positions count, and what is found in one layer's average sentence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.analysis.decomposition import join_halves
from experiments.analysis.errors import TooLittleData
from experiments.analysis.helix import MAX_POSITIONS, MIN_POSITIONS, HelixResult, helix_test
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
    """What was found in one layer."""

    positions: range
    sentences: int
    helix: HelixResult
    components: Components | None  # None if the average is the same at every position
    noise_share: float | None  # None without components, or with one sentence

    def to_json(self) -> dict[str, Any]:
        return self.helix.to_json() | {
            "first_position": self.positions[0],
            "last_position": self.positions[-1],
            "sentences": self.sentences,
            "top_three": None if self.components is None else self.components.top_three,
            "noise_share": self.noise_share,
        }


class RunningAverage:
    """One layer's average sentence, summed batch by batch in two halves, whose difference shows the noise."""

    def __init__(self, positions: range, width: int) -> None:
        self.positions = positions
        self.sums = np.zeros((len(positions), 2, width))
        self.counts = np.zeros(2, int)

    def add(self, states: np.ndarray) -> None:
        """`states` is (sentences, positions, width), and each sentence is real up to the last position that counts."""
        window, seen = states[:, self.positions.start : self.positions.stop], self.counts.sum()
        for half in (0, 1):
            part = window[(half + seen) % 2 :: 2]
            self.sums[:, half] += part.sum(axis=0, dtype=np.float64)
            self.counts[half] += len(part)

    def examine(self, source: str) -> Layer:
        means = (self.sums / self.counts.clip(1)[:, None]).reshape(-1, self.sums.shape[2])
        if not np.abs(means).max() < _LARGEST:
            raise HelixError(f"{source} holds NaN, or values above {_LARGEST:g}. Check the model for overflow.")
        means = np.pad(means, ((2, 0), (0, 0)))  # an AverageSentence starts with a row that its noise share leaves out
        average = join_halves(means, np.tile(self.counts, len(means) // 2))
        curve, sentences = average.curve[1:], int(self.counts.sum())
        helix = helix_test(curve, self.positions)
        try:
            components = curve_pca(curve)
        except TooLittleData:
            return Layer(self.positions, sentences, helix, None, None)
        return Layer(self.positions, sentences, helix, components, average.noise_share if sentences > 1 else None)
