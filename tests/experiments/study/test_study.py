"""Which runs belong together, and which leads."""

from dataclasses import replace

import pytest

from experiments.study import selection
from experiments.study.study import Study
from tests.planted_run import recorded_run
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import prepare


@pytest.fixture
def runs(tmp_path):
    return [recorded_run(tmp_path, method, seed) for method in (2, "add", 0.3, "linear-add") for seed in (1, 0)]


def on(run, backend, device):
    return replace(run, environments=[{"backend": backend, "device": device}])


def test_the_largest_presets_linear_add_leads_whatever_its_loss(runs, tmp_path):
    assert Study.of(runs).lead == runs[-1]
    worse = recorded_run(tmp_path, "add", 5, "paper", validation_loss=[9])
    assert Study.of([*runs, worse]).lead == worse


def test_other_corpora_and_unfinished_runs_are_left_out(runs):
    others = [replace(runs[0], fingerprint="another"), replace(runs[0], finished=False)]
    assert Study.of(runs + others).runs == runs


def test_runs_pair_only_with_the_same_settings_backend_and_kind_of_device(runs, tmp_path):
    others = [recorded_run(tmp_path, "add", preset="paper"), recorded_run(tmp_path, "add", validation_loss=[2, 1])]
    others += [on(runs[0], "jax", "CPU (x86_64)"), on(runs[0], "tensorflow", "GPU (V100)")]
    others += [on(runs[1], "tensorflow", "GPU (H100)"), on(recorded_run(tmp_path, "linear"), "tensorflow", "CPU (arm)")]
    families = Study.of(runs + others).families
    assert [len(family.runs) for family in families] == [1, 1, 9, 2, 1]
    assert len({family.description for family in families}) == 5
    assert all(family.platform in family.description for family in families)
    assert "CPU" not in Study.of(runs).families[0].description


def test_the_leads_seeds_are_examined_first_and_other_weights_not_at_all(runs):
    examined = [(run.config.model.method, run.config.seed) for run in Study.of(runs).examined]
    assert examined == [(method, seed) for method in ("linear-add", "add", "weighted, w = 0.3") for seed in (0, 1)]


def test_geometry_takes_the_seeds_of_another_device_but_not_other_settings(runs, tmp_path):
    others = [on(recorded_run(tmp_path, method, 3), "jax", "GPU (H100)") for method in ("add", 2, "linear-add")]
    others.append(recorded_run(tmp_path, "linear-add", 4, validation_loss=[2, 1]))
    study = Study.of(runs + others, lead=runs[-1])
    study = replace(study, measurements=dict.fromkeys(run.name for run in (runs[-1], *others)))
    assert [run.config.seed for run in study.examined] == [0, 1, 3, 0, 1, 3, 0, 1]
    titles = ["linear-add, seed 0", "linear-add, seed 3", "add, seed 3", "weighted, w = 2, seed 3"]
    assert [each.title for each in study.measured] == titles


def test_a_runs_corpus_is_read_in_the_runs_direction(toy_run, tmp_path):
    (path := tmp_path / "pairs.tsv").write_text("de\tfi\n" + "".join(f"haus {n}\ttalo {n}\n" for n in range(40)))
    reverse = prepare(CorpusSpec(str(path), ("fi", "de")))
    run = replace(toy_run, fingerprint=reverse.fingerprint, languages=reverse.languages, tokenizer=reverse.tokenizer)
    assert selection.corpus_of(run, CorpusSpec(str(path))).languages == ("fi", "de")


def test_runs_pair_across_positions_only_when_all_are_compared(runs, tmp_path):
    study = Study.of([recorded_run(tmp_path, "add", settings={"positions": "alibi"}), *runs])
    assert [len(family.runs) for family in study.families] == [8, 1]
    [family] = replace(study, compares_all=True).families
    assert family.add.model.method == "add" and family.compared[-1].model.method == "add, alibi"
    assert "alibi" not in family.description
