"""How well section 4.6's clusters follow the gold word classes, on both sides (claims 12 to 14 and 18)."""

from dataclasses import dataclass

from experiments.analysis.errors import Unmeasured, attempt
from experiments.measure.recipe import Recipe
from experiments.measure.source_classes import SourceClasses, source_classes
from experiments.measure.subject import Subject
from experiments.measure.target_classes import TargetClasses, target_classes

_UNTRAINED_RESAMPLES = 10


@dataclass(frozen=True)
class Classes:
    encoder: SourceClasses | Unmeasured
    decoder: TargetClasses | Unmeasured
    untrained_encoder: SourceClasses | Unmeasured
    untrained_decoder: TargetClasses | Unmeasured


def _measure(subject: Subject) -> Classes:
    untrained = subject.untrained.with_resamples(min(subject.settings.resamples, _UNTRAINED_RESAMPLES))
    return Classes(
        attempt(source_classes, subject),
        attempt(target_classes, subject),
        attempt(source_classes, untrained),
        attempt(target_classes, untrained),
    )


CLASSES = Recipe("classes", Classes, _measure, version=2, settings=("resamples", "tsne_words"), needs_tags=True)
