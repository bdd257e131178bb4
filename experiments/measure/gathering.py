"""Give a study its measurements: the published ones, or fresh ones of its runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from experiments.measure.agreement import TOLERANCE, differences
from experiments.measure.measuring import measure
from experiments.measure.parts import needed
from experiments.measurements import RECORD, Measurements
from experiments.publish import shipping
from experiments.study.selection import open_study
from experiments.study.study import Study
from transformer.data.prepared import Prepared
from transformer.data.toy import toy_treebanks
from transformer.data.treebanks import Treebank, load_treebanks
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.run import Run

_LISTED = 10  # differences


@dataclass(frozen=True)
class Measurer:
    """Measures runs of one corpus into OUT/measurements."""

    prepared: Prepared
    treebanks: Path | None
    out: Path
    _tags: list[dict[str, Treebank]] = field(default_factory=list)  # read once, when a part first needs them

    def folder(self, run: Run) -> Path:
        return _folder(self.out, run)

    def measure(self, run: Run, only: Collection[str] | None = None) -> Measurements:
        if not self._tags and any(part.needs_tags for part in needed(only)):
            self._tags.append(self._read_tags(run))
        tags = self._tags[0] if self._tags else None
        return measure(run, self.prepared, tags, self.folder(run), shipping.measurements_of(run), only=only)

    def _read_tags(self, run: Run) -> dict[str, Treebank]:
        if self.treebanks is not None:
            return load_treebanks(self.treebanks, run.languages)
        if run.corpus_name == "toy":
            return toy_treebanks()
        try:
            return load_treebanks(None, run.languages)
        except HelixError as error:
            say(f"{error}\nGoing on without tags.")
            return {}


def _folder(out: Path, run: Run) -> Path:
    return out / "measurements" / run.name


def load_study(runs: Path | str | None = None, out: Path | str = "build") -> Study:
    """The published study; or the finished runs in a folder, with the measurements of their weights that OUT has."""
    if runs is None:
        return with_published(open_study(None))
    study, found = open_study(Path(runs)), {}
    for run in study.runs:
        if ((folder := _folder(Path(out), run)) / RECORD).exists():
            stored = Measurements.open(folder)
            if stored.weights_digest != run.weights_digest():
                raise HelixError(f"{folder} describes other weights than {run.folder} has. Run `helix measure` on it.")
            found[run.name] = stored
    return replace(study, measurements=found)


def with_published(study: Study) -> Study:
    """With the measurements that its runs ship."""
    found = {run.name: shipping.measurements_of(run) for run in study.runs}
    return replace(study, measurements={name: each for name, each in found.items() if each})


def measured_afresh(study: Study, measurer: Measurer, only: Collection[str] | None) -> tuple[Study, str]:
    """The published study with its lead measured again, and sentences that say how the two compare."""
    study, run, reuse = with_published(study), study.lead, _reuse(measurer, [study.lead])
    fresh, published = measurer.measure(run, only), study.measurements[run.name]
    lines = differences(fresh, replace(published, parts={n: part for n, part in published.parts.items() if n in fresh}))
    for line in lines[:_LISTED]:
        say(f"Differs from the published number: {line}")
    agreement = f"{len(lines)} of its values differ from" if lines else "Every value agrees with"
    sentences = [
        f"{'Measured' if reuse else 'Measured afresh'} from the published weights of {run.name}.",
        *reuse,
        f"{agreement} the published measurements, at a tolerance of {TOLERANCE:.0%}.",
    ]
    if copied := ", ".join(name for name, part in fresh.parts.items() if part.recorded):
        sentences.append(f"These parts are the recorded ones: {copied}.")
    if len(study.measurements) > 1:
        sentences.append("The other runs' measurements are the published ones.")
    return replace(study, measurements={**study.measurements, run.name: fresh}), " ".join(sentences)


def measured(study: Study, runs: Sequence[Run], measurer: Measurer, only: Collection[str] | None) -> tuple[Study, str]:
    """A user's study with these of its runs measured, and sentences that say so."""
    names, reuse = ", ".join(run.name for run in runs), _reuse(measurer, runs)
    if len(runs) > 1:
        say(f"Measuring {len(runs)} runs. For one alone, give its own folder as --runs.")
    study = replace(study, measurements={run.name: measurer.measure(run, only) for run in runs})
    return study, " ".join([f"Drawn from your own runs, with {names} measured on {measurer.prepared.name}.", *reuse])


def _reuse(measurer: Measurer, runs: Sequence[Run]) -> list[str]:
    if not any((measurer.folder(run) / RECORD).exists() for run in runs):
        return []
    return [f"Parts whose inputs are unchanged were measured earlier, into {measurer.folder(runs[0]).parent}."]
