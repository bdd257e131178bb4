"""A model's variables by name, such as decoder.2.cross_attention.query.kernel. Stored runs depend on these names."""

from collections.abc import Mapping

import keras
import numpy as np

from transformer.errors import HelixError


def named_variables(layer: keras.layers.Layer, prefix: str = "") -> dict[str, keras.Variable]:
    """The weights and the dropout states, named after the attributes that lead to them.

    Keras's own paths won't do: it numbers unnamed layers in the order in which a process makes them.
    """
    found: list[tuple[str, keras.Variable]] = []
    for attribute, value in vars(layer).items():
        if attribute.startswith("_"):
            continue
        children = enumerate(value, 1) if isinstance(value, list) else [(attribute.rstrip("_"), value)]
        for name, child in children:
            if isinstance(child, keras.layers.Layer):
                found += named_variables(child, f"{prefix}{name}.").items()
    named: dict[str, keras.Variable] = {}
    seen = set()
    for name, variable in found + [(prefix + _own_name(variable), variable) for variable in layer.variables]:
        if id(variable) not in seen:
            seen.add(id(variable))
            named[f"{name}.{len(named)}" if name in named else name] = variable
    return named


def _own_name(variable: keras.Variable) -> str:
    return "variable" if variable.name.startswith("variable") else variable.name


def named_weights(model: keras.Model) -> dict[str, keras.Variable]:
    weights = {id(weight) for weight in model.weights}
    return {name: variable for name, variable in named_variables(model).items() if id(variable) in weights}


def to_arrays(variables: Mapping[str, keras.Variable]) -> dict[str, np.ndarray]:
    return {name: variable.numpy() for name, variable in variables.items()}


def assign(variables: Mapping[str, keras.Variable], arrays: Mapping[str, np.ndarray], origin: object) -> None:
    """Set all of the variables, or none."""
    for name, variable in variables.items():
        if name not in arrays or arrays[name].shape != tuple(variable.shape):
            raise HelixError(
                f"{origin} doesn't fit the model: it has no {name} of shape {tuple(variable.shape)}. "
                "Restore the run's own file and combiner, or train it again in an empty folder."
            )
    for name, variable in variables.items():
        variable.assign(arrays[name].astype(variable.dtype))
