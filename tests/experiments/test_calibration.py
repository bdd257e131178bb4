import pytest
from click.testing import CliRunner

from experiments import calibration
from experiments.analysis.helix.calibration import Row
from experiments.analysis.helix.families import FAMILIES, HELICES


@pytest.mark.parametrize(
    ("found", "mistaken", "changed", "status"), [(90, 5, 5, 0), (89, 5, 5, 1), (90, 6, 5, 1), (90, 5, 6, 1)]
)
def test_the_command_prints_each_family_and_fails_on_a_missed_target(monkeypatch, found, mistaken, changed, status):
    def row(family, curves, _):
        passed = found if family in HELICES else mistaken
        return Row(family, curves, passed, 0, curves - passed, passed, curves, changed)

    monkeypatch.setattr(calibration, "calibrate", row)
    result = CliRunner().invoke(calibration.main, ["--curves", "100"])
    assert (result.exit_code, "MISSED" in result.stdout) == (status, bool(status))
    assert [line.split(" | ")[0] for line in result.stdout.splitlines()[2:-2]] == [f"| {name}" for name in FAMILIES]
