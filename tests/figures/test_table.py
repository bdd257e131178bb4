"""What holds for every line of the table of figures."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.analysis.errors import Unmeasured, attempt
from experiments.claims import judge
from experiments.claims.table import CLAIMS, OfVariants
from figures.catalogue import _plain
from figures.table import ENTRIES
from tests.figures.planted import drawn, text_of, with_lead, with_part

MEASURED = [entry for entry in ENTRIES if entry.parts]


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for item in value for leaf in leaves(item)]
    return [value] if isinstance(value, int | float) else []


def test_the_papers_figures_are_all_there_and_in_order():
    numbers = [int(entry.stem[3:5]) for entry in ENTRIES if entry.stem.startswith("fig")]
    assert numbers == sorted(numbers) and set(numbers) == set(range(1, 15))
    assert len({entry.stem for entry in ENTRIES}) == len(ENTRIES)


@pytest.mark.parametrize("stem", dict.fromkeys(claim.figure for claim in CLAIMS if not isinstance(claim, OfVariants)))
def test_a_claims_figure_shows_its_numbers_from_the_parts_that_it_asks_for(stem, planted, planted_study):
    [entry] = (entry for entry in ENTRIES if entry.stem == stem)
    needed = replace(planted, parts={name: planted.parts[name] for name in entry.parts})
    plate = drawn(stem, with_lead(planted_study, needed))
    plotted, text = np.array(leaves(_plain(plate.numbers))), text_of(plate)
    checks = [check for claim in judge(planted_study) if claim.figure == stem for check in claim.checks]
    assert checks
    for check in checks:
        assert np.isclose(plotted, check.value, rtol=2e-5, atol=1e-9).any(), check
        assert check.interval is None or check.shown in text, check


@pytest.mark.parametrize("entry", MEASURED, ids=lambda entry: entry.stem)
def test_unmeasured_parts_give_their_reason(entry, planted, planted_study):
    for recipe in entry.recipes:
        planted = with_part(planted, recipe, Unmeasured("Planted."))
    plate = attempt(drawn, entry.stem, with_lead(planted_study, planted))
    assert "Planted." in (plate.problem if isinstance(plate, Unmeasured) else text_of(plate))


def test_only_figures_of_many_runs_ask_for_their_measurements():
    asking = {entry.stem for entry in ENTRIES if entry.every_run}
    assert {"geometry", "answers", "class_scores"} <= asking
    assert not asking & {"fig01_free_body", "fig05a_loss_by_weight", "fig07_first_helix", "ratio"}
