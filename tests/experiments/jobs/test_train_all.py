from pathlib import Path

from experiments.jobs import train_all
from experiments.jobs.processes import Processes
from experiments.study.presets import preset_config
from tests.pretend_jobs import IS_KILLED, RAISES, plant
from transformer.training.launch import run_folder


def test_failures_stop_no_other_run(pretend, toy_corpus):
    configs = [preset_config("toy", w=w) for w in (RAISES, 0.1, IS_KILLED, 0.5, 2)]
    plant(configs[3], toy_corpus, "runs")
    (damaged := run_folder(configs[3], toy_corpus, "runs") / "history.csv").write_text("")
    outcomes, signal = train_all(configs, toy_corpus, Path("runs"), Processes(count=1), Path("logs"))
    losses = [outcome.run and outcome.run.history()[-1]["validation_loss"] for outcome in outcomes]
    assert losses == [None, 1.1, None, None, 3] and signal is None
    raised, first, killed, unreadable, last = (outcome.error for outcome in outcomes)
    assert "ZeroDivisionError" in raised and "SIGKILL" in killed and unreadable and not first and not last
    assert damaged.read_text() == ""
    [traceback] = Path("logs").glob("*/*.traceback")
    assert traceback.stem == outcomes[0].name and "ZeroDivisionError" in traceback.read_text()
