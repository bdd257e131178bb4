"""The three sizes of the experiment, and any other that is made from one of them."""

from dataclasses import asdict, replace
from typing import Any

from experiments.study.settings_file import SIZES, check_settings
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


def base_preset(preset: str) -> str:
    """The preset from which a size such as small-layers2 was made."""
    return preset.partition("-")[0]


def is_toy(preset: str) -> bool:
    return base_preset(preset) == "toy"


def preset_config(
    preset: str,
    combiner: str | None = None,
    w: float | None = None,
    seed: int = 0,
    epochs: int | None = None,
    max_steps: int | None = None,
    precision: str = "float32",
    **others: Any,
) -> RunConfig:
    """A preset with some settings changed. The combiner is linear-add, or weighted if only `w` is given.

    `others` are fields of the model's or the training's config, and None leaves one as it is. Another size gets a
    preset's name of its own, such as small-layers2, so that no figure or claim takes it for the preset.
    """
    others = check_settings(others)
    if preset not in PRESETS:
        raise HelixError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    base = _resized(PRESETS[preset], {name: others.pop(name) for name in SIZES if name in others})
    if combiner is None:
        combiner = base.model.combiner if w is None else "weighted"
    if w is None:
        w = PAPER_W if combiner == "weighted" else 1
    model = replace(base.model, combiner=combiner, w=w, **others)
    if not takes_w(combiner):  # so a w mustn't name another run
        model = replace(model, w=1)
    epochs = base.training.epochs if epochs is None else epochs
    return RunConfig(
        base.preset, seed, model, replace(base.training, epochs=epochs, max_steps=max_steps, precision=precision)
    )


def _resized(base: RunConfig, sizes: dict[str, Any]) -> RunConfig:
    """Unless `key_dim` is given, heads follow the preset's rule: each as wide as the model, or sharing its width."""
    own = asdict(base.model)
    model = replace(base.model, **{name: value for name, value in sizes.items() if name in own})
    training = replace(base.training, **{name: value for name, value in sizes.items() if name not in own})
    width, left = (model.d_model, 0) if own["key_dim"] == own["d_model"] else divmod(model.d_model, model.heads)
    if "key_dim" not in sizes:
        if left:
            raise HelixError(
                f"{model.heads} heads can't share a d_model of {model.d_model}. Change either, or give --key-dim."
            )
        model = replace(model, key_dim=width)
    usual = own | asdict(base.training) | {"key_dim": 0 if left else width}
    changes = (f"{name}{value:g}" for name, value in sizes.items() if value != usual[name])
    return RunConfig("-".join([base.preset, *changes]), model=model, training=training)
