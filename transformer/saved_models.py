"""Let `keras.saving.load_model` find the project's classes before anything has imported them."""

import pkgutil
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from transformer.config import COMBINERS

# By the names that .keras files hold, which are those that the classes register.
CLASSES = {
    "double_helix>Transformer": "transformer.fast.transformer:FastTransformer",
    "double_helix>PlainTransformer": "transformer.model.transformer:Transformer",
    **{f"double_helix>{each.class_name}": f"transformer.combiners:{each.class_name}" for each in COMBINERS.values()},
}


@dataclass(frozen=True)
class _StandIn:
    """Keras takes this for the class. Importing the real one at once would be circular if it is what imports Keras."""

    path: str

    def from_config(self, config: dict[str, Any]) -> Any:
        return pkgutil.resolve_name(self.path).from_config(config)


def register(keras: ModuleType) -> None:
    for name, path in CLASSES.items():
        keras.saving.get_custom_objects().setdefault(name, _StandIn(path))
