"""The probe on tiny models of the real libraries. It needs the extra `huggingface`, so pytest runs it only by name."""

import json

import pytest
import torch
import transformers

from tests.experiments.probe.test_probe_model import run, write_lines


def test_a_helix_planted_in_a_tiny_model_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path)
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
    sides = {f"{side}_{key}": 1 for side in ("encoder", "decoder") for key in ("layers", "attention_heads", "ffn_dim")}
    bart = transformers.BartModel(transformers.BartConfig(vocab_size=25, d_model=16, decoder_start_token_id=3, **sides))
    bart.shared.weight.data[[2, 3]] *= 500  # the markers, which its decoder has at positions 0 and 1
    bart.decoder.embed_positions.weight.data[2:102] = torch.cat([gpt.wpe.weight.data[:, :15], 30 + 0 * t[:, None]], 1)
    models = {"gpt": gpt, "t5": t5, "bart": bart, "bare": gpt, "pickled": gpt.config, "partial": gpt}
    for folder, model in models.items():
        model.save_pretrained(folder)
        if folder != "bare":
            tokenizer.save_pretrained(folder)
    torch.save(gpt.state_dict(), "pickled/pytorch_model.bin")
    transformers.GPT2Config(**size | {"num_hidden_layers": 2}, n_positions=100).save_pretrained("partial")

    results = json.loads(run("--model", "gpt").stdout)
    assert list(results) == ["layer.0", "layer.1"]
    first = results["layer.0"]
    assert (first["verdict"], first["period"]) == ("helix", pytest.approx(20, rel=0.01))
    assert (first["sentences"], first["last_position"]) == (30, 79)
    results = json.loads(run("--model", "t5", "--sentences", "10").stdout)
    assert list(results) == ["encoder.0", "encoder.1", "decoder.0", "decoder.1"]
    assert {(result["verdict"], result["sentences"]) for result in results.values()} == {("inconclusive", 10)}
    first = json.loads(run("--model", "bart", "--device", "cpu").stdout)["decoder.0"]
    assert (first["verdict"], first["period"]) == ("helix", pytest.approx(20, rel=0.01))

    for folder, cause in (("bare", "no vocabulary"), ("pickled", "model.safetensors"), ("partial", "would be random")):
        assert cause in run("--model", folder).stderr
    (tmp_path / "lines.txt").write_text("w1 " * 200)
    assert "takes 100 tokens" in run("--model", "gpt", "--last", "150").stderr
