"""The input's positional vectors (Figure 6): each combiner's output for S = 0, and raw P."""

import numpy as np

from experiments.measure.recipe import Recipe, Values
from experiments.measure.subject import Subject
from transformer.model.positions import positional_encoding


def _measure(subject: Subject) -> Values:
    model = subject.run.config.model
    count = min(subject.settings.positions, model.max_length)
    curves = {
        "encoder": subject.model.encoder.positional_vectors(count),
        "decoder": subject.model.decoder.positional_vectors(count),
        "raw": positional_encoding(count, model.d_model),
    }
    return {name: np.asarray(curve, np.float32) for name, curve in curves.items()}


RECIPE = Recipe(_measure, version=1)
