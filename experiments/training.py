"""`train`, as `experiments` exports it. See docs/python.md."""

from pathlib import Path
from typing import Any

from experiments.api import Model
from experiments.study.presets import preset_config
from experiments.study.selection import preset_corpus
from experiments.study.settings_file import check_settings, read_settings
from transformer.data.corpus import CorpusSpec
from transformer.errors import HelixError
from transformer.training import launch
from transformer.training.run import stored_fingerprints


def train(
    preset: str | None = None,
    *,
    combiner: str | None = None,
    w: float | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    max_steps: int | None = None,
    data: Path | str | None = None,
    runs: Path | str = "runs",
    config: Path | str | None = None,
    **settings: Any,
) -> Model:
    """Train a model, go on with it, or load it if it is finished. The arguments are the flags of `helix train`."""
    if not isinstance(combiner, str | None):
        raise HelixError(f"Give the combiner by its name, as 'module:Class', and not as {combiner!r}.")
    settings |= {"preset": preset, "combiner": combiner, "w": w, "seed": seed, "epochs": epochs, "max_steps": max_steps}
    chosen = preset_config(
        **{"preset": "paper", **(read_settings(config) if config else {}), **check_settings(settings)}
    )
    runs = Path(runs).expanduser()
    spec = CorpusSpec(None if data is None else str(data))
    prepared = preset_corpus(chosen.preset, spec, stored_fingerprints(runs, [chosen]))
    return Model(launch.train(chosen, prepared, runs))
