"""Measure one run into a folder, making only the parts whose inputs changed."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from experiments.analysis.errors import attempt
from experiments.measure.parts import needed
from experiments.measure.recipe import Recipe, stored
from experiments.measure.settings import Settings
from experiments.measure.subject import Subject
from experiments.measurements import RECORD, Measurements, Part
from transformer.data.prepared import Prepared
from transformer.data.treebanks import Treebank
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest
from transformer.training.run import Run


def measure(
    run: Run,
    prepared: Prepared,
    treebanks: Mapping[str, Treebank] | None,
    folder: Path | str,
    recorded: Measurements | None = None,
    settings: Settings | None = None,
    only: Collection[str] | None = None,
) -> Measurements:
    """All the parts, or those named in `only`. The folder keeps its other parts, if they are of the same weights.

    A part that needs the weights of earlier epochs, when the run doesn't have them, is copied from `recorded` if that
    describes the same final weights. So is one that needs gold tags, when there are none.
    """
    folder = Path(folder)
    run.check_corpus(prepared)
    _make_folder(folder)
    settings = settings or Settings.for_preset(run.config.preset)
    subject = Subject(run, prepared, treebanks or {}, settings, run.epochs_kept())
    found = _without_parts(subject)  # now, since an unfinished run goes on
    before = Measurements.open(folder, skip_damaged=True) if (folder / RECORD).exists() else None
    kept, spare = (m.parts if m and m.weights_digest == found.weights_digest else {} for m in (before, recorded))

    for recipe in needed(only):
        name = recipe.name
        if recipe.needs_epochs and not subject.epochs:
            if copy := spare.get(name) or kept.get(name):
                say(f"{run.name} has only its final weights, so the part '{name}' is the recorded one.")
                found.parts[name] = replace(copy, recorded=True)
        elif recipe.needs_tags and not treebanks and name in spare:
            say(f"There are no gold tags, so the part '{name}' is the recorded one.")
            found.parts[name] = replace(spare[name], recorded=True)
        elif not recipe.reads or recipe.reads.name in found:
            found.parts[name] = _current(recipe, subject, found, kept.get(name))
            # Stored at once, so that an interruption loses one part. Those of other weights stay until the end.
            if found.parts[name] is not kept.get(name) and (kept or not before):
                replace(found, parts=kept | found.parts).write(folder)

    whole = replace(found, parts=kept | found.parts)
    if before and _outline(before) == _outline(whole):
        say(f"The measurements in {folder} are up to date.")
    else:
        whole.write(folder)
    parts = Measurements.open(folder).parts
    return replace(found, parts={name: parts[name] for name in found.parts})


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HelixError(f"Can't make the folder {folder} ({error.strerror}). Choose another one.") from None


def _without_parts(subject: Subject) -> Measurements:
    run = subject.run
    return Measurements(
        name=run.name,
        description=run.description,
        preset=run.config.preset,
        languages=subject.prepared.languages,
        layers=subject.stages.layers,
        middle_layer=subject.stages.middle_layer,
        corpus_name=run.corpus_name,
        fingerprint=run.fingerprint,
        weights_digest=run.weights_digest(),
        settings=asdict(subject.settings),
        parts={},
    )


def _current(recipe: Recipe[Any], subject: Subject, found: Measurements, kept: Part | None) -> Part:
    """The kept part if its inputs are unchanged, and else a new one. It is as recorded as the part that it reads."""
    read = [recipe.reads] if recipe.reads else []
    recorded = any(found.parts[other.name].recorded for other in read)
    inputs = [
        recipe.version,
        found.weights_digest,
        subject.prepared.fingerprint,
        {name: found.settings[name] for name in ("seed", "sentences", "positions", *recipe.settings)},
        subject.treebanks_digest if recipe.needs_tags else None,
        subject.epochs if recipe.needs_epochs else None,
        *(found.parts[other.name].inputs for other in read),
    ]
    key = digest(map(repr, inputs))
    if kept and (kept.inputs, kept.recorded) == (key, recorded):
        return kept
    say(f"Measuring {recipe.name} of {found.name}.")
    result = attempt(lambda: recipe.measure(subject, *(other.of(found) for other in read)))
    return Part(stored(result), key, recorded, recipe.unchecked)


def _outline(measurements: Measurements) -> dict[str, object]:
    """Everything but the values, which their inputs determine."""
    return vars(measurements) | {"parts": {name: (p.inputs, p.recorded) for name, p in measurements.parts.items()}}
