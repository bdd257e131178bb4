"""The runs behind Figure 5: the sweep over the semantic weight, and the comparison of combiners."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from experiments.jobs import Pool
from experiments.jobs.job import environment
from experiments.study.presets import preset_config
from experiments.study.selection import preset_corpus
from transformer import runtime
from transformer.config import COMBINERS, RunConfig, takes_w
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.training.run import find_runs, stored_fingerprints

W_GRID = (0.03, 0.1, 0.3, 0.5, 1.0, 2.0)
COMPARED = ("add", "weighted", "linear-add")
_OF_A_METHOD: dict[str, Callable[[str], Any]] = {"w": float, "positions": str}


def sweep_configs(weights: Sequence[float], seeds: Sequence[int], **settings: Any) -> list[RunConfig]:
    """w = 1 is direct addition, so it is the comparison's add run. `settings` go to `preset_config`."""
    methods = [{"combiner": "add" if w == 1 else "weighted", "w": w} for w in weights]
    return _configs(methods, seeds, settings)


def comparison_configs(methods: Sequence[str], seeds: Sequence[int], **settings: Any) -> list[RunConfig]:
    """A method is a combiner, and perhaps settings of its own: weighted,w=0.5."""
    return _configs([_method(text) for text in methods], seeds, settings)


def _method(text: str) -> dict[str, Any]:
    combiner, *changes = (part.strip() for part in text.split(","))
    try:
        own = {name: _OF_A_METHOD[name](value) for name, value in (change.split("=") for change in changes)}
    except (KeyError, ValueError):
        raise HelixError(
            f"Can't read the method {text!r}. Give a combiner, and then any of {', '.join(_OF_A_METHOD)}, "
            "as in weighted,w=0.5 or add,positions=rotary."
        ) from None
    if "w" in own and combiner in COMBINERS and not takes_w(combiner):
        raise HelixError(f"The combiner {combiner} has no w. Give weighted,w={own['w']:g}.")
    return {"combiner": combiner, **own}


def _configs(methods: list[dict[str, Any]], seeds: Sequence[int], settings: dict[str, Any]) -> list[RunConfig]:
    """Seed by seed, so that work that is cut short has whole pairs to compare."""
    configs = (preset_config(seed=seed, **(settings | method)) for seed in seeds for method in methods)
    return list(dict.fromkeys(configs))


def check_and_prepare(configs: Sequence[RunConfig], corpus: CorpusSpec, runs: Path, pool: Pool) -> Prepared:
    """Refuse what would fail in every job, and then prepare the corpus. Neither takes a GPU from the jobs."""
    trained = set()
    with suppress(HelixError):  # a damaged run fails later, by itself
        trained = {run.config for run in find_runs(runs) if run.finished}
    new = [config for config in configs if config not in trained]  # the checks load TensorFlow
    if new:
        pool.check()
    with environment(CUDA_VISIBLE_DEVICES=""):
        for model in dict.fromkeys(config.model for config in new if ":" in config.model.combiner):
            runtime.start()
            from transformer.combiners import make_combiner

            make_combiner(model)
        return preset_corpus(configs[0].preset, corpus, stored_fingerprints(runs, configs))
