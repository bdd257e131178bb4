import pytest
from click.testing import CliRunner

from experiments import calibration
from experiments.analysis.helix.families import FAMILIES, HELICES, LOOK_ALIKES
from experiments.calibration import Row, calibrate


@pytest.mark.filterwarnings("error")
def test_helices_are_found_and_look_alikes_are_not():
    rows = {row.family: row for row in calibrate(curves=6, seed=7)}
    assert all(row.helix + row.inconclusive + row.not_a_helix == 6 for row in rows.values())
    assert sum(rows[family].passed for family in HELICES) >= 0.9 * 6 * len(HELICES)
    assert sum(rows[family].passed for family in LOOK_ALIKES) <= 1
    assert rows["helix of 0.4 to 0.9 turns"].helix == 0


def test_the_command_prints_a_row_for_each_family():
    result = CliRunner().invoke(calibration.main, ["--curves", "1"])
    assert [line.split(" | ")[0] for line in result.stdout.splitlines()[2:]] == [f"| {name}" for name in FAMILIES]


@pytest.mark.parametrize(
    ("family", "passed", "status"), [("circle", 5, 0), ("circle", 6, 1), ("helix, bent", 90, 0), ("helix, bent", 89, 1)]
)
def test_the_command_fails_when_a_family_misses_its_target(monkeypatch, family, passed, status):
    monkeypatch.setattr(calibration, "calibrate", lambda *_: [Row(family, 100, passed, 0, 100 - passed, passed)])
    result = CliRunner().invoke(calibration.main)
    assert (result.exit_code, "MISSED" in result.stdout) == (status, bool(status))
