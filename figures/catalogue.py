"""Draw the paper's figures into a folder, each as PNG, PDF and the plotted numbers in JSON."""

import importlib
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from experiments.analysis.errors import TooLittleData
from experiments.claims import Claim
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.sheets import explain, sheet
from figures.style import Plate, styled
from figures.table import ENTRIES, RUNS, Entry
from transformer import storage
from transformer.errors import HelixError
from transformer.progress import progress
from transformer.training.run import Run


@dataclass(frozen=True)
class Drawn:
    name: str  # the stem of its files
    section: str
    title: str
    paper_says: str
    finding: str
    source: str  # the run or runs that it came from; empty for a schematic
    files: tuple[Path, Path, Path]  # PNG, PDF, JSON


def draw(study: Study, claims: Sequence[Claim], out: Path, only: Iterable[str] = ()) -> list[Drawn]:
    """Write OUT/figures. `only` picks figures by number or name; without it, all that have their data are drawn."""
    measurements, runs = study.lead_measurements, study.runs
    only = [only] if isinstance(only, str) else list(only)
    entries = select(only)
    lacking = [e for e in entries if e.needs != RUNS and not all(measurements and p in measurements for p in e.needs)]
    if only and lacking:
        remedy = " It needs a run that kept the weights of its epochs." * (lacking[0].needs == ("epochs",))
        raise HelixError(f"There are no measurements for {lacking[0].stem}. Run `helix measure` first.{remedy}")
    folder = Path(out) / "figures"
    try:
        wanted = [entry for entry in entries if entry not in lacking]
        return [_draw(entry, measurements, runs, folder) for entry in progress(wanted, "Drawing", unit="figure")]
    except OSError as error:
        raise HelixError(f"Can't write the figures to {folder} ({error.strerror}). Choose another --out.") from None


def select(only: Iterable[str]) -> list[Entry]:
    """The entries that these names pick, in the paper's order. Call it early to refuse a wrong name at once."""
    picked = set()
    for name in only:
        if not (matches := {entry for entry in ENTRIES if _key(name) in _keys(entry)}):
            known = ", ".join(dict.fromkeys(_keys(entry)[0] for entry in ENTRIES))
            raise HelixError(f"There is no figure {name!r}. Choose from {known}.")
        picked |= matches
    return [entry for entry in ENTRIES if entry in picked or not picked]


def _key(name: str) -> str:
    return re.sub(r"^(figure|fig)?[\s.]*0*", "", name.strip().lower())


def _keys(entry: Entry) -> tuple[str, ...]:
    """For fig05a_loss_by_weight: 5a, 5 and the whole name."""
    short = _key(entry.stem).partition("_")[0]
    return short, re.sub(r"(?<=\d)[a-z]$", "", short), _key(entry.stem)


@styled
def _draw(entry: Entry, measurements: Measurements | None, runs: Sequence[Run], folder: Path) -> Drawn:
    module, _, name = entry.function.rpartition(".")
    function = getattr(importlib.import_module(f"figures.{module}"), name)
    if entry.needs == RUNS:
        plate = function(runs)
        source = ", ".join(plate.runs)
    elif entry.needs and measurements:
        recorded = any(measurements.parts[part].recorded for part in entry.needs)
        source = measurements.description + " (recorded, not measured afresh)" * recorded
        try:
            plate = function(measurements)
        except TooLittleData as error:
            plate = _explanation(entry, measurements, f"This can't be drawn. {error}")
    else:
        plate, source = function(), ""

    png, pdf, numbers = (folder / f"{entry.stem}.{suffix}" for suffix in ("png", "pdf", "json"))
    with storage.replacing(png) as file:
        plate.figure.savefig(file, format="png")
    plate.figure.set_layout_engine("none")  # laid out once, so both files look the same
    with storage.replacing(pdf) as file:
        plate.figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    content = {"title": entry.title, "source": source, "finding": plate.finding, "numbers": _plain(plate.numbers)}
    storage.write_text(numbers, json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n")
    return Drawn(entry.stem, entry.section, entry.title, entry.paper_says, plate.finding, source, (png, pdf, numbers))


def _explanation(entry: Entry, measurements: Measurements, why: str) -> Plate:
    figure = sheet(measurements, entry.title, 2.6, "")
    explain(figure.subplots(), why, 90)
    return Plate(figure, {"problem": why}, why)


def _plain(value: Any) -> Any:
    """`value` as JSON can hold it, with six significant digits."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value
