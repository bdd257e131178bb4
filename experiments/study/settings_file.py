"""A run's settings by name, as they come from Python or from a TOML file."""

import numbers
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from transformer.errors import HelixError
from transformer.storage import MAX_TEXT_BYTES

SIZES: dict[str, type] = {
    **dict.fromkeys(("d_model", "layers", "heads", "key_dim", "dff", "max_length"), int),
    **{"dropout": float, "batch_size": int, "warmup_steps": int, "peak_rate": float},
}
SETTINGS: dict[str, type] = {
    **{"preset": str, "combiner": str, "w": float, "positions": str, "without_periods": list, "seed": int},
    **{"epochs": int, "max_steps": int, "precision": str, **SIZES},
}
_KINDS: dict[type, tuple[Any, str]] = {
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "a name"),
    list: (list | tuple, "two numbers, such as [25, 100]"),
}


def check_settings(settings: Mapping[str, Any], where: str = "") -> dict[str, Any]:
    """Those that aren't None, each as its own type. Their ranges are the configs' to check."""
    checked = {}
    for name, value in settings.items():
        if name not in SETTINGS:
            raise HelixError(f"There is no setting {name!r:.40}{where}. The settings are {', '.join(SETTINGS)}.")
        if value is None:
            continue
        accepted, wanted = _KINDS[SETTINGS[name]]
        if (
            isinstance(value, bool)
            or not isinstance(value, accepted)
            or (isinstance(value, int) and abs(value) > 2**63)
        ):
            raise HelixError(f"{name} is {value!r:.40}{where}. Give {wanted}.")
        checked[name] = SETTINGS[name](value)
    return checked


def read_settings(path: Path | str) -> dict[str, Any]:
    """A line for each setting, such as `d_model = 64`. A name may be spelt as its flag is, with hyphens."""
    path = Path(path).expanduser()
    try:
        with path.open("rb") as file:
            values = tomllib.loads(file.read(MAX_TEXT_BYTES).decode("utf-8-sig"))
    except OSError as error:
        raise HelixError(f"{path} can't be read ({error.strerror}). Give a TOML file of settings.") from None
    except (ValueError, RecursionError) as error:
        raise HelixError(f'{path} is not TOML in UTF-8 ({error}). Write lines such as: positions = "rotary"') from None
    return check_settings({name.replace("-", "_"): value for name, value in values.items()}, f" in {path}")
