"""The names under which variables are stored, such as decoder.2.cross_attention.query.kernel.

`NAMES` is a stored format: change a name or an order in it, and stored runs no longer open. Keras's own paths won't
do, since it numbers unnamed layers in the order in which a process makes them.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import keras
import numpy as np

from transformer.combiners import LinearAddCombiner, LinearCombiner, PositionalCombiner
from transformer.errors import HelixError
from transformer.model.attention import Attention, Projection
from transformer.model.layers import FeedForward, TransformerLayer
from transformer.model.transformer import Stack, Transformer

Variables = dict[str, keras.Variable]

# For each class, its variables and its parts by name. None is a part that this one hasn't.
NAMES: dict[type, Callable[[Any], dict[str, Any]]] = {
    Transformer: lambda x: {"encoder": x.encoder, "decoder": x.decoder, "output": x.output_},
    Stack: lambda x: {
        "embedding": x.embedding,
        "dropout": x.dropout,
        **_numbered(x.layers, 1),
        "combiner": x.combiner,
        "positions": x.table,
    },
    TransformerLayer: lambda x: {
        "self_attention": x.self_attention,
        "cross_attention": x.cross_attention,
        "feed_forward": x.feed_forward,
    },
    Attention: lambda x: {
        "query": x.query,
        "key": x.key,
        "value": x.value,
        "output": x.output_,
        "dropout": x.dropout,
        "norm": x.norm,
    },
    FeedForward: lambda x: {"hidden": x.hidden, "output": x.output_, "dropout": x.dropout, "norm": x.norm},
    LinearCombiner: lambda x: {"dropout": x.dropout, "linear": x.linear},
    LinearAddCombiner: lambda x: {"dropout": x.dropout, "linear": x.linear},
    Projection: lambda x: {"kernel": x.kernel, "bias": x.bias},
    keras.layers.Dense: lambda x: {"kernel": x.kernel, "bias": x.bias},
    keras.layers.LayerNormalization: lambda x: {"gamma": x.gamma, "beta": x.beta},
    keras.layers.Dropout: lambda x: {"seed_generator_state": x.seed_generator.state if x.rate else None},
    # Adam's step, and then the two moments of each of `trainable_weights`. Loss scaling puts four numbers first.
    keras.optimizers.Optimizer: lambda x: _numbered(_adam(x)),
    keras.optimizers.LossScaleOptimizer: lambda x: _numbered(
        [_called(x, name)[0] for name in ("iteration", "learning_rate", "step_counter", "dynamic_scale")]
        + _adam(x.inner_optimizer)
    ),
}


def named_variables(part: Any, prefix: str = "") -> Variables:
    """All the variables of a model, a layer or an optimizer, dropout states included."""
    if isinstance(part, PositionalCombiner) and type(part) not in NAMES:
        names = {id(variable): name for name, variable in _by_attribute(part).items()}
        return {prefix + names[id(variable)]: variable for variable in part.variables}
    row = next(NAMES[cls] for cls in type(part).__mro__ if cls in NAMES)
    named: Variables = {}
    for name, child in row(part).items():
        if isinstance(child, keras.Variable):
            named[prefix + name] = child
        elif child is not None:
            named |= named_variables(child, f"{prefix}{name}.")
    return named


def named_weights(model: keras.layers.Layer) -> Variables:
    """Without the dropout states."""
    weights = {id(weight) for weight in model.weights}
    return {name: variable for name, variable in named_variables(model).items() if id(variable) in weights}


def trainable_weights(model: Transformer) -> list[keras.Variable]:
    """In the table's order. An optimizer is built on these, so that its variables are numbered as stored."""
    return [weight for weight in named_weights(model).values() if weight.trainable]


def to_arrays(variables: Mapping[str, keras.Variable]) -> dict[str, np.ndarray]:
    return {name: variable.numpy() for name, variable in variables.items()}


def assign(variables: Mapping[str, keras.Variable], arrays: Mapping[str, np.ndarray], origin: object) -> None:
    """Set all of the variables, or none."""
    for name, variable in variables.items():
        if name not in arrays or arrays[name].shape != tuple(variable.shape) or arrays[name].dtype.kind not in "biuf":
            raise HelixError(
                f"{origin} doesn't fit the model: it has no {name} of shape {tuple(variable.shape)}. "
                "Restore the run's own file and combiner, or train it again in an empty folder."
            )
    for name, variable in variables.items():
        variable.assign(arrays[name].astype(variable.dtype))


def _numbered(parts: Iterable[Any], first: int = 0) -> dict[str, Any]:
    return {str(number): part for number, part in enumerate(parts, first)}


def _called(optimizer: keras.optimizers.Optimizer, name: str) -> list[keras.Variable]:
    return [variable for variable in optimizer.variables if variable.name.endswith(name)]


def _adam(optimizer: keras.optimizers.Optimizer) -> list[keras.Variable]:
    moments = zip(_called(optimizer, "momentum"), _called(optimizer, "velocity"), strict=True)
    return [optimizer.iterations, *(moment for pair in moments for moment in pair)]


def _by_attribute(layer: keras.layers.Layer) -> Variables:
    """For a combiner that the table doesn't know: names from the public attributes that lead to each variable."""
    found: list[tuple[str, keras.Variable]] = []
    for attribute, value in vars(layer).items():
        if attribute.startswith("_"):
            continue
        children = _numbered(value, 1) if isinstance(value, list) else {attribute.rstrip("_"): value}
        for name, child in children.items():
            if isinstance(child, keras.layers.Layer):
                found += [(f"{name}.{inner}", variable) for inner, variable in _by_attribute(child).items()]
    found += [("variable" if own.name.startswith("variable") else own.name, own) for own in layer.variables]
    named: Variables = {}
    seen = set()
    for name, variable in found:
        if id(variable) not in seen:
            seen.add(id(variable))
            named[f"{name}.{len(named)}" if name in named else name] = variable
    return named
