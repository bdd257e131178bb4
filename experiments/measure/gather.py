"""Where the measurements that are drawn come from: the published ones, or fresh ones of a run."""

from pathlib import Path

from experiments.measure import measure
from experiments.measure.agreement import TOLERANCE, differences
from experiments.measurements import RECORD, Measurements
from experiments.publish import shipping
from experiments.study import selection
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import Prepared
from transformer.data.toy import toy_treebanks
from transformer.data.treebanks import Treebank, load_treebanks
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.run import Run


def measurements_folder(run: Run, out: Path) -> Path:
    return out / "measurements" / run.name


def measure_run(run: Run, prepared: Prepared, treebanks: Path | None, out: Path) -> Measurements:
    stored = run.folder / shipping.MEASUREMENTS
    recorded = Measurements.open(stored) if stored.exists() else None
    return measure(run, prepared, _tags(run, treebanks), measurements_folder(run, out), recorded)


def _tags(run: Run, folder: Path | None) -> dict[str, Treebank]:
    if folder is not None:
        return load_treebanks(folder, run.languages)
    if run.corpus_name == "toy":
        return toy_treebanks()
    try:
        return load_treebanks(None, run.languages)
    except HelixError as error:
        say(f"{error}\nGoing on without tags.")
        return {}


def gather(
    runs: Path | None, preset: str | None, spec: CorpusSpec, treebanks: Path | None, out: Path
) -> tuple[Measurements, str]:
    """The measurements to draw, and a sentence that says where they came from."""
    if runs is None and spec == CorpusSpec():
        run = selection.choose_run(None, preset)
        unused = " The treebanks were not used: they count only with --data." * (treebanks is not None)
        provenance = f"Drawn from the published measurements of {run.name}; nothing was measured afresh.{unused}"
        return shipping.published_measurements(), provenance
    run, prepared = selection.run_and_corpus(runs, preset, spec)
    folder = measurements_folder(run, out)
    kept = f" Parts whose inputs are unchanged were measured earlier, into {folder}." * (folder / RECORD).exists()
    fresh = measure_run(run, prepared, treebanks, out)
    if runs is not None:
        return fresh, f"Drawn from your own runs in {runs}, with {run.name} measured on {prepared.name}.{kept}"
    lines = differences(fresh, shipping.published_measurements())
    for line in lines[:10]:
        say(f"Differs from the published number: {line}")
    agreement = f"{len(lines)} of its values differ from" if lines else "Every value agrees with"
    copied = ", ".join(name for name, part in fresh.parts.items() if part.recorded)
    return fresh, (
        f"Measured {'afresh ' * (not kept)}from the published weights of {run.name}, on {prepared.name}.{kept} "
        f"{agreement} the published measurements, at a tolerance of {TOLERANCE:.0%}."
        + f" These parts are the recorded ones: {copied}."
        * bool(copied)
    )
