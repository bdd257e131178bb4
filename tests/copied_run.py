"""A second run that costs no training."""

import shutil
from dataclasses import replace
from pathlib import Path


def copy_run(run, config, without=()):
    """`run`'s files in ./runs, recorded as a run of `config`."""
    copy = replace(run, config=config, folder=Path("runs", config.run_name(run.fingerprint)))
    shutil.copytree(run.folder, copy.folder, ignore=shutil.ignore_patterns(*without))
    copy.save_record()
    return copy
