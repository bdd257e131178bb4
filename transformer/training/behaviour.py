"""What a combiner does to some fixed inputs: a few numbers that change with its code's meaning, and not its text.

Runs store these numbers, so the inputs, the fixed weights and the projections here are part of their format.
"""

import zlib
from dataclasses import dataclass

import keras
import numpy as np
from keras import ops

from transformer import runtime
from transformer.combiners import PositionalCombiner, make_combiner
from transformer.config import ModelConfig
from transformer.model.positions import positional_encoding
from transformer.model.seeding import seeded
from transformer.model.weights import named_weights

_TOKENS = 8
_TOLERANCE = 1e-3  # of an output vector's length; rounding differs between backends and processors by about 1e-6
Summary = list[list[float]] | None  # for each token, its output's length and two projections; None if they don't repeat


@dataclass(frozen=True)
class Behaviour:
    weights: dict[str, list[int]]  # their shapes
    outputs: Summary  # with fixed weights, as in translating
    training: Summary  # with its own first weights, and with dropout
    random_numbers: str  # the libraries that drew those of `training`

    @classmethod
    def of(cls, config: ModelConfig) -> "Behaviour":
        """On the CPU and in float32, since a GPU's products may round more coarsely."""
        with keras.device("cpu"), runtime.precision("float32"):
            (combiner, training), (_, again) = _started(config), _started(config)
            outputs = _with_fixed_weights(combiner, config)
            repeats = outputs == _with_fixed_weights(combiner, config)
        return cls(
            {name: list(weight.shape) for name, weight in named_weights(combiner).items()},
            outputs if repeats else None,
            training if training == again else None,
            f"Keras {keras.__version__} on {keras.backend.backend()}",
        )

    def change_since(self, before: "Behaviour") -> str | None:
        """What differs, to follow "it"."""
        if self.weights != before.weights:
            return "has other weights, by their names or shapes"
        if not _close(before.outputs, self.outputs):
            return "gives other outputs for the same inputs and weights"
        if self.random_numbers == before.random_numbers and not _close(before.training, self.training):
            return "starts from other weights, or acts otherwise in training"
        return None


def _started(config: ModelConfig) -> tuple[PositionalCombiner, list[list[float]]]:
    with seeded("behaviour"):
        combiner = make_combiner(config)
        return combiner, _summary(combiner, config, training=True)


def _with_fixed_weights(combiner: PositionalCombiner, config: ModelConfig) -> list[list[float]]:
    """Signed weights, and then positive ones, for a combiner that takes a weight's root or logarithm."""
    rows = []
    for low in (-0.5, 0.1):
        for name, weight in named_weights(combiner).items():
            if weight.dtype.startswith("float"):
                weight.assign(_chance(name).uniform(low, 0.5, weight.shape))
        rows += _summary(combiner, config, training=False)
    return rows


def _summary(combiner: PositionalCombiner, config: ModelConfig, training: bool) -> list[list[float]]:
    """The tokens run from small S at the first position to large S at the last."""
    semantic = _chance("semantic").normal(size=(_TOKENS, config.d_model)) * np.geomspace(0.03, 10, _TOKENS)[:, None]
    positions = np.linspace(0, config.max_length - 1, _TOKENS).astype(int)
    positional = positional_encoding(config.max_length, config.d_model)[positions]
    output = ops.convert_to_numpy(combiner(semantic.astype(np.float32), positional, index=positions, training=training))
    output = np.nan_to_num(output.astype(float), posinf=0, neginf=0).reshape(_TOKENS, -1)
    projections = output @ _chance("projections").normal(size=(output.shape[1], 2))
    return np.column_stack([np.linalg.norm(output, axis=1), projections]).tolist()


def _chance(key: str) -> np.random.RandomState:
    """NumPy keeps this generator's numbers the same in every release."""
    return np.random.RandomState(zlib.crc32(key.encode()))


def _close(before: Summary, now: Summary) -> bool:
    if before is None or now is None:
        return before is None
    expected = np.array(before, float).reshape(np.shape(now))
    return bool((np.abs(expected - now) <= _TOLERANCE * expected[:, :1]).all())
