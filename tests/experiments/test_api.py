import inspect
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import experiments
from experiments import HelixError
from experiments.cli import main
from experiments.publish import shipping
from experiments.study.presets import preset_config
from tests import ROOT
from tests.copied_run import copy_run
from transformer import storage
from transformer.data.batches import pad
from transformer.model import weights

PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def model(toy_run):
    return experiments.load(str(toy_run.folder))


def test_the_examples_in_the_docs_run(toy_run, small_samples, tmp_path, monkeypatch):
    shutil.copytree(
        toy_run.folder, tmp_path / "published" / toy_run.name, ignore=shutil.ignore_patterns("epochs", "checkpoints")
    )
    monkeypatch.setattr(shipping, "PUBLISHED", tmp_path / "published")
    monkeypatch.chdir(tmp_path)
    for combiner, positions in (("add", "sines"), ("linear-add", "sines"), ("add", "learned")):
        config = preset_config("toy", combiner, epochs=2, positions=positions)
        run = copy_run(toy_run, config, without=("epochs", "combiner.json"))
        storage.write_arrays(run.weights_path(), weights.to_arrays(weights.named_weights(run.untrained_model(False))))
        run.save_history(toy_run.history()[:2])

    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE + TUTORIAL, re.S):
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
        elif language == "python":
            exec(code, names)
        else:
            result = CliRunner().invoke(main, shlex.split(code.replace("\\\n", ""))[1:], catch_exceptions=False)
            assert result.exit_code == 0, result.output

    assert names["model"].folder.parent == tmp_path / "published"
    assert names["result"].verdict in ("not a helix", "inconclusive")
    first, second = names["gated"].history()
    assert second["validation_loss"] < first["validation_loss"]
    assert np.load(names["gated"].folder / "weights.npz")["encoder.combiner.gate"].any()
    assert "gated" in next(Path("build").rglob("*5b*.json")).read_text()
    assert len(list(Path("runs").glob("toy-*"))) == 4
    curves = json.loads(Path("build/figures/side_by_side.json").read_text())["numbers"]
    assert set(curves) == {"add, seed 0", "linear-add, seed 0", "gated, seed 0", "add, learned, seed 0"}
    assert curves["gated, seed 0"]["encoder.2"]["points"] != curves["add, seed 0"]["encoder.2"]["points"]


def test_the_other_pages_examples_run(tmp_path, monkeypatch, capsys):
    def example(page):
        return re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]

    monkeypatch.chdir(ROOT)
    exec(example("measurements.md"), {})
    assert 0 < float(capsys.readouterr().out) <= 1
    exec(example("claims.md"), {})
    assert capsys.readouterr().out.strip() in (ROOT / "docs/results.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(example("probe.md"), {})
    found = json.loads(CliRunner().invoke(main, ["probe", "states.npz", "--json", "--no-figures"]).stdout)["planted"]
    assert (found["verdict"], found["period"]) == ("helix", pytest.approx(20, rel=0.05))


def test_the_docs_name_the_whole_surface():
    def listed(heading):
        return set(re.findall(r"^\| `(\w+)", PAGE[PAGE.index(heading) :].split("\n\n")[0], re.M))

    def public(names):
        return {name for name in names if not name.startswith("_")}

    assert listed("| name in") == set(experiments.__all__) == set(dir(experiments))
    assert listed("| member of `Model`") == public(vars(experiments.Model))
    assert listed("| member of `States`") == public(
        [*inspect.get_annotations(experiments.States), *vars(experiments.States)]
    )
    assert [getattr(experiments, name).__name__ for name in experiments.__all__] == experiments.__all__
    assert not hasattr(experiments, "absent")


def test_hidden_states_are_the_models_for_that_pair(model, toy_run, toy_corpus):
    source, target = toy_corpus.texts("test")[0]
    states = model.hidden_states(source.upper(), target)
    expected = toy_run.load_model().hidden_states(*pad(toy_corpus.test, [0], 128)[:2])
    assert list(states) == [f"{side}.{name}" for side in ("encoder", "decoder") for name in ("combiner", 1, 2)]
    for name, array in states.items():
        np.testing.assert_allclose(array, expected[name][0], atol=1e-5)
    assert states.source_tokens == [toy_corpus.source_vocabulary[token] for token in toy_corpus.test.source[0]]
    tokens = [toy_corpus.target_vocabulary[token] for token in toy_corpus.test.target[0]]
    assert (states.target_tokens, states.next_tokens) == (tokens[:-1], tokens[1:])
    assert states.cross_attention.shape == (2, 2, len(tokens) - 1, len(states.source_tokens))
    np.testing.assert_allclose(states.cross_attention.sum(axis=-1), 1, atol=1e-5)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_decoder_is_fed_its_own_translation_by_default(model, toy_corpus):
    source = min((source for source, _ in toy_corpus.texts("test")), key=len)
    own = model.translate(source)
    assert model.translate(iter([source, "", source.replace(" ", "\n")])) == [own, "", own]
    assert " ".join(model.hidden_states(source).next_tokens).replace(" ##", "") == f"{own} [END]"
    assert model.hidden_states("").target_tokens == ["[START]"]


def test_a_long_pair_is_cut_with_warnings(model):
    with pytest.warns(UserWarning) as caught:
        states = model.hidden_states(". " * 200, ". " * 200)
    assert ["202 tokens" in str(caught[0].message), "a translation" in str(caught[1].message)] == [True, True]
    assert {array.shape for array in states.values()} == {(128, 32)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.translate(["a", float("nan")]), "must be a str"),
        (lambda model: model.translate(b"a"), "is a bytes"),
        (lambda model: model.hidden_states([["a"]]), "is a list"),
        (lambda model: model.translate("a" * 100_001), "the limit is 100,000"),
        (lambda model: experiments.load("absent"), "no finished run"),
        (lambda model: experiments.train("tiny"), "no preset"),
        (lambda model: experiments.train("toy", combiner=experiments.PositionalCombiner), "module:Class"),
    ],
)
def test_mistakes_are_explained(model, call, message):
    with pytest.raises(HelixError, match=message):
        call(model)
