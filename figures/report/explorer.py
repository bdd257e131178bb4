"""What the report's explorer shows: every measured run of a study, as plain values."""

import json
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from experiments.claims.table import EXPLORED
from experiments.measure.stages import SIDES
from experiments.study.study import MeasuredRun, Study
from figures import style
from figures.report import curves, words
from figures.report.views import Values


@dataclass(frozen=True)
class Explorer:
    """The page's controls are made from all but `data`, which its scripts read."""

    run_names: list[str]
    kinds: dict[str, dict[str, str]]  # by panel
    languages: dict[str, str]  # by side
    layers: int
    data: Values

    @property
    def json(self) -> str:
        return json.dumps(self.data, separators=(",", ":"), allow_nan=False)


def explorer(study: Study) -> Explorer | None:
    """None if no run is measured."""
    if not study.measured:
        return None
    first = study.measured[0].measurements
    languages = dict(zip(SIDES, first.languages, strict=True))
    scale = [(float(place), to_hex(colormaps[style.SEQUENTIAL](place))) for place in np.linspace(0, 1, 17)]
    data = {
        "languages": languages,
        "vocabularies": dict(zip(SIDES, map(words.whole_words, study.lead.vocabularies()), strict=True)),
        "style": {"ink": style.INK, "grey": style.GREY, "pale": style.PALE, "sequential": scale},
        "runs": [_run(each) for each in study.measured],
    }
    kinds = {"curve": curves.KINDS, "map": words.KINDS}
    return Explorer([each.title for each in study.measured], kinds, languages, first.layers, data)


def _run(each: MeasuredRun) -> Values:
    measured = each.measurements
    return {
        "description": measured.description,
        "explored": measured.weights_digest == EXPLORED,
        "sentences": measured.settings["sentences"],
        "recorded": "epochs" in measured and measured.parts["epochs"].recorded,
        "curve": curves.curve_kinds(measured),
        "epochs": curves.epoch_views(measured),
        "map": words.map_kinds(measured),
        "words": words.word_lists(measured),
    }
