"""Measure a run: every module in `experiments.measure.parts` gives one part of its Measurements."""

import importlib
import pkgutil
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from experiments.measure import parts as _parts
from experiments.measure.recipe import Recipe, Settings, explained
from experiments.measure.subject import Subject
from experiments.measurements import RECORD, Measurements, Part
from transformer.data.prepared import Prepared
from transformer.data.treebanks import Treebank
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest
from transformer.training.run import Run

__all__ = ["Settings", "measure"]


def measure(
    run: Run,
    prepared: Prepared,
    treebanks: Mapping[str, Treebank] | None,
    folder: Path | str,
    recorded: Measurements | None = None,
    settings: Settings | None = None,
    only: Collection[str] | None = None,
) -> Measurements:
    """Bring `folder` up to date, making only the parts whose inputs changed.

    A part that needs the weights of earlier epochs, when the run doesn't have them, is copied from `recorded` if that
    describes the same final weights. So is one that needs gold tags, when there are none. With `only`, the folder gets
    just the parts with those names.
    """
    folder = Path(folder)
    run.check_corpus(prepared)
    _make_folder(folder)
    settings = settings or Settings.for_preset(run.config.preset)
    subject = Subject(run, prepared, treebanks or {}, settings, run.epochs_kept())
    weights, description = run.weights_digest(), run.description  # now, since an unfinished run goes on
    before = Measurements.open(folder, skip_damaged=True) if (folder / RECORD).exists() else None
    kept = before.parts if before else {}
    spare = recorded.parts if recorded and recorded.weights_digest == weights else {}

    parts = {}
    for name, recipe in _recipes().items():
        if only is not None and name not in only:
            continue
        inputs = _inputs(recipe, subject, weights)
        if recipe.needs_epochs and not subject.epochs:
            if copies := [m.parts[name] for m in (recorded, before) if m and m.weights_digest == weights and name in m]:
                say(f"{run.name} has only its final weights, so the part '{name}' is the recorded one.")
                parts[name] = replace(copies[0], recorded=True)
        elif recipe.needs_tags and not treebanks and name in spare:
            say(f"There are no gold tags, so the part '{name}' is the recorded one.")
            parts[name] = replace(spare[name], recorded=True)
        elif name in kept and kept[name].inputs == inputs and not kept[name].recorded:
            parts[name] = kept[name]
        else:
            say(f"Measuring {name} of {run.name}.")
            parts[name] = Part(explained(recipe.measure, subject), inputs, unchecked=recipe.unchecked)

    found = Measurements(
        name=run.name,
        description=description,
        preset=run.config.preset,
        languages=prepared.languages,
        layers=run.config.model.layers,
        middle_layer=subject.middle_layer,
        corpus_name=run.corpus_name,
        fingerprint=run.fingerprint,
        weights_digest=weights,
        settings=asdict(settings),
        parts=parts,
    )
    if before and _outline(before) == _outline(found):
        say(f"The measurements in {folder} are up to date.")
        return before
    found.write(folder)
    return Measurements.open(folder)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HelixError(f"Can't make the folder {folder} ({error.strerror}). Choose another one.") from None


def _recipes() -> dict[str, Recipe]:
    names = sorted(module.name for module in pkgutil.iter_modules(_parts.__path__) if not module.name.startswith("_"))
    return {name: importlib.import_module(f"{_parts.__name__}.{name}").RECIPE for name in names}


def _inputs(recipe: Recipe, subject: Subject, weights: str) -> str:
    inputs = [
        recipe.version,
        weights,
        subject.prepared.fingerprint,
        {name: getattr(subject.settings, name) for name in ("seed", "sentences", "positions", *recipe.settings)},
        subject.treebanks_digest if recipe.needs_tags else None,
        subject.epochs if recipe.needs_epochs else None,
    ]
    return digest(map(repr, inputs))


def _outline(measurements: Measurements) -> dict[str, object]:
    """Everything but the values, which their inputs determine."""
    return vars(measurements) | {"parts": {name: (p.inputs, p.recorded) for name, p in measurements.parts.items()}}
