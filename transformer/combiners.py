"""Ways to combine a token's meaning S with its position P (section 4.1).

A new method is a class here, and a line in `config.COMBINERS` that gives it a name for `--combiner`.
"""

import inspect
import pkgutil
import sys
from typing import Any

import keras
from keras import ops

from transformer.config import COMBINERS, ModelConfig
from transformer.errors import HelixError
from transformer.model.positions import CONCAT_COLUMNS

Tensor = Any  # of Keras's backend


class PositionalCombiner(keras.layers.Layer):
    """Takes `semantic` and `positional`, both (..., d_model), and returns the first layer's input in that shape.

    A subclass treats each token by itself. If its constructor takes `w` or `rate`, it is given the run's semantic
    weight or dropout rate. If its `call` takes `index`, it is given each token's position, as integers (...).
    """

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        keras.saving.register_keras_serializable("double_helix")(cls)

    @property
    def reads_index(self) -> bool:
        return "index" in list(inspect.signature(self.call).parameters)[2:]

    def __call__(self, semantic: Tensor, *args: Any, index: Tensor = None, **kwargs: Any) -> Tensor:
        """Passes `index` on to a `call` that asks for it. By default, every token is at position 0."""
        if self.reads_index:
            kwargs["index"] = (
                ops.zeros(ops.shape(semantic)[:-1], "int32") if index is None else ops.cast(index, "int32")
            )
        return super().__call__(semantic, *args, **kwargs)

    def call(self, semantic: Tensor, positional: Tensor, training: bool = False) -> Tensor:
        raise NotImplementedError


class AddCombiner(PositionalCombiner):
    """S + P: direct addition."""

    def call(self, semantic: Tensor, positional: Tensor, training: bool = False) -> Tensor:
        return semantic + positional


class WeightedCombiner(PositionalCombiner):
    """wS + P. S includes the factor sqrt(d_model), so w = 1 is direct addition."""

    def __init__(self, w: float = 0.3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.w = w

    def call(self, semantic: Tensor, positional: Tensor, training: bool = False) -> Tensor:
        return self.w * semantic + positional

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "w": self.w}


class LinearCombiner(PositionalCombiner):
    """Dropout(Dense([S ; P])): Linear & Add without the Add, which the paper says is worse."""

    def __init__(self, rate: float = 0.1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.dropout = keras.layers.Dropout(rate, dtype=self.dtype_policy)

    def build(self, semantic_shape: tuple[int, ...]) -> None:
        d_model = semantic_shape[-1]
        self.linear = keras.layers.Dense(d_model, dtype=self.dtype_policy)
        self.linear.build((None, 2 * d_model))

    def call(self, semantic: Tensor, positional: Tensor, training: bool = False) -> Tensor:
        return self.dropout(self.linear(ops.concatenate([semantic, positional], axis=-1)), training=training)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "rate": self.rate}


class LinearAddCombiner(LinearCombiner):
    """Dropout(Dense([S ; P])) + P: the paper's Linear & Add (Figure 4)."""

    def call(self, semantic: Tensor, positional: Tensor, training: bool = False) -> Tensor:
        return super().call(semantic, positional, training) + positional


class ConcatCombiner(PositionalCombiner):
    """[S ; P], each at half of its width, so that they share no dimension: a baseline that the paper doesn't have.

    It keeps the first half of S, and every other column of P.
    """

    def call(self, semantic: Tensor, positional: Tensor, training: bool = False) -> Tensor:
        return ops.concatenate([semantic[..., : semantic.shape[-1] // 2], positional[..., CONCAT_COLUMNS]], axis=-1)


def make_combiner(config: ModelConfig) -> PositionalCombiner:
    built_in = COMBINERS.get(config.combiner)
    if not built_in and "" not in sys.path:
        sys.path.append("")  # the current folder
    try:
        cls = pkgutil.resolve_name(f"{__name__}:{built_in.class_name}" if built_in else config.combiner)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise HelixError(
            f"The combiner {config.combiner} can't be imported ({error}). "
            "Keep its module in the current folder or on PYTHONPATH."
        ) from None
    if not (isinstance(cls, type) and issubclass(cls, PositionalCombiner)):
        raise HelixError(f"{config.combiner} is no combiner. Make it a subclass of PositionalCombiner.")
    taken = inspect.signature(cls.__init__).parameters
    if config.w != 1 and "w" not in taken:
        raise HelixError(f"The combiner {config.combiner} takes no w. Leave --w out, or give its constructor a `w`.")
    return cls(**{name: value for name, value in {"w": config.w, "rate": config.dropout}.items() if name in taken})
