"""Draw a study's figures into a folder, each as PNG, PDF and the plotted numbers in JSON."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from experiments.analysis.errors import Unmeasured, attempt
from experiments.claims import Claim
from experiments.study.study import Study
from figures.entry import Claims, Entry, OfStudy, Schematic
from figures.fonts import make_legible
from figures.sheets import explain
from figures.style import Plate, new_figure, styled
from figures.table import ENTRIES
from transformer import storage
from transformer.errors import HelixError
from transformer.progress import progress

_UNMEASURED = "There are no measurements for {stem}. Run `helix measure` first."
_NO_EPOCHS = "There are no measurements for {stem}. It needs a run that kept the weights of its epochs."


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
    only = [only] if isinstance(only, str) else list(only)
    entries, stored = select(only), study.lead_measurements or ()
    lacking = [entry for entry in entries if entry.parts and not any(part in stored for part in entry.parts)]
    if only and lacking:
        of_epochs = stored and any(recipe.needs_epochs for recipe in lacking[0].recipes)
        raise HelixError((_NO_EPOCHS if of_epochs else _UNMEASURED).format(stem=lacking[0].stem))
    by_label, folder, drawn = {claim.label: claim for claim in claims}, Path(out) / "figures", []
    for entry in progress([entry for entry in entries if entry not in lacking], "Drawing", unit="figure"):
        found = attempt(plate, entry, study, by_label)
        if isinstance(found, Unmeasured) and entry.optional and not only:
            continue
        try:
            drawn.append(_save(entry, found, _source(entry, study, found), folder))
        except OSError as error:
            raise HelixError(f"Can't write the figures to {folder} ({error.strerror}). Choose another --out.") from None
    return drawn


def select(only: Iterable[str]) -> list[Entry]:
    """The entries that these names pick, in the table's order. Call it early to refuse a wrong name at once."""
    picked = set()
    for name in only:
        if not (matches := {entry.stem for entry in ENTRIES if _key(name) in _keys(entry)}):
            known = ", ".join(
                sorted(dict.fromkeys(_keys(entry)[0] for entry in ENTRIES), key=lambda key: key[0].isalpha())
            )
            raise HelixError(f"There is no figure {name!r}. Choose from {known}.")
        picked |= matches
    return [entry for entry in ENTRIES if entry.stem in picked or not picked]


@styled
def plate(entry: Entry, study: Study, claims: Claims) -> Plate:
    """One figure, unsaved. TooLittleData says why there is none."""
    if isinstance(entry, Schematic):
        return entry.function()
    if isinstance(entry, OfStudy):
        return entry.function(study, claims)
    return entry.function(study.measurements[study.lead.name])


def _key(name: str) -> str:
    return re.sub(r"^(figure|fig)?[\s.]*0*", "", name.strip().lower())


def _keys(entry: Entry) -> tuple[str, ...]:
    """For fig05a_loss_by_weight: 5a, 5 and the whole name. A figure without a number has only its name."""
    whole = _key(entry.stem)
    number = re.match(r"(\d+)[a-z]?", whole)
    return (number[0], number[1], whole) if number else (whole,)


def _source(entry: Entry, study: Study, found: Plate | Unmeasured) -> str:
    measured = study.lead_measurements
    if not (entry.parts and measured):
        return ", ".join(found.runs) if isinstance(found, Plate) else ""
    source = measured.description
    if any(measured.parts[part].recorded for part in entry.parts if part in measured):
        source = f"{source} (recorded, not measured afresh)"
    if isinstance(found, Plate) and found.runs:
        source = f"{source}; beside it {', '.join(found.runs)}"
    return source


@styled
def _save(entry: Entry, found: Plate | Unmeasured, source: str, folder: Path) -> Drawn:
    if isinstance(found, Unmeasured):
        why, figure = f"This can't be drawn. {found.problem}", new_figure(entry.title, 2, note=source)
        explain(figure.subplots(), why, 90)
        found = Plate(figure, {"problem": why}, why)
    make_legible(found.figure)
    png, pdf, numbers = (folder / f"{entry.stem}.{suffix}" for suffix in ("png", "pdf", "json"))
    found.figure.get_layout_engine().execute(found.figure)  # type: ignore[union-attr]
    found.figure.set_layout_engine(None)  # laid out once, which is quicker, and both files look the same
    with storage.replacing(png) as file:
        found.figure.savefig(file, format="png")
    with storage.replacing(pdf) as file:
        found.figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    content = {"title": entry.title, "source": source, "finding": found.finding, "numbers": _plain(found.numbers)}
    storage.write_text(numbers, json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n")
    return Drawn(entry.stem, entry.section, entry.title, entry.paper_says, found.finding, source, (png, pdf, numbers))


def _plain(value: Any) -> Any:
    """`value` as JSON can hold it, with six significant digits."""
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return _plain(vars(value)) if is_dataclass(value) else value
