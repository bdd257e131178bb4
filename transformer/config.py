"""Every setting that affects a run's result, checked before any work starts.

The defaults are the paper's. They must never change: a run's folder is named after what differs from them.
"""

import json
import math
import numbers
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from transformer.errors import HelixError
from transformer.model.positions import CONCAT_COLUMNS, MAX_POSITIONS, columns_in_band, periods
from transformer.storage import digest

PRECISIONS = ("float32", "mixed_float16", "mixed_bfloat16")
POSITIONS = ("sines", "learned", "none", "shuffled", "rotary", "alibi")  # see docs/model.md
_LATER = ("positions", "without_periods")  # settings that a run's record leaves out for the paper's sines


@dataclass(frozen=True)
class BuiltIn:
    class_name: str  # in combiners.py; it is text, since Keras is slow to import
    takes_w: bool = False


COMBINERS = {
    "add": BuiltIn("AddCombiner"),
    "weighted": BuiltIn("WeightedCombiner", takes_w=True),
    "linear-add": BuiltIn("LinearAddCombiner"),
    "linear": BuiltIn("LinearCombiner"),
    "concat": BuiltIn("ConcatCombiner"),
}


def takes_w(combiner: str) -> bool:
    """False for a built-in combiner that has no semantic weight. A user's own is asked when it is made."""
    return combiner not in COMBINERS or COMBINERS[combiner].takes_w


