"""What was measured on one run, and the folder that holds it. Nothing here loads TensorFlow.

Measurements are named parts, which their recipes in `experiments.measure.parts` open as dataclasses. As stored, and
by key, a part's values are nested dicts whose leaves are arrays or plain JSON values.
measurements.json describes the folder and holds the plain values; each part's arrays are in an .npz file beside it.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from experiments.measure.stages import Stages
from transformer import storage
from transformer.errors import HelixError

RECORD = "measurements.json"
_KIND, _VERSION = "measurements", 1
_REMEDY = "Measure the run into an empty folder with `helix measure`."
_ARRAY = "@array"  # stands in the JSON for an array, and gives its name in the .npz file


@dataclass(frozen=True, eq=False)
class Part:
    values: dict[str, Any]
    inputs: str  # a digest of all that the values depend on
    recorded: bool = False  # copied from earlier measurements, because the weights that it needs were not at hand
    unchecked: tuple[str, ...] = ()  # values that rounding sends elsewhere, which `differences` leaves out


@dataclass(frozen=True, eq=False)
class Measurements:
    """`measurements["averages"]` gives the values of the part with that name."""

    name: str  # the run's
    description: str
    preset: str
    languages: tuple[str, str]
    layers: int
    middle_layer: int  # the decoder layer that stands for the paper's second of four
    corpus_name: str
    fingerprint: str  # the corpus's
    weights_digest: str
    settings: dict[str, int]
    parts: dict[str, Part]

    @classmethod
    def open(cls, folder: Path | str, skip_damaged: bool = False) -> "Measurements":
        """Read a whole folder. With `skip_damaged`, a part that can't be read is left out."""
        path = Path(folder) / RECORD
        record = storage.read_record(path, _KIND, _VERSION, _REMEDY)
        try:
            parts = {}
            for name, entry in record["parts"].items():
                with suppress(*[HelixError] if skip_damaged else []):
                    arrays = storage.read_arrays(path.with_name(entry["file"]), _REMEDY)
                    values = _join(entry["values"], arrays)
                    parts[name] = Part(values, entry["inputs"], entry["recorded"], tuple(entry["unchecked"]))
            source, target = record["languages"]
            found = {field.name: record[field.name] for field in fields(cls)}
            return replace(cls(**found), languages=(source, target), parts=parts)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise HelixError(f"{path} is damaged ({error!r}). {_REMEDY}") from None

    def write(self, folder: Path) -> None:
        """The folder holds its old measurements or these, whenever the process stops."""
        old = _part_files(folder)
        entries = {}
        for name, part in self.parts.items():
            arrays: dict[str, np.ndarray] = {}
            values = _split(part.values, arrays, "")
            file = f"{name}-{_content_digest(arrays)}.npz"  # so no file that the old record names changes its content
            storage.write_arrays(folder / file, arrays, compress=True)
            entries[name] = asdict(Part(values, part.inputs, part.recorded, part.unchecked)) | {"file": file}
        storage.write_record(folder / RECORD, _KIND, _VERSION, vars(self) | {"parts": entries})
        for path in old - _part_files(folder):
            path.unlink(missing_ok=True)

    @property
    def stages(self) -> Stages:
        return Stages(self.layers)

    def __getitem__(self, part: str) -> dict[str, Any]:
        return self.parts[part].values

    def __contains__(self, part: str) -> bool:
        return part in self.parts


def _split(value: Any, arrays: dict[str, np.ndarray], path: str) -> Any:
    """Move the arrays in `value` to `arrays`, and return the rest."""
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {_ARRAY: path}
    if isinstance(value, Mapping):
        return {key: _split(item, arrays, f"{path}/{key}".lstrip("/")) for key, item in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def _join(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if not isinstance(value, dict):
        return value
    return arrays[value[_ARRAY]] if _ARRAY in value else {key: _join(item, arrays) for key, item in value.items()}


def _content_digest(arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()[:12]


def _part_files(folder: Path) -> set[Path]:
    if not (folder / RECORD).exists():
        return set()
    record = storage.read_record(folder / RECORD, _KIND, _VERSION, _REMEDY)
    return {(folder / RECORD).with_name(entry["file"]) for entry in record["parts"].values()}
