"""`train`, as `experiments` exports it. See docs/python.md."""

from pathlib import Path

from experiments.api import Model
from experiments.study.presets import preset_config
from experiments.study.selection import preset_corpus
from transformer.data.corpus import CorpusSpec
from transformer.errors import HelixError
from transformer.training import launch
from transformer.training.run import stored_fingerprints


def train(
    preset: str,
    *,
    combiner: str | None = None,
    w: float | None = None,
    seed: int = 0,
    epochs: int | None = None,
    max_steps: int | None = None,
    data: Path | str | None = None,
    runs: Path | str = "runs",
) -> Model:
    """Train a model, go on with it, or load it if it is finished. The arguments are the flags of `helix train`."""
    if not isinstance(combiner, str | None):
        raise HelixError(f"Give the combiner by its name, as 'module:Class', and not as {combiner!r}.")
    config = preset_config(preset, combiner, w, seed, epochs, max_steps)
    runs = Path(runs).expanduser()
    spec = CorpusSpec(None if data is None else str(data))
    prepared = preset_corpus(preset, spec, stored_fingerprints(runs, [config]))
    return Model(launch.train(config, prepared, runs))
