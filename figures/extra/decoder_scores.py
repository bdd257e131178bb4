"""Claim 14: how well the target words' clusters follow their classes, at each layer and as di-grams."""

from typing import Any

from matplotlib.figure import FigureBase

from experiments.analysis.errors import Unmeasured, known
from experiments.analysis.resampling import Estimate
from experiments.measure.parts.classes import CLASSES
from experiments.measure.target_classes import TargetClasses
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.class_rows import NMI_NOTE, POINTS, POINTS_NOTE, target_rows
from figures.panels.intervals import Panel, lead_of, listed, of_claim, plate
from figures.panels.stages import along_stages, look
from figures.sheets import stage_tick
from figures.style import Plate

_NOTE = f"{POINTS_NOTE} {NMI_NOTE} A di-gram joins a token's vector after the last layer to the next token's."


def decoder_scores(study: Study, claims: Claims) -> Plate:
    measured = lead_of(study)
    found = CLASSES.of(measured)
    models = {"trained": known(found.decoder)}
    if not isinstance(found.untrained_decoder, Unmeasured):
        models["before training"] = found.untrained_decoder

    def by_layer(part: FigureBase) -> dict[str, Any]:
        axes, numbers = part.subplots(), {}
        for model, classes in models.items():
            for index, (points, stages) in enumerate(classes.stages.items()):
                label, scores = f"{POINTS[points]}, {model}", {stage_tick(at): nmi for at, nmi in stages.items()}
                numbers[label] = along_stages(axes, scores, label=label, **look(index, model == "trained"))
        axes.set(title="NMI at each stage of the decoder", xlabel="layer", ylim=(0, None))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return {"NMI by layer": numbers}

    middle = f"layer {measured.middle_layer}"
    lead = of_claim(study, claims.get("14a"), f"NMI of {middle}, minus the best other stage's (claim 14a)", "+.3f")
    gain = of_claim(study, claims.get("14b"), "NMI of di-grams, minus that of single tokens (claim 14b)", "+.3f")
    digrams = Panel("NMI of di-grams", target_rows(study, _digrams), ".3f")
    finding = listed(
        (f"The NMI of {middle} differs from the best other stage's by", lead), ("Di-grams change it by", gain)
    )
    return plate(
        study, "The target words' clusters at each layer", _NOTE, [lead, gain, digrams], finding, (2.7, by_layer)
    )


def _digrams(found: TargetClasses) -> dict[str, Estimate]:
    controls = {f"control: a random next token, {POINTS[points]}": nmi for points, nmi in found.random_next.items()}
    return {POINTS[kind]: nmi for kind, nmi in found.digrams.items()} | controls
