"""Claim 13: what the encoder's attention does to the source words' clusters."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import FigureBase

from experiments.analysis.errors import Unmeasured, known
from experiments.analysis.resampling import Estimate
from experiments.claims.word_classes import NARROWS
from experiments.measure.parts.classes import CLASSES
from experiments.measure.source_classes import Scores
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.class_rows import NMI_NOTE, POINTS, POINTS_NOTE
from figures.panels.intervals import Panel, Values, lead_of, listed, of_claim, of_runs, plate
from figures.panels.stages import along_stages, look
from figures.style import Plate

_SCORES: dict[str, Callable[[Scores], Estimate]] = {
    "NMI": lambda scores: scores.nmi,
    "Separation": lambda scores: scores.separation,
    "Range (± this holds 99% of the points)": lambda scores: scores.range,
}
_STAGES = "before\nattention", "normalised\nonly", "after the\nencoder"
_NOTE = (
    f"{POINTS_NOTE} {NMI_NOTE} Separation is the share of the variance that lies between the clusters. “Normalised "
    "only” is a control, and no stage of the model: the embedding through the encoder's last layer normalisation alone."
)


def sharpening(study: Study, claims: Claims) -> Plate:
    found = CLASSES.of(lead_of(study))
    models = {"trained": known(found.encoder)}
    if not isinstance(found.untrained_encoder, Unmeasured):
        models["before training"] = found.untrained_encoder

    def by_stage(part: FigureBase) -> dict[str, Any]:
        numbers: dict[str, Any] = {title: {} for title in _SCORES}
        for axes, (title, pick) in zip(part.subplots(1, 3), _SCORES.items(), strict=True):
            for model, clusterings in models.items():
                for index, (points, at) in enumerate(clusterings.items()):
                    scores = dict(zip(_STAGES, map(pick, (at.before, at.normalised, at.after)), strict=True))
                    label = f"{POINTS[points]}, {model}"
                    numbers[title][label] = along_stages(axes, scores, label=label, **look(index, model == "trained"))
            axes.set(title=title, ylim=(0, None))
        part.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        return numbers

    nmi = of_claim(study, claims.get("13a"), "NMI after the encoder, minus that before (claim 13a)", "+.3f")
    apart = of_claim(study, claims.get("13a"), "The same for separation (claim 13a)", "+.3f", statistic=1)
    narrower = of_claim(study, claims.get("13b"), "Range after the encoder, over range before (claim 13b)", ".2f")
    baseline = Panel("Baseline: the same ratio after layer normalisation alone", of_runs(study, _normed), below=NARROWS)
    finding = listed(
        ("Through the encoder, NMI changes by", nmi),
        ("Separation changes by", apart),
        ("The range is multiplied by", narrower),
        ("Layer normalisation alone multiplies it by", baseline),
    )
    title = "What attention does to the source words' clusters"
    return plate(study, title, _NOTE, [nmi, apart, narrower, baseline], finding, (3.1, by_stage))


def _normed(measured: Measurements) -> Values:
    found = known(CLASSES.of(measured).encoder)
    return {POINTS[points]: at.normalised.range / at.before.range for points, at in found.items()}
