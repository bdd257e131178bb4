"""What a part of the measurements declares about itself, and the settings that the parts share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from experiments.analysis.errors import TooLittleData

Values = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    sentences: int = 1000  # the random sample, and the most long sentences
    positions: int = 80
    epoch_sentences: int = 128  # the long pairs that are followed through training
    tsne_words: int = 1000  # the commonest ones
    tsne_iterations: int = 10_000
    resamples: int = 40  # of the sentences, for each interval
    validation_sentences: int = 256  # the pairs that the shifts and the interventions are run on

    @classmethod
    def for_preset(cls, preset: str) -> "Settings":
        if preset == "toy":
            return cls(sentences=300, epoch_sentences=50, tsne_iterations=500, resamples=5, validation_sentences=32)
        return cls()


@dataclass(frozen=True)
class Recipe:
    measure: Callable[..., Values]  # given the Subject
    version: int  # raise it when the values change, so that stored ones are made again
    settings: tuple[str, ...] = ()  # those that it reads, besides seed, sentences and positions
    needs_tags: bool = False
    needs_epochs: bool = False
    unchecked: tuple[str, ...] = ()  # see Part


def explained(analyse: Callable[..., Values], *arguments: Any) -> Values:
    """The analysis's values, or {"problem": why} if its sample is too small."""
    try:
        return analyse(*arguments)
    except TooLittleData as error:
        return {"problem": str(error)}
