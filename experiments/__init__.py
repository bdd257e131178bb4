"""The paper's experiments: presets, sweeps, measurements and the runs that ship.

`__all__` is the project's whole Python API, which docs/python.md describes. A name is imported when it is first used.
"""

import importlib as _importlib
import typing as _typing

import wrapt as _wrapt

if _typing.TYPE_CHECKING:
    from experiments.analysis.helix import HelixResult, helix_test
    from experiments.api import Model, load
    from experiments.lab.decomposing import Deltas, average_sentence, deltas
    from experiments.lab.states import States
    from experiments.measure.gathering import load_study
    from experiments.training import train
    from transformer.combiners import PositionalCombiner
    from transformer.errors import HelixError

__all__ = [
    "Deltas",
    "HelixError",
    "HelixResult",
    "Model",
    "PositionalCombiner",
    "States",
    "average_sentence",
    "deltas",
    "helix_test",
    "load",
    "load_study",
    "train",
]

_MODULES = {
    "Deltas": "experiments.lab.decomposing",
    "HelixError": "transformer.errors",
    "HelixResult": "experiments.analysis.helix",
    "Model": "experiments.api",
    "PositionalCombiner": "transformer.combiners",
    "States": "experiments.lab.states",
    "average_sentence": "experiments.lab.decomposing",
    "deltas": "experiments.lab.decomposing",
    "helix_test": "experiments.analysis.helix",
    "load": "experiments.api",
    "load_study": "experiments.measure.gathering",
    "train": "experiments.training",
}

_wrapt.register_post_import_hook("transformer.saved_models:register", "keras")  # so that a .keras file loads


def __getattr__(name: str) -> _typing.Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "PositionalCombiner":  # a Keras layer
        _importlib.import_module("transformer.runtime").start()
    return getattr(_importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
