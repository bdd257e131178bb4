"""Sentences as token ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

RESERVED = ("[PAD]", "[UNK]", "[START]", "[END]")
PAD, UNK, START, END = range(len(RESERVED))


@dataclass(frozen=True, eq=False)
class Sentences:
    """Sentences laid end to end, each uncut and with its [START] and [END]."""

    ids: np.ndarray  # (tokens,) int32
    offsets: np.ndarray  # (sentences + 1,) int64: sentence i is ids[offsets[i] : offsets[i + 1]]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int] | np.ndarray]) -> "Sentences":
        ids = np.concatenate([np.zeros(0, np.int32), *sentences], dtype=np.int32, casting="unsafe")
        return cls(ids, np.cumsum([0, *map(len, sentences)], dtype=np.int64))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        index = range(len(self))[index]
        return self.ids[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))


@dataclass(frozen=True, eq=False)
class Pairs:
    """Sentences and their translations, in the same order."""

    source: Sentences
    target: Sentences

    def __len__(self) -> int:
        return len(self.source)
