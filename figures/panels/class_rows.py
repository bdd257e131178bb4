"""Rows of the part `classes`, for the panels of `intervals`."""

from collections.abc import Callable, Mapping

from experiments.analysis.errors import Unmeasured, known
from experiments.measure.parts.classes import CLASSES
from experiments.measure.source_classes import SourceClasses
from experiments.measure.target_classes import Digram, TargetClasses
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.panels.intervals import Rows, Value, Values, of_runs

POINTS: dict[Digram, str] = {
    "types": "a point for each word",
    "occurrences": "a point for each occurrence",
    "pairs": "a point for each pair of words",
}
POINTS_NOTE = "The paper doesn't say if a point is a word's mean or one occurrence of it, so both are scored."
NMI_NOTE = "NMI compares the clusters with the gold word classes: 0 if they are unrelated, and 1 if they are the same."


def source_rows(study: Study, read: Callable[[SourceClasses], Mapping[str, Value]]) -> Rows:
    def both(measured: Measurements) -> Values:
        found = CLASSES.of(measured)
        before = {} if isinstance(found.untrained_encoder, Unmeasured) else read(found.untrained_encoder)
        return {label: (value, before.get(label)) for label, value in read(known(found.encoder)).items()}

    return of_runs(study, both)


def target_rows(study: Study, read: Callable[[TargetClasses], Mapping[str, Value]]) -> Rows:
    def both(measured: Measurements) -> Values:
        found = CLASSES.of(measured)
        before = {} if isinstance(found.untrained_decoder, Unmeasured) else read(found.untrained_decoder)
        return {label: (value, before.get(label)) for label, value in read(known(found.decoder)).items()}

    return of_runs(study, both)
