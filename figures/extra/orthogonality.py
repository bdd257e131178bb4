"""Claim 8: how far the subspaces of position and of meaning overlap."""

from experiments.analysis.errors import TooLittleData, Unmeasured, known
from experiments.measure.parts.separation import SEPARATION, Weighting
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Values, lead_of, listed, of_runs, plate
from figures.style import Plate

_WEIGHTINGS: dict[Weighting, str] = {
    "frequency": "tokens weighted by frequency",
    "without_punctuation": "the same, without markers and punctuation",
    "equal": "each token once",
}
_NOTE = (
    "The overlap is the mean squared cosine between position's three main dimensions and meaning's main ones: 0 if "
    "they are orthogonal, and 1 if one lies within the other. 95% of random subspaces overlap more than the dashes."
)


def orthogonality(study: Study, _: Claims) -> Plate:
    after = _panel(study, lead_of(study).stages.encoder_output, "Overlap after the encoder (claim 8a)")
    before = _panel(study, "encoder.combiner", "Overlap at the input (claim 8b)")
    finding = listed(("After the encoder, the overlap is", after), ("At the input it is", before))
    return plate(study, "Are position and meaning orthogonal?", _NOTE, [after, before], finding)


def _panel(study: Study, stage: str, title: str) -> Panel:
    def read(measured: Measurements) -> Values:
        found = known(SEPARATION.of(measured).angles[stage])
        if not found.weightings:
            raise TooLittleData("The overlap was measured in one way only. Run `helix measure`.")
        rows = {_WEIGHTINGS[name]: (each.trained, each.untrained) for name, each in found.weightings.items()}
        return {**rows, "random subspaces, on average": found.random}

    if isinstance(rows := of_runs(study, read), Unmeasured):
        return Panel(title, rows)
    return Panel(title, rows, ".3f", below=known(SEPARATION.of(lead_of(study)).angles[stage]).random_lowest)
