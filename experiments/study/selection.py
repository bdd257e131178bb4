"""Which runs and which corpus a command means. The rules are fixed, so that no run is picked for its results."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from experiments.publish import shipping
from experiments.study.presets import is_toy, preset_config
from experiments.study.study import Study, rank
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import Prepared, cache_folder, matching_fingerprint, prepare
from transformer.data.tfds_sets import TED_NAME
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.run import Run, find_runs


def open_study(folder: Path | None, preset: str | None = None, spec: CorpusSpec | None = None) -> Study:
    """The published study, or the finished runs in `folder`. Among runs on several corpora, `spec` decides."""
    return study_of(find_runs(folder or shipping.PUBLISHED), folder, preset, spec or CorpusSpec())


def study_of(found: list[Run], folder: Path | None, preset: str | None, spec: CorpusSpec) -> Study:
    """`open_study`, for a folder that has been read."""
    if preset is not None:
        preset_config(preset)
    runs = [run for run in found if run.finished and preset in (None, run.config.preset)]
    if not runs:
        raise HelixError(
            f"There is no finished run{f' of the preset {preset}' if preset else ''} in "
            f"{folder or 'the published results'}. Train one with `helix train`, and give its --runs folder here."
        )
    if folder is None:
        model = shipping.model_among(found)
        return Study.of(runs, model if model in runs else None)
    candidates = runs
    if len({run.fingerprint for run in runs}) > 1 and spec != CorpusSpec():
        candidates = _trained_on(spec, runs) or runs
    study = Study.of(runs, min(candidates, key=rank))
    if len(runs) > 1:
        say(f"Of the {len(runs)} finished runs in {folder}, {study.lead.name} leads. For another, give its own folder.")
    if others := len(runs) - len(study.runs):
        say(f"Runs on another corpus are left out: {others}. To use those, give their corpus as --data.")
    return study


def _trained_on(spec: CorpusSpec, runs: list[Run]) -> list[Run]:
    """Unless `spec` names the languages, its own direction is tried first, and then each run's."""
    stored = {run.fingerprint for run in runs}
    wanted = matching_fingerprint(spec, stored)
    for languages in () if spec.languages else sorted({run.languages for run in runs}):
        with suppress(HelixError):
            wanted = wanted or matching_fingerprint(replace(spec, languages=languages), stored)
    return [run for run in runs if run.fingerprint == wanted]


def choose_run(folder: Path | None, preset: str | None = None, spec: CorpusSpec | None = None) -> Run:
    """The study's leading run, which among the published ones is the one with weights."""
    run = open_study(folder, preset, spec).lead
    if folder is None:
        check_published_model(run)
    return run


def check_published_model(run: Run) -> None:
    if not (run.folder / shipping.SCORES).exists() and not run.weights_path().exists():
        raise HelixError(
            f"The preset {run.config.preset} has no published weights. Leave out the preset, or give your own --runs."
        )


def preset_corpus(preset: str, spec: CorpusSpec, stored: Collection[str] = ()) -> Prepared:
    """The corpus that was asked for, or else the preset's: the generated grammar for toy, and TED for the others.

    `stored` are the fingerprints of runs that are to go on, which keep their own split and tokenizer.
    """
    if is_toy(preset) and spec.data is None:
        spec = replace(spec, data="toy")
    return prepare(spec, stored, shipping.PUBLISHED)


def corpus_of(run: Run, spec: CorpusSpec) -> Prepared:
    """The corpus that was asked for, which must be the run's, or else the run's own from the cache."""
    if spec == CorpusSpec():
        with suppress(HelixError):
            return Prepared.open(cache_folder(run.fingerprint))
        if run.corpus_name == "toy":
            spec = replace(spec, data="toy")
        elif run.corpus_name != TED_NAME:
            raise HelixError(f"The corpus of {run.name}, {run.corpus_name}, is not in the cache. Give it as --data.")
    if spec.data is None:
        spec = replace(spec, languages=spec.languages or run.languages)
    prepared = None
    if not spec.languages:  # the run's own direction first, since preparing the other would take minutes
        with suppress(HelixError):
            prepared = prepare(replace(spec, languages=run.languages), [run.fingerprint], shipping.PUBLISHED)
    prepared = prepared or prepare(spec, [run.fingerprint], shipping.PUBLISHED)
    run.check_corpus(prepared)
    return prepared


def run_and_corpus(folder: Path | None, preset: str | None, spec: CorpusSpec) -> tuple[Run, Prepared]:
    run = choose_run(folder, preset, spec)
    run.weights()  # a missing or damaged file is named before the corpus's minutes of preparation
    return run, corpus_of(run, spec)
