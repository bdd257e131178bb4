"""A longer run goes on from a shorter one's end."""

import shutil
from dataclasses import replace

import pytest

from tests.transformer.training.conftest import CONFIG, assert_same
from transformer.training.launch import run_folder, train
from transformer.training.shorter import shorter_run


def lasting(**length):
    return replace(CONFIG, training=replace(CONFIG.training, **length))


def test_more_epochs_go_on_from_the_end_and_equal_the_longer_run(left_alone, toy_corpus, tmp_path):
    short, steps = train(lasting(epochs=1), toy_corpus, tmp_path), []
    longer = train(CONFIG, toy_corpus, tmp_path, lambda step, _: steps.append(step))
    assert steps[0] == short.history()[-1]["step"] + 1
    assert_same(longer, left_alone)
    assert longer.epochs_kept() == [0, 1, 2] and longer.environments == left_alone.environments
    assert len(short.history()) == 1


@pytest.mark.parametrize("flaw", [None, "seed", "corpus", "backend", "longer", "half an epoch", "no checkpoint"])
def test_only_a_run_that_the_longer_one_passes_through_serves(flaw, left_alone, toy_corpus, tmp_path):
    folder = shutil.copytree(left_alone.folder, tmp_path / left_alone.name)
    config = replace(lasting(epochs=1 if flaw == "longer" else 3), seed=int(flaw == "seed"))
    wanted = replace(left_alone, folder=run_folder(config, toy_corpus, tmp_path), config=config)
    if flaw == "corpus":
        wanted = replace(wanted, fingerprint="another")
    elif flaw == "half an epoch":
        replace(left_alone, folder=folder, config=lasting(max_steps=5)).save_record()
    elif flaw == "no checkpoint":
        shutil.rmtree(folder / "checkpoints")
    environment = left_alone.environments[0] | ({"backend": "other"} if flaw == "backend" else {})
    assert (shorter_run(wanted, toy_corpus, environment) is None) == bool(flaw)
