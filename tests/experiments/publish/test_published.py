"""What ships with the project."""

from dataclasses import replace

import pytest

from experiments.claims import judge
from experiments.claims.table import EXPLORED
from experiments.measure.gathering import load_study
from experiments.measure.parts.averages import AVERAGES
from experiments.measurements import Measurements
from experiments.publish import shipping, slimming, tables
from tests import ROOT
from transformer.training.run import find_runs


@pytest.fixture(scope="module")
def study():
    return load_study()


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_the_docs_show_the_published_numbers(study):
    blocks = tables.tables(study, judge(study), find_runs(shipping.PUBLISHED))
    pages = [(ROOT / page).read_text() for page in tables.PAGES]
    assert [tables.filled(page, blocks) for page in pages] == pages
    assert all(block in "".join(pages) for block in blocks.values())


@pytest.mark.parametrize(
    ("kept", "ending"),
    [
        (("-seed0-",), "(pt to en)."),
        (("-seed0-", "-linear-add-seed1-"), "(pt to en), and on its seed 1."),
        (("-linear-add-",), "(pt to en), and on its seeds 1 and 2."),
    ],
)
def test_the_table_of_claims_names_each_seed_that_decides(study, kept, ending):
    measurements = {name: each for name, each in study.measurements.items() if any(part in name for part in kept)}
    blocks = tables.tables(replace(study, measurements=measurements), judge(study), [])
    assert blocks["claims"].splitlines()[0].endswith(ending)


def test_the_published_model_is_the_explored_one_and_all_of_it_fits(study):
    assert study.lead.weights_digest() == EXPLORED
    assert size(shipping.PUBLISHED) < 45e6


def test_slimmed_measurements_are_small_and_give_the_same_claims(study, tmp_path):
    whole = study.lead_measurements
    brief = replace(whole, parts={name: whole.parts[name] for name in slimming.SIZES["brief"]})
    for name, measured, limit in (("all", whole, 1.5e6), ("brief", brief, 0.3e6)):
        slimming.slimmed(measured).write(tmp_path / name)
        assert size(tmp_path / name) + 5000 < limit  # with the record and the history

    slim = Measurements.open(tmp_path / "all")
    assert judge(replace(study, measurements={**study.measurements, whole.name: slim})) == judge(study)
    assert AVERAGES.of(slim)["long"]["encoder.4"].curve.shape == (80, 6)
