import json
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner

from experiments.cli import main
from experiments.probe.huggingface import long_lines
from experiments.probe.layers import Window

OPEN, WORD, CLOSE = range(3)


def marking_tokenizer(text, max_length=None, **_):
    """A token for each word, between two markers, as BERT's tokenizer gives."""
    if isinstance(text, str):
        return {"special_tokens_mask": [1, 0, 1]}
    return {"input_ids": [[OPEN, *[WORD] * len(line.split()[: max_length - 2]), CLOSE] for line in text]}


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = np.random.default_rng(0).integers(0, 20, (30, 90))
    (tmp_path / "lines.txt").write_text("w1 w2\n\n" + "".join(" ".join(f"w{n}" for n in row) + "\n" for row in words))
    return lambda *flags: CliRunner().invoke(main, ["probe", "--json", "--no-figures", "--text", "lines.txt", *flags])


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


def test_a_helix_planted_in_a_tiny_model_is_found(probe, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{n}" for n in range(20))]
    tokenizer = transformers.BertTokenizer(vocab={token: n for n, token in enumerate(vocabulary)})
    size = {"vocab_size": 25, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    gpt = transformers.GPT2Model(transformers.GPT2Config(n_positions=100, **size))
    t = torch.arange(100.0)
    gpt.wpe.weight.data[:, :3] = torch.stack([torch.cos(t * torch.pi / 10), torch.sin(t * torch.pi / 10), t / 10], 1)
    t5 = transformers.T5Model(
        transformers.T5Config(vocab_size=25, d_model=16, d_ff=16, num_layers=1, decoder_start_token_id=0)
    )
    for folder, model in (("gpt", gpt), ("t5", t5), ("bare", gpt), ("pickled", gpt.config), ("partial", gpt)):
        model.save_pretrained(folder)
        if folder != "bare":
            tokenizer.save_pretrained(folder)
    torch.save(gpt.state_dict(), "pickled/pytorch_model.bin")
    transformers.GPT2Config(**size | {"num_hidden_layers": 2}, n_positions=100).save_pretrained("partial")

    results = json.loads(probe("--model", "gpt").stdout)
    assert list(results) == ["layer.0", "layer.1"]
    first = results["layer.0"]
    assert (first["verdict"], first["period"]) == ("helix", pytest.approx(20, rel=0.01))
    assert (first["sentences"], first["last_position"]) == (30, 79)
    results = json.loads(probe("--model", "t5", "--sentences", "10").stdout)
    assert list(results) == ["encoder.0", "encoder.1", "decoder.0", "decoder.1"]
    assert {(result["verdict"], result["sentences"]) for result in results.values()} == {("inconclusive", 10)}

    for folder, cause in (("bare", "no vocabulary"), ("pickled", "model.safetensors"), ("partial", "would be random")):
        assert cause in probe("--model", folder).stderr
    (tmp_path / "lines.txt").write_text("w1 " * 200)
    assert "takes 100 tokens" in probe("--model", "gpt", "--last", "150").stderr
