import json
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner

from experiments.cli import main
from experiments.probe.huggingface import long_lines
from experiments.probe.layers import Window
from tests.experiments.analysis.helix.curves import helix

OPEN, WORD, CLOSE = range(3)


def marking_tokenizer(text, max_length=None, **_):
    """A token for each word, between two markers, as BERT's tokenizer gives."""
    if isinstance(text, str):
        return {"special_tokens_mask": [1, 0, 1]}
    return {"input_ids": [[OPEN, *[WORD] * len(line.split()[: max_length - 2]), CLOSE] for line in text]}


def write_lines(folder):
    words = np.random.default_rng(0).integers(0, 20, (30, 90))
    (folder / "lines.txt").write_text("w1 w2\n\n" + "".join(" ".join(f"w{n}" for n in row) + "\n" for row in words))


def run(*flags):
    return CliRunner().invoke(main, ["probe", "--json", "--no-figures", "--text", "lines.txt", *flags])


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path)
    return run


@pytest.mark.parametrize(
    ("words", "window", "most", "sentences", "last"),
    [
        ([3, 200, 79, 100], Window(), 1000, 3, 79),
        ([78, 200, 79, 100], Window(), 2, 2, 79),
        ([3, 20, 30, 40, 50], Window(), 1000, 2, 40),
        ([99, 100, 200], Window(last=100), 1000, 2, 100),
    ],
)
def test_long_lines_are_cut_alike_with_the_closing_marker_outside(words, window, most, sentences, last):
    ids, positions = long_lines(marking_tokenizer, ["w " * count for count in words], window, most, "x")
    assert positions == range(1, last + 1)
    assert ids.tolist() == [[OPEN, *[WORD] * last, CLOSE]] * sentences


def test_the_missing_extra_is_named(probe, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = probe("--model", "any")
    assert result.exit_code == 1
    assert 'pip install -e ".[huggingface]"' in result.stderr


def test_the_way_a_text_was_saved_does_not_reach_the_tokenizer(probe, tmp_path, monkeypatch):
    (tmp_path / "lines.txt").write_bytes("\ufeffa\u00a0b  c \r\n\r\n\td\u2028e".encode())
    tokenizer = Mock(side_effect=marking_tokenizer, __len__=lambda _: 9, all_special_ids=[OPEN, CLOSE])
    monkeypatch.setattr("experiments.probe.huggingface._load", lambda *_, **__: tokenizer)
    assert "too few positions" in probe("--model", "any").stderr
    assert tokenizer.call_args.args == (["a b c", "d e"],)


def test_an_empty_text_is_refused(probe, tmp_path):
    (tmp_path / "lines.txt").write_text("\n \n")
    assert "has no text" in probe("--model", "any").stderr


@pytest.mark.parametrize("flags", [[], ["states.npz"], ["states.npz", "--model", "any"]])
def test_one_source_is_needed(probe, flags):
    result = probe(*flags)
    assert result.exit_code == 2
    assert "either an .npz file, or --model and --text" in result.stderr


class Tensor(np.ndarray):
    def cpu(self):
        return self

    def numpy(self):
        return np.asarray(self)


class Model:
    """Its one layer holds a helix of period 20, and lies far from it at each marker."""

    def __init__(self, two_stacks=False, takes=100):
        self.config = SimpleNamespace(
            is_encoder_decoder=two_stacks, max_position_embeddings=takes, decoder_start_token_id=CLOSE
        )
        self.inputs = []

    def to(self, device):
        self.device = device
        return self

    def eval(self):
        return self

    def __call__(self, input_ids, decoder_input_ids=None, **_):
        self.inputs.append((input_ids, decoder_input_ids))
        if decoder_input_ids is None:
            return {"hidden_states": self.states(input_ids)}
        return {
            "encoder_hidden_states": self.states(input_ids),
            "decoder_hidden_states": self.states(decoder_input_ids),
        }

    @staticmethod
    def states(ids):
        return [(helix(np.arange(ids.shape[1])) + 50 * (ids != WORD)[..., None]).view(Tensor)]


@pytest.fixture
def install(monkeypatch):
    """Stand NumPy in for torch and transformers. check_huggingface.py uses the real ones."""

    def install(model, gpu=False, missing=()):
        torch = SimpleNamespace(
            as_tensor=lambda values, device: values,
            ones_like=np.ones_like,
            full_like=np.full_like,
            cat=lambda parts, dim: np.concatenate(parts, dim),
            inference_mode=nullcontext,
            cuda=SimpleNamespace(is_available=lambda: gpu),
            OutOfMemoryError=OverflowError,
        )
        transformers = Mock()
        transformers.AutoModel.from_pretrained.return_value = model, {"missing_keys": missing}
        transformers.AutoTokenizer.from_pretrained.return_value = Mock(
            side_effect=marking_tokenizer, __len__=lambda _: 9, all_special_ids=[OPEN, CLOSE]
        )
        monkeypatch.setitem(sys.modules, "torch", torch)
        monkeypatch.setitem(sys.modules, "transformers", transformers)
        return model

    return install


@pytest.mark.parametrize(("two_stacks", "names"), [(False, ["layer.0"]), (True, ["encoder.0", "decoder.0"])])
def test_a_planted_helix_is_found_in_each_stack(probe, install, two_stacks, names):
    model = install(Model(two_stacks))
    results = json.loads(probe("--model", "any", "--sentences", "25").stdout)
    assert list(results) == names
    for result in results.values():
        assert (result["verdict"], result["period"]) == ("helix", pytest.approx(20, rel=1e-3))
        assert (result["sentences"], result["last_position"], result["top_three"]) == (25, 79, pytest.approx(1))
    if two_stacks:  # as in BART, the decoder has markers at positions 0 and 1
        assert model.inputs[0][1][0].tolist() == [CLOSE, OPEN, *[WORD] * 79]


@pytest.mark.parametrize(
    ("device", "gpu", "used"),
    [("auto", True, "cuda"), ("auto", False, "cpu"), ("cpu", True, "cpu"), ("gpu", True, "cuda")],
)
def test_the_device_is_chosen(probe, install, device, gpu, used):
    model = install(Model(), gpu)
    assert probe("--model", "any", "--device", device).exit_code == 0
    assert model.device == used


def test_a_model_that_cant_serve_is_refused(probe, install):
    model = install(Model(takes=80))
    assert "no CUDA GPU" in probe("--model", "any", "--device", "gpu").stderr
    assert "takes 80 tokens" in probe("--model", "any").stderr
    install(model, missing=["pooler.bias", "h.1.bias"])
    assert "lacks 1 of the weights" in probe("--model", "any").stderr
    install(Model(), gpu=True).to = Mock(side_effect=OverflowError)
    assert "--device cpu" in probe("--model", "any").stderr
