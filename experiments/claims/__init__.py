"""Give each claim of the paper a number, a control and a verdict. See docs/claims.md.

The rules and their thresholds are in `training`, `position` and `words`, a function for each claim.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from experiments.analysis.errors import TooLittleData
from experiments.claims import position, training, words
from experiments.claims.verdicts import Check, Finding, Verdict
from experiments.markdown import table
from experiments.measurements import Measurements
from experiments.study.families import families
from transformer import storage
from transformer.training.run import Run

__all__ = ["Claim", "judge", "short_table", "write_claims"]

# Each claim's section, the figure that it links to, its rule, and its statement. They are numbered from 1.
# fmt: off
_CLAIMS: tuple[tuple[str, str | None, Callable[[Any], Finding], str], ...] = (
    ("4.1", "fig05a_loss_by_weight", training.best_weight, "w = 0.3 is best, and beats direct addition"),
    ("4.1", "fig05b_loss_by_epoch", training.linear_and_add, "Linear & Add beats direct addition and w = 0.3"),
    ("4.1", "fig02_operations", position.position_outweighs, "Position outweighs meaning"),
    ("4.2", "fig06_input_positions", position.input_arch,
     "The input's positions form an arch, with slowly decaying variance"),
    ("4.2", "fig07_first_helix", position.three_dimensions,
     "After the encoder, position lies mainly in three dimensions"),
    ("4.2", "fig07_first_helix", position.first_helix, "After the encoder, position is a helix"),
    ("4.3", "fig08_second_helix", position.second_helix, "Mid-decoder has a second helix"),
    ("2.6, 4.4", None, position.orthogonal, "Position and meaning become orthogonal"),
    ("2.6", None, position.shift_invariant, "The model is nearly shift invariant"),
    ("4.4", None, position.no_mingling, "Different tokens don't mingle at different positions"),
    ("4.5", None, position.text_density, "Cross-attention adapts to text density"),
    ("4.6", "fig10_clusters", words.parts_of_speech,
     "Single deltas cluster by part of speech, and verboids split into verbs and adjuvants"),
    ("4.6", "fig10_clusters", words.sharpening,
     "Attention sharpens the clusters, and their range narrows from ±6 to ±1"),
    ("4.6", "fig13_decoder_clusters", words.mid_decoder,
     "Target words cluster best in mid-decoder, and di-grams restore the clusters at the end"),
    ("4.7", "deltas", words.double_deltas, "Double deltas carry syntax and context"),
    ("4.1", "fig05b_loss_by_epoch", training.adding_back, "Adding P back after the linear layer helps"),
    ("4.3", "fig08_decoder_layers", position.decoder_arches, "The decoder's other stages keep the arch"),
    ("4.6", "fig14_tsne", words.elbow_and_tsne, "The elbow gives three clusters, and t-SNE separates the classes"),
)
# fmt: on


@dataclass(frozen=True)
class Claim:
    """An entry of claims.json. `statistic`, `value` and `interval` are those of its first check."""

    number: int
    claim: str
    section: str
    figure: str | None  # the stem of its files
    verdict: Verdict
    reason: str
    statistic: str | None = None
    value: float | None = None
    interval: tuple[float, float] | None = None
    interval_from: str | None = None
    control: str | None = None
    run: str | None = None
    checks: tuple[Check, ...] = ()


def judge(measurements: Measurements | None, runs: Sequence[Run]) -> list[Claim]:
    """Every claim, by number. Only runs on the measured run's corpus count."""
    groups = families([run for run in runs if measurements is None or run.fingerprint == measurements.fingerprint])
    claims = []
    for number, (section, figure, rule, statement) in enumerate(_CLAIMS, 1):
        head = number, statement, section, figure
        try:
            if (given := groups if rule.__module__ == training.__name__ else measurements) is None:
                raise TooLittleData("No run was measured. Run `helix measure`.")
            found = rule(given)
        except TooLittleData as error:
            claims.append(Claim(*head, "not measured", str(error)))
            continue
        if rule is position.position_outweighs:
            found = replace(found, control=found.control + training.learned_ratios(groups))
        first, run = found.checks[0], found.run or (measurements.description if measurements else None)
        if rule.__module__ == words.__name__ and measurements and _tags_are_recorded(measurements):
            run = f"{run} (recorded, not measured afresh)"
        numbers = first.statistic, first.value, first.interval, found.interval_from
        claims.append(Claim(*head, found.verdict, _reason(found), *numbers, found.control, run, tuple(found.checks)))
    return claims


def _tags_are_recorded(measurements: Measurements) -> bool:
    return "classes" in measurements and measurements.parts["classes"].recorded


def _reason(found: Finding) -> str:
    if found.verdict == "supported":
        return "Every check passes."
    deciding = (f"{c.statistic} is {c.shown} (needs {c.needs})" for c in found.checks if c.verdict == found.verdict)
    return f"{'Fails' if found.verdict == 'not supported' else 'Undecided'}: {'; '.join(deciding)}."


def write_claims(claims: Sequence[Claim], out: Path) -> Path:
    text = json.dumps([asdict(claim) for claim in claims], indent=1, ensure_ascii=False, allow_nan=False)
    storage.write_text(path := Path(out) / "claims.json", text + "\n")
    return path


def short_table(claims: Sequence[Claim]) -> str:
    """Markdown. "Our number" is a claim's main one and, if another check decided against it, the first such."""
    rows = []
    for claim in claims:
        deciding = [check for check in claim.checks if check.verdict == claim.verdict]
        checks = dict.fromkeys([*claim.checks[:1], *deciding[:1]])
        number = "; ".join(f"{check.statistic}: {check.shown}" for check in checks) or claim.reason
        if claim.interval_from == "paired seeds" and claim.run:
            number += f" ({claim.run.partition(',')[0]})"
        rows.append((str(claim.number), f"{claim.claim} ({claim.section})", number, claim.verdict))
    return table(("", "The paper says", "Our number", "Verdict"), rows)
