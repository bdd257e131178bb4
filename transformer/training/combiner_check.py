"""A run stores its combiner's name and weights, but not its code. This notices when the code has changed since."""

import functools
import importlib.resources
import json
import math
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from transformer import runtime, storage
from transformer.config import COMBINERS, ModelConfig
from transformer.data.prepared import Prepared, cache_folder
from transformer.errors import HelixError
from transformer.progress import say

if TYPE_CHECKING:
    from transformer.training.run import Run

FILE = "combiner.json"
_KIND, _VERSION = "combiner", 1
_REMEDY = "Restore it from a copy, or delete it to have the combiner checked against the run's history."
_REPLAY_TOLERANCE = 0.01  # of a recorded loss or ratio, which was computed before the weights were rounded to float16


def require_importable(config: ModelConfig) -> None:
    """Refuse a combiner that only this process has, since no other could load its run."""
    name = config.combiner.partition(":")[0]
    if config.combiner in COMBINERS or name not in sys.modules:
        return
    if name in ("__main__", "__mp_main__") or sys.modules[name].__spec__ is None:
        raise HelixError(
            f"The combiner {config.combiner} is defined in this script or notebook, so its run couldn't be loaded "
            "again. Move the class to a module of its own, such as my_combiners.py (in a notebook, with %%writefile), "
            f"and give it as my_combiners:{config.combiner.partition(':')[2]}."
        )


def record(run: "Run") -> None:
    runtime.start()
    from transformer.training.behaviour import Behaviour

    content = {"source": _source(run.config.model), "behaviour": asdict(Behaviour.of(run.config.model))}
    storage.write_record(run.folder / FILE, _KIND, _VERSION, content)


def check(run: "Run", prepared: Prepared | None, history_only: bool = False) -> None:
    """Raise a HelixError if the combiner is not the one that trained the run.

    `history_only` is for a caller that won't use the weights. It spares Keras where a built-in combiner has no record.
    """
    if (run.folder / FILE).exists():
        change = _change_of_behaviour(run)
    elif original := _originals().get(run.config.model.combiner):
        change = None if history_only else _change_of_original(original)
    else:
        change = _change_of_history(run, prepared)
    if change:
        raise HelixError(
            f"The combiner {run.config.model.combiner} has changed since it trained {run.folder}: it {change}. To use "
            "the run, restore the class as it was. To train the new code, give its class another name, or move the "
            "run's folder away."
        )


def _source(config: ModelConfig) -> str | None:
    """The built-in combiners' code is all in one file. While that is the same, a check needn't load Keras."""
    if config.combiner not in COMBINERS:
        return None
    code = importlib.resources.files("transformer").joinpath("combiners.py").read_text("utf-8")
    return storage.digest([code, COMBINERS[config.combiner].class_name])


def _change_of_behaviour(run: "Run") -> str | None:
    path, source = run.folder / FILE, _source(run.config.model)
    stored = storage.read_record(path, _KIND, _VERSION, _REMEDY)
    if source and stored.get("source") == source:
        return None
    runtime.start()
    from transformer.training.behaviour import Behaviour

    now = Behaviour.of(run.config.model)
    try:
        return now.change_since(Behaviour(**stored["behaviour"]))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise HelixError(f"{path} is damaged ({error!r:.200}). {_REMEDY}") from None


def _originals() -> dict[str, Any]:
    """The settings and the behaviour of each combiner that trained runs with no record, such as the published ones."""
    return json.loads(
        importlib.resources.files("transformer.training").joinpath("original_combiners.json").read_bytes()
    )


def _change_of_original(original: dict[str, Any]) -> str | None:
    runtime.start()
    from transformer.training.behaviour import Behaviour

    return Behaviour.of(ModelConfig(**original["config"])).change_since(Behaviour(**original["behaviour"]))


def _change_of_history(run: "Run", prepared: Prepared | None) -> str | None:
    """For a run with no record of its combiner: compute its last row again, and make the record if that agrees."""
    history = run.history()
    epoch = None if run.finished else len(history)
    if prepared is None:
        with suppress(HelixError):
            prepared = Prepared.open(cache_folder(run.fingerprint))
    if prepared is None or not run.weights_path(epoch).exists():
        lacking = "its corpus, which `helix prepare` puts in the cache" if prepared is None else run.weights_path(epoch)
        _say_once(
            f"Warning: {run.folder} has no {FILE}, and without {lacking}, nothing shows that "
            f"{run.config.model.combiner} is still the class that trained it."
        )
        return None
    model = run.load_model(epoch, check=False)
    from transformer.training.ratios import Ratios
    from transformer.training.steps import Steps

    found = {"validation_loss": Steps(model, None).validate(prepared.validation)[0]} if history else {}
    recorded = history[-1] if history else run.initial_ratios
    for name, now in (found | Ratios(prepared).of(model)).items():
        before = recorded.get(name)
        if now is None or before is None:
            continue
        if not math.isclose(now, before, rel_tol=_REPLAY_TOLERANCE, abs_tol=1e-3):
            return f"gives {now:.4g} for the {name.replace('_', ' ')}, where the run recorded {before:.4g}"
    with suppress(OSError):  # a read-only run is checked in this way each time
        record(run)
    return None


_say_once = functools.cache(say)
