"""The input's positional vectors (Figure 6): each combiner's output for S = 0, and raw P."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import Components, curve_pca
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject


@dataclass(frozen=True, eq=False)
class Positions:
    """Each is (positions, d_model)."""

    encoder: np.ndarray
    decoder: np.ndarray
    raw: np.ndarray
    untrained: np.ndarray | None = None  # the encoder's


def positional_components(vectors: np.ndarray) -> Components:
    if not np.ptp(vectors, axis=0).any():
        raise TooLittleData("With S = 0 this combiner's output is the same at every position, so it traces no curve.")
    return curve_pca(vectors)


def _measure(subject: Subject) -> Positions:
    config, model = subject.run.config.model, subject.model
    count = min(subject.settings.positions, config.max_length)
    encoder, decoder, untrained = (
        np.asarray(stack.positional_vectors(count), np.float32)
        for stack in (model.encoder, model.decoder, subject.untrained.model.encoder)
    )
    return Positions(encoder, decoder, model.encoder.encoding[:count], untrained)


POSITIONS = Recipe("positions", Positions, _measure, version=2)
