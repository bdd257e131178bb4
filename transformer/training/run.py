"""A run's folder, which describes itself. Opening one doesn't load Keras."""

import csv
import hashlib
import io
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from transformer import runtime, storage
from transformer.config import RunConfig
from transformer.data.prepared import Prepared
from transformer.data.tokenizer import FORMAT_VERSIONS, TUTORIAL, recorded_tokenizer
from transformer.errors import HelixError
from transformer.progress import counted
from transformer.training import combiner_check

if TYPE_CHECKING:
    from transformer.fast.transformer import FastTransformer

RECORD, HISTORY, WEIGHTS = "run.json", "history.csv", "weights.npz"
VOCABULARIES = ("source_vocabulary.txt", "target_vocabulary.txt")
COLUMNS = (
    "epoch",
    "step",
    "train_loss",
    "train_accuracy",
    "validation_loss",
    "validation_accuracy",
    "encoder_ratio",  # the centred |wS| / |P|, or None for a combiner that ignores position
    "decoder_ratio",
    "seconds",
)
_KIND, _VERSION = "run", 3
REMEDY = "Restore it from a copy, or move the run's folder away and train it again."


@dataclass(frozen=True)
class Run:
    folder: Path
    config: RunConfig
    corpus_name: str
    fingerprint: str  # the corpus's
    languages: tuple[str, str]
    finished: bool
    environments: list[dict[str, Any]]  # the device, the backend and the versions, again whenever they changed
    initial_ratios: Mapping[str, float | None]  # the history's two ratios before training
    tokenizer: str = TUTORIAL  # the corpus's

    @classmethod
    def open(cls, folder: Path | str) -> "Run":
        folder = Path(folder)
        if not (folder / RECORD).is_file():
            raise HelixError(f"{folder} is not a run: it has no {RECORD}. Give a folder that `helix train` wrote.")
        record = storage.read_record(folder / RECORD, _KIND, _VERSION, REMEDY)
        try:
            corpus, environments, ratios = record["corpus"], record["environments"], record["initial_ratios"]
            source, target = corpus["languages"]
            return cls(
                folder,
                RunConfig.from_dict(record["config"]),
                _typed(corpus["name"], str),
                _typed(corpus["fingerprint"], str),
                (_typed(source, str), _typed(target, str)),
                _typed(record["finished"], bool),
                [_typed(environment, dict) for environment in environments],
                {name: None if ratio is None else float(ratio) for name, ratio in _typed(ratios, dict).items()},
                recorded_tokenizer(record),
            )
        except (KeyError, TypeError, ValueError, OverflowError, HelixError) as error:
            raise HelixError(f"{folder / RECORD} is damaged ({error!r:.200}). {REMEDY}") from None

    def save_record(self) -> None:
        record = {
            "config": self.config.to_dict(),
            "corpus": {"name": self.corpus_name, "fingerprint": self.fingerprint, "languages": self.languages},
            "tokenizer": self.tokenizer,
            "finished": self.finished,
            "environments": self.environments,
            "initial_ratios": self.initial_ratios,
        }
        version = max(FORMAT_VERSIONS[self.tokenizer], 2 if None in self.initial_ratios.values() else 1)
        version = 3 if self.config.model.other_positions else version
        storage.write_record(self.folder / RECORD, _KIND, version, record)  # the oldest that can hold it

    @property
    def name(self) -> str:
        return self.config.run_name(self.fingerprint)

    @property
    def extent(self) -> str:
        """How long it was trained, and on what."""
        history = self.history()
        trained = counted(len(history), "epoch")
        if self.config.training.max_steps and history:
            trained = f"{history[-1]['step']:,} steps"
        extent = f"{trained} of {self.corpus_name} ({' to '.join(self.languages)})"
        return extent if self.finished else f"{extent}, unfinished"

    @property
    def description(self) -> str:
        """A line for figures."""
        return f"preset {self.config.preset}, {self.config.model.method}, seed {self.config.seed}, {self.extent}"

    def check_corpus(self, prepared: Prepared) -> None:
        if prepared.fingerprint != self.fingerprint:
            raise HelixError(
                f"{self.name} was trained on {self.corpus_name} ({' to '.join(self.languages)}, fingerprint "
                f"{self.fingerprint}), and {prepared.name} is another corpus ({prepared.fingerprint}). "
                "Give the run's own corpus as --data, with the --columns that it was trained with."
            )

    def check_combiner(self, prepared: Prepared | None = None, history_only: bool = False) -> None:
        """Refuse a combiner whose code no longer does what it did in training. `prepared` is the run's corpus."""
        combiner_check.check(self, prepared, history_only)

    def check_whole(self) -> None:
        """Say which file of a finished run is missing or damaged, if one is."""
        self.history(), self.vocabularies(), self.weights()

    def history(self) -> list[dict[str, Any]]:
        """A row for each epoch, with `COLUMNS`."""
        path = self.folder / HISTORY
        if not self.finished and not path.exists():
            return []
        try:
            rows = [
                {name: _read_cell(name, row[name]) for name in COLUMNS}
                for row in csv.DictReader(io.StringIO(self._text(HISTORY), newline=""))
            ]
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            raise HelixError(f"{path} is damaged ({error!r}). {REMEDY}") from None
        training = self.config.training
        whole = rows and (rows[-1]["epoch"] == training.epochs or rows[-1]["step"] == training.max_steps)
        if [row["epoch"] for row in rows] != list(range(1, len(rows) + 1)) or (self.finished and not whole):
            raise HelixError(f"{path} is damaged (its rows are not the run's epochs, in order). {REMEDY}")
        return rows

    def save_history(self, rows: Sequence[Mapping[str, float | None]]) -> None:
        lines = [COLUMNS, *(["nan" if row[name] is None else f"{row[name]:.10g}" for name in COLUMNS] for row in rows)]
        storage.write_text(self.folder / HISTORY, "".join(",".join(line) + "\n" for line in lines))

    def vocabularies(self) -> tuple[list[str], list[str]]:
        """The source's tokens and the target's, in the order of their ids."""
        source, target = (self._text(name).split() for name in VOCABULARIES)
        return source, target

    def save_vocabularies(self, prepared: Prepared) -> None:
        for name, tokens in zip(VOCABULARIES, (prepared.source_vocabulary, prepared.target_vocabulary), strict=True):
            storage.write_text(self.folder / name, "".join(f"{token}\n" for token in tokens))

    def epochs_kept(self) -> list[int]:
        """The epochs whose weights are in the folder. 0 is the start."""
        return sorted(int(path.stem) for path in self.folder.glob("epochs/*.npz") if path.stem.isdecimal())

    def weights_path(self, epoch: int | None = None) -> Path:
        """By default the final weights, or an unfinished run's newest."""
        if epoch is None and not self.finished:
            epoch = max(self.epochs_kept(), default=None)
        return self.folder / (WEIGHTS if epoch is None else f"epochs/{epoch:02}.npz")

    def weights(self, epoch: int | None = None) -> dict[str, np.ndarray]:
        """Stored as float16, by name."""
        return storage.read_arrays(self.weights_path(epoch), REMEDY)

    def weights_digest(self) -> str:
        total = hashlib.sha256()
        for name, array in sorted(self.weights().items()):
            total.update(name.encode() + array.tobytes())
        return total.hexdigest()[:16]

    def load_model(
        self, epoch: int | None = None, check: bool = True, into: "FastTransformer | None" = None
    ) -> "FastTransformer":
        """The model with the weights of `weights_path`, computing in float32. `check` is `check_combiner`.

        `into` is a model of this run to overwrite, which spares building one.
        """
        arrays = self.weights(epoch)
        self._check_sizes(arrays, self.weights_path(epoch))
        model = into or self.untrained_model(check)
        from transformer.model import weights

        weights.assign(weights.named_weights(model), arrays, self.weights_path(epoch))
        return model

    def untrained_model(self, check: bool = True) -> "FastTransformer":
        """The model as training found it, built again from the seed, so that it needs no stored weights."""
        source, target = self.vocabularies()
        if check:
            self.check_combiner()
        runtime.start()
        from transformer.fast.transformer import FastTransformer

        return FastTransformer(self.config.model, len(source), len(target), self.config.seed)

    def _check_sizes(self, arrays: Mapping[str, np.ndarray], path: Path) -> None:
        """Before a model is built, since a damaged record or vocabulary could ask for one of any size."""
        model = self.config.model
        shapes = {
            f"decoder.{model.layers}.cross_attention.query.kernel": (model.d_model, model.heads, model.key_dim),
            f"decoder.{model.layers}.feed_forward.hidden.kernel": (model.d_model, model.dff),
        }
        for name, shape in shapes.items():
            if name not in arrays or arrays[name].shape != shape:
                raise HelixError(f"{path} doesn't fit {RECORD}: it has no {name} of shape {shape}. {REMEDY}")
        for name, tokens, side in zip(VOCABULARIES, self.vocabularies(), ("encoder", "decoder"), strict=True):
            if np.shape(arrays.get(f"{side}.embedding", 0))[:1] != (len(tokens),):
                raise HelixError(f"{self.folder / name} is damaged (its length doesn't fit {path.name}). {REMEDY}")

    def _text(self, name: str) -> str:
        return storage.read_text(self.folder / name, REMEDY)


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is no {kind.__name__}")
    return value


def _read_cell(column: str, text: str) -> float | None:
    if column in ("epoch", "step"):
        return int(text)
    return None if column.endswith("_ratio") and math.isnan(float(text)) else float(text)


def stored_fingerprints(runs: Path | str, configs: Collection[RunConfig]) -> set[str]:
    """The corpora on which these settings have a run already. `prepare` takes them, so that such a run goes on."""
    fingerprints = set()
    for record in Path(runs).glob(f"*/{RECORD}"):
        with suppress(HelixError):  # a damaged run is reported when it is the one asked for
            if (run := Run.open(record.parent)).config in configs:
                fingerprints.add(run.fingerprint)
    return fingerprints


def platform_of(environment: Mapping[str, Any]) -> str:
    """Such as "jax on a GPU". Another backend or kind of device draws other random numbers from the same seed."""
    return f"{environment.get('backend')} on a {str(environment.get('device')).partition(' ')[0]}"


def find_runs(folder: Path | str) -> list[Run]:
    """The runs in a folder, by name, or the folder itself if it is a run."""
    folder = Path(folder)
    if (folder / RECORD).is_file():
        return [Run.open(folder)]
    return [Run.open(record.parent) for record in sorted(folder.glob(f"*/{RECORD}"))]
