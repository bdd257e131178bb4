"""The three sizes of the experiment."""

from dataclasses import replace

from transformer.config import ModelConfig, RunConfig, TrainingConfig, takes_w
from transformer.errors import HelixError

PRESETS = {
    "paper": RunConfig("paper"),
    "small": RunConfig(
        "small", model=ModelConfig(key_dim=16, dff=256), training=TrainingConfig(epochs=6, warmup_steps=1600)
    ),
    "toy": RunConfig(
        "toy",
        model=ModelConfig(layers=2, d_model=32, heads=2, key_dim=16, dff=64),
        training=TrainingConfig(epochs=6, batch_size=32, warmup_steps=60, peak_rate=0.01),
    ),
}
PAPER_W = 0.3  # the semantic weight that the paper finds best


def size_rank(preset: str) -> int:
    """0 for the largest."""
    return [*PRESETS, preset].index(preset)


def preset_config(
    preset: str,
    combiner: str | None = None,
    w: float | None = None,
    seed: int = 0,
    epochs: int | None = None,
    max_steps: int | None = None,
    precision: str = "float32",
) -> RunConfig:
    """A preset with some settings changed. The combiner is linear-add, or weighted if only `w` is given."""
    if preset not in PRESETS:
        raise HelixError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    base = PRESETS[preset]
    if combiner is None:
        combiner = base.model.combiner if w is None else "weighted"
    if w is None:
        w = PAPER_W if combiner == "weighted" else 1
    model = replace(base.model, combiner=combiner, w=w)
    if not takes_w(combiner):  # so a w mustn't name another run
        model = replace(model, w=1)
    epochs = base.training.epochs if epochs is None else epochs
    return RunConfig(
        preset, seed, model, replace(base.training, epochs=epochs, max_steps=max_steps, precision=precision)
    )