def _kebab(class_name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", class_name.removesuffix("Combiner")).lower()


def _check_whole(name: str, value: Any, least: int, most: int = 2**31 - 1) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise HelixError(f"{name} is {value!r}. Give a whole number from {least} to {most:,}.")


@dataclass(frozen=True)
class ModelConfig:
    layers: int = 4  # in the encoder, and again in the decoder
    d_model: int = 128
    heads: int = 8
    key_dim: int = 128  # of each head
    dff: int = 512
    dropout: float = 0.1
    combiner: str = "linear-add"  # a built-in name, or module:Class
    w: float = 1.0  # the semantic weight, for a combiner that takes one
    max_length: int = 128  # tokens; longer sentences are cut
    positions: str = "sines"  # one of POSITIONS
    without_periods: tuple[float, float] | None = None  # the sines and cosines with periods in this band are zero

    def __post_init__(self) -> None:
        for name in ("layers", "d_model", "heads", "key_dim", "dff"):
            _check_whole(name, getattr(self, name), 1)
        _check_whole("max_length", self.max_length, 2, MAX_POSITIONS)
        if self.d_model % 2:
            raise HelixError(f"d_model is {self.d_model}. Give an even number: half are sines, and half cosines.")
        if not 0 <= self.dropout < 1:
            raise HelixError(f"The dropout rate is {self.dropout}. Give a number from 0 up to, but not, 1.")
        if not (math.isfinite(self.w) and self.w >= 0):
            raise HelixError(f"The semantic weight w is {self.w}. Give a finite number, not negative, such as 0.3.")
        object.__setattr__(self, "w", abs(float(self.w)))  # so that 2 and 2.0, or 0 and -0.0, name one run
        if self.combiner not in COMBINERS and not re.fullmatch(r"\w+(\.\w+)*:\w+", self.combiner):
            raise HelixError(
                f"There is no combiner {self.combiner!r}. Choose from {', '.join(COMBINERS)}, "
                "or give your own as module:Class."
            )
        if self.positions not in POSITIONS:
            raise HelixError(f"There are no positions {self.positions!r}. Choose from {', '.join(POSITIONS)}.")
        if self.positions == "rotary" and self.key_dim % 2:
            raise HelixError(f"key_dim is {self.key_dim}. Give an even number: rotary positions turn pairs of values.")
        if self.without_periods is not None:
            object.__setattr__(self, "without_periods", self._checked_band(self.without_periods))

    def _checked_band(self, band: Any) -> tuple[float, float]:
        if self.positions not in ("sines", "shuffled"):
            raise HelixError(f"The positions {self.positions!r} give the combiner no sines. Leave out the periods.")
        ends = band if isinstance(band, list | tuple) else ()
        real = all(isinstance(end, numbers.Real) and not isinstance(end, bool) for end in ends)
        if not (real and len(ends) == 2 and 0 <= band[0] <= band[1] < 1e100):
            raise HelixError(f"The periods to leave out are {band!r}. Give the shortest and the longest, as 25,100.")
        if not columns_in_band(self.d_model, band).any():
            ladder = periods(self.d_model)
            raise HelixError(
                f"No sine has a period from {band[0]:g} to {band[1]:g}. Give a wider band: the {len(ladder)} periods "
                f"run from {ladder[0]:.1f} to {ladder[-1]:,.0f} positions."
            )
        if self.combiner == "concat" and not columns_in_band(self.d_model, band)[CONCAT_COLUMNS].any():
            raise HelixError("concat keeps every other sine, and none that this band has. Give a wider band.")
        return float(band[0]), float(band[1])

    @property
    def other_positions(self) -> str:
        """A label for how position is given, which is empty for the paper's sines."""
        band = "without {:g} to {:g}".format(*self.without_periods) if self.without_periods else ""
        return f"{self.positions} {band}".strip() if band or self.positions != "sines" else ""

    @property
    def method(self) -> str:
        """The combiner, its w and any other positions, as a label."""
        name = _kebab(self.combiner.rpartition(":")[2])
        w = f"w = {self.w:g}" if self.combiner == "weighted" or self.w != 1 else ""
        return ", ".join(filter(None, (name, w, self.other_positions)))


@dataclass(frozen=True)
class TrainingConfig:
    epochs: int = 20
    max_steps: int | None = None  # ends the run sooner
    batch_size: int = 64  # pairs
    warmup_steps: int = 4000
    peak_rate: float = (128 * 4000) ** -0.5  # the learning rate at the end of the warm-up
    precision: str = "float32"

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "warmup_steps"):
            _check_whole(name, getattr(self, name), 1)
        if self.max_steps is not None:
            _check_whole("max-steps", self.max_steps, 1)
        if not 0 < self.peak_rate < math.inf:
            raise HelixError(f"The peak learning rate is {self.peak_rate}. Give a positive number.")
        if self.precision not in PRECISIONS:
            raise HelixError(f"There is no precision {self.precision!r}. Choose from {', '.join(PRECISIONS)}.")

    def steps_per_epoch(self, pairs: int) -> int:
        return math.ceil(pairs / self.batch_size)

    def total_steps(self, pairs: int) -> int:
        whole = self.epochs * self.steps_per_epoch(pairs)
        return min(whole, self.max_steps or whole)


@dataclass(frozen=True)
class RunConfig:
    preset: str = "paper"
    seed: int = 0
    model: ModelConfig = field(default_factory=ModelConfig)
    training: TrainingConfig = field(default_factory=TrainingConfig)

    def __post_init__(self) -> None:
        _check_whole("The seed", self.seed, 0)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "RunConfig":
        model, training = ModelConfig(**values["model"]), TrainingConfig(**values["training"])
        return cls(values["preset"], values["seed"], model, training)

    def to_dict(self) -> dict[str, Any]:
        values = asdict(self)
        if not self.model.other_positions:
            values["model"] = {name: value for name, value in values["model"].items() if name not in _LATER}
        return values

    def run_name(self, corpus_fingerprint: str) -> str:
        """Such as small-weighted-w0.3-seed0-1a2b3c4d. A new setting, left at its default, renames no run."""
        changed = {
            setting.name: getattr(part, setting.name)
            for part in (self.model, self.training)
            for setting in fields(part)
            if getattr(part, setting.name) != setting.default
        }
        identity = digest([json.dumps(changed, sort_keys=True), corpus_fingerprint])[:8]
        method = re.sub(",? ", "-", self.model.method.replace("w = ", "w"))
        return f"{self.preset}-{method}-seed{self.seed}-{identity}"
