"""Which runs and which corpus a command means. The rules are fixed, so that no run is picked for its results."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from experiments.publish import shipping
from experiments.study.presets import PRESETS, preset_config
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import Prepared, cache_folder, prepare
from transformer.data.tfds_sets import TED_NAME
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.run import Run, find_runs


def finished_runs(folder: Path | None, preset: str | None = None) -> list[Run]:
    """The runs in `folder`, or the published ones if it is None."""
    if preset is not None:
        preset_config(preset)
    runs = shipping.published_runs() if folder is None else find_runs(folder)
    runs = [run for run in runs if preset in (None, run.config.preset)]
    if not any(run.finished for run in runs):
        raise HelixError(
            f"There is no finished run{f' of the preset {preset}' if preset else ''} in "
            f"{folder or 'the published results'}. Train one with `helix train`, and give its --runs folder here."
        )
    return [run for run in runs if run.finished]


def choose_run(folder: Path | None, preset: str | None = None, fingerprint: str | None = None) -> Run:
    """The published run with weights, or from `folder`: largest preset, linear-add, longest trained, lowest seed."""
    runs = finished_runs(folder, preset)
    if folder is None:
        run = shipping.published_run()
        if preset not in (None, run.config.preset):
            raise HelixError(
                f"The published weights are of the preset {run.config.preset}, not {preset}. Leave out the preset, or "
                "give your own --runs."
            )
        return run

    def rank(run: Run) -> tuple[object, ...]:
        config, sizes = run.config, [*PRESETS, run.config.preset]
        other_corpus = fingerprint not in (None, run.fingerprint)
        steps = run.history()[-1]["step"]
        return other_corpus, sizes.index(config.preset), config.model.combiner != "linear-add", -steps, config.seed

    run = min(runs, key=rank)
    if len(runs) > 1:
        say(f"Of the {len(runs)} finished runs in {folder}, this uses {run.name}. For another, give its own folder.")
    return run


def corpus_of(run: Run, spec: CorpusSpec) -> Prepared:
    """The corpus that was asked for, which must be the run's, or else the run's own from the cache."""
    if spec == CorpusSpec():
        with suppress(HelixError):
            return Prepared.open(cache_folder(run.fingerprint))
        if run.corpus_name == "toy":
            spec = replace(spec, data="toy")
        elif run.corpus_name != TED_NAME:
            raise HelixError(f"The corpus of {run.name}, {run.corpus_name}, is not in the cache. Give it as --data.")
    prepared = prepare(spec)
    if not spec.languages and prepared.languages != run.languages:
        with suppress(HelixError):
            prepared = prepare(replace(spec, languages=run.languages))
    run.check_corpus(prepared)
    return prepared


def run_and_corpus(folder: Path | None, preset: str | None, spec: CorpusSpec) -> tuple[Run, Prepared]:
    """Among runs on several corpora, `spec` decides."""
    fingerprints = {run.fingerprint for run in finished_runs(folder, preset)}
    wanted = prepare(spec).fingerprint if len(fingerprints) > 1 and spec != CorpusSpec() else None
    run = choose_run(folder, preset, wanted)
    run.weights()  # a missing or damaged file is named before the corpus's minutes of preparation
    return run, corpus_of(run, spec)
