"""Jobs whose training is pretended, so that real processes and signals can be tested without TensorFlow.

Run as a script, this is `helix` with such jobs. A run's w says what it does.
"""

import json
import os
import signal
import time

import filelock
import numpy as np

import experiments.jobs.job
from experiments.cli import main
from transformer import runtime, storage
from transformer.training.launch import RunInUse, run_folder
from transformer.training.run import COLUMNS, Run

RAISES, IS_KILLED, ENDLESS = 11, 12, (13, 14)


def plant(config, prepared, runs, loss=None):
    """A finished run whose losses are `loss`, or w + 1."""
    folder, ratios = run_folder(config, prepared, runs), {"encoder_ratio": 1.0, "decoder_ratio": 1.0}
    run = Run(folder, config, prepared.name, prepared.fingerprint, prepared.languages, True, [], ratios)
    row = dict.fromkeys(COLUMNS, loss or config.model.w + 1)
    row["step"] = config.training.total_steps(len(prepared.train))
    run.save_history([row | {"epoch": epoch + 1} for epoch in range(config.training.epochs)])
    run.save_vocabularies(prepared)
    storage.write_arrays(run.weights_path(), {"weight": np.zeros(1)})
    run.save_record()


def _train(config, prepared, runs, on_step):
    folder = run_folder(config, prepared, runs)
    folder.mkdir(parents=True, exist_ok=True)
    if config.model.w == RAISES:
        raise ZeroDivisionError("planted")
    if config.model.w == IS_KILLED:
        signal.raise_signal(signal.SIGKILL)
    try:
        lock = filelock.FileLock(folder / ".lock", blocking=False).acquire()
    except filelock.Timeout:
        raise RunInUse from None
    with lock:
        if config.model.w in ENDLESS and not (folder / "saved").exists():
            _train_until_signal(folder)
        (folder / "environment").write_text(json.dumps({"pid": os.getpid(), **os.environ}))
        steps = config.training.total_steps(len(prepared.train))
        for step in range(steps):
            on_step(step + 1, steps)
        plant(config, prepared, runs)


def _train_until_signal(folder):
    """As the trainer does: note the signal, save, and raise it again."""
    noted = []
    before = {n: signal.signal(n, lambda number, _: noted.append(number)) for n in (signal.SIGINT, signal.SIGTERM)}
    (folder / "started").touch()
    deadline = time.monotonic() + 120
    while not noted and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(0.5)
    (folder / "saved").touch()
    for number, handler in before.items():
        signal.signal(number, handler)
    signal.raise_signal(noted[0])


class PretendJob(experiments.jobs.job.Job):
    def run(self, device, threads):
        runtime.start, experiments.jobs.job.train = lambda: None, _train
        return super().run(device, threads)


if __name__ == "__main__":
    experiments.jobs.Job = PretendJob
    main()
