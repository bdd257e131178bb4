"""The sizes of the samples that the parts share."""

from dataclasses import dataclass

from experiments.study.presets import is_toy


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    sentences: int = 1000  # the random sample, and the most long sentences
    positions: int = 80
    epoch_sentences: int = 128  # the long pairs that are followed through training
    tsne_words: int = 1000  # the commonest ones
    tsne_iterations: int = 10_000
    resamples: int = 40  # of the sentences, for each interval
    samples: int = 5  # further random samples, which share no sentence
    validation_sentences: int = 256  # the pairs that the shifts and the interventions are run on
    validation_pairs: int = 2000  # the most pairs for the prefix and the density: all of TED's

    @classmethod
    def for_preset(cls, preset: str) -> "Settings":
        if not is_toy(preset):
            return cls()
        return cls(
            sentences=300,
            epoch_sentences=50,
            tsne_iterations=500,
            resamples=5,
            samples=2,
            validation_sentences=32,
            validation_pairs=64,
        )
