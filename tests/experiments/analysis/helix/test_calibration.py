import pytest

from experiments.analysis.helix.calibration import calibrate, changed_share
from experiments.analysis.helix.families import FAMILIES, HELICES, LOOK_ALIKES


@pytest.mark.filterwarnings("error")
def test_helices_are_found_and_look_alikes_are_not():
    rows = {family: calibrate(family, curves=2, seed=7) for family in FAMILIES}
    assert all(row.helix + row.inconclusive + row.not_a_helix == 2 for row in rows.values())
    assert sum(rows[family].passed for family in HELICES) >= 2 * len(HELICES) - 2
    assert sum(rows[family].passed for family in LOOK_ALIKES) <= 1
    assert rows["helix of 0.4 to 0.9 turns"].helix == 0
    assert sum(row.shortened for row in rows.values()) > len(rows)
    assert changed_share(rows.values()) < 0.1
