"""What a part of the measurements declares about itself, and how its dataclass is saved and opened."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_args, get_origin

import cattrs
import numpy as np

from experiments.analysis.errors import Unmeasured, known
from experiments.measurements import Measurements

T = TypeVar("T", covariant=True)


@dataclass(frozen=True, eq=False)
class Recipe(Generic[T]):
    name: str  # the part's, in stored measurements
    kind: type[T]  # its fields' names are the stored keys
    measure: Callable[..., T]  # given the Subject, and then the part that it `reads`, if any
    version: int  # raise it when the values change, so that stored ones are made again
    settings: tuple[str, ...] = ()  # those that it depends on, besides seed, sentences and positions
    reads: "Recipe[Any] | None" = None
    needs_tags: bool = False
    needs_epochs: bool = False
    unchecked: tuple[str, ...] = ()  # see Part

    def open(self, measured: Measurements) -> T | Unmeasured:
        if self.name not in measured:
            return Unmeasured(f"The measurements have no part '{self.name}'. `helix measure` makes it from weights.")
        try:
            return _or_unmeasured(measured[self.name], self.kind)
        except (KeyError, TypeError, ValueError, cattrs.errors.CattrsError):
            return Unmeasured(f"The part '{self.name}' lacks values that this release reads. Run `helix measure`.")

    def of(self, measured: Measurements) -> T:
        """The part, or TooLittleData with the reason why there is none."""
        return known(self.open(measured))


def stored(result: Any) -> dict[str, Any]:
    """A part as nested dicts, which `Measurements` writes and gives by key."""
    return _CONVERTER.unstructure(result)


def _or_unmeasured(value: Any, kind: Any) -> Any:
    unmeasured = isinstance(value, dict) and "problem" in value
    return _CONVERTER.structure(value, Unmeasured if unmeasured else kind)


_CONVERTER = cattrs.Converter(detailed_validation=False)
_CONVERTER.register_structure_hook(np.ndarray, lambda value, _: value)
_CONVERTER.register_structure_hook_func(
    lambda kind: get_args(kind)[1:] == (Unmeasured,) and get_origin(kind) is not dict,
    lambda value, kind: _or_unmeasured(value, get_args(kind)[0]),
)
