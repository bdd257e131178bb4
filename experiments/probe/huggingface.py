"""Probe a Hugging Face model on the long lines of a text file. This alone needs torch and transformers."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from experiments.probe.layers import Layer, RunningAverage, Window, enough_memory
from transformer.data.text_files import read_lines
from transformer.errors import HelixError
from transformer.progress import progress, say

_PAPER_TOKENS = 80
_BATCH_TOKENS = 1024
_LINES_AT_ONCE = 1000
_TOO_LARGE = "doesn't fit in the GPU's memory. Use --device cpu."


def probe_model(name: str, text: Path, window: Window, sentences: int, device: str = "auto") -> dict[str, Layer]:
    """`name` is a model on the hub or a folder. At most `sentences` lines are averaged, on "auto", "cpu" or "gpu"."""
    lines = [" ".join(words) for line in read_lines(text) if (words := line.split())]
    if not lines:
        raise HelixError(f"{text} has no text. Put one long sentence or passage on each line.")
    tokenizer = _load("AutoTokenizer", name, truncation_side="right")
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise HelixError(f"{name} has no vocabulary. Save the tokenizer beside the model, with save_pretrained.")
    ids, positions = long_lines(tokenizer, lines, window, sentences, str(text))
    model = _model(name, ids.shape[1], device)
    say(f"Averaging {len(ids):,} of the {len(lines):,} lines, over positions {positions[0]} to {positions[-1]}.")

    averages: dict[str, RunningAverage] = {}
    step = max(1, _BATCH_TOKENS // ids.shape[1])
    for start in progress(range(0, len(ids), step), "Reading", unit="batch"):
        for layer, states in _hidden_states(model, name, ids[start : start + step]):
            with enough_memory(name):
                if layer not in averages:
                    averages[layer] = RunningAverage(positions, states.shape[2])
                averages[layer].add(states)
    with enough_memory(name):
        return {layer: average.examine(f"{layer} of {name}") for layer, average in averages.items()}


def long_lines(tokenizer: Any, lines: list[str], window: Window, most: int, source: str) -> tuple[np.ndarray, range]:
    """The first long lines as (sentences, tokens) ids, and the positions that count.

    All are cut to one length, so none is padded. A closing marker such as [SEP] follows the last position that counts.
    """
    closing = tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"][::-1].index(0)
    wanted = window.first + _PAPER_TOKENS - 1 if window.last is None else window.last + 1

    def encode(part: list[str], tokens: int) -> list[list[int]]:
        return tokenizer(part, truncation=True, max_length=tokens + closing)["input_ids"]

    found: list[int] = []
    full = 0
    for start in progress(range(0, len(lines), _LINES_AT_ONCE), "Looking for long lines"):
        found += (part := [len(ids) - closing for ids in encode(lines[start : start + _LINES_AT_ONCE], wanted)])
        if (full := full + part.count(wanted)) >= most:
            window = Window(window.first, wanted - 1)
            break
    lengths = np.array(found)
    positions = window.choose(lengths, source)
    chosen = np.flatnonzero(lengths >= positions.stop)[:most]
    return np.array(encode([lines[index] for index in chosen], positions.stop)), positions


def _load(kind: str, name: str, **options: Any) -> Any:
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or transformers asks a service on the hub to convert weights
    try:
        import torch  # noqa: F401  (transformers imports without it)
        import transformers
    except ImportError as error:
        raise HelixError(
            f"--model needs torch and transformers ({error}). Install the project with its extra "
            'huggingface. In a checkout: .venv/bin/pip install -e ".[huggingface]"'
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # the hub, the tokenizers and safetensors each have errors of their own
        raise HelixError(
            f"{name} can't be loaded. --model takes a hub name or a folder, with a tokenizer and safetensors weights, "
            f"and never runs a model's own code. The cause: {_gist(error)}"
        ) from None


def _model(name: str, tokens: int, device: str) -> Any:
    import torch

    on_gpu = device != "cpu" and torch.cuda.is_available()
    if device == "gpu" and not on_gpu:
        raise HelixError("--device gpu was asked for, and torch finds no CUDA GPU. Install torch for CUDA, or use cpu.")

    # Eager attention, since a model's config may otherwise name a kernel to download.
    options = {"use_safetensors": True, "attn_implementation": "eager", "dtype": "float32", "output_loading_info": True}
    model, loaded = _load("AutoModel", name, **options)
    if missing := sorted(key for key in loaded["missing_keys"] if "pooler" not in key):  # a pooler follows the layers
        raise HelixError(
            f"{name} lacks {len(missing)} of the weights of a {type(model).__name__}, such as {missing[0]}, so its "
            "states would be random. Use a whole checkpoint, or save its states in an .npz file."
        )
    if 0 < (most := getattr(model.config, "max_position_embeddings", None) or 0) < tokens:
        raise HelixError(
            f"{name} takes {most} tokens, and the lines have {tokens} with markers. Give a smaller --last."
        )
    try:
        return model.to("cuda" if on_gpu else "cpu").eval()
    except torch.OutOfMemoryError:
        raise HelixError(f"{name} {_TOO_LARGE}") from None


def _hidden_states(model: Any, name: str, batch: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    import torch

    ids = torch.as_tensor(batch, device=model.device)
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    stacks = {"layer": "hidden_states"}
    try:
        if model.config.is_encoder_decoder:  # the decoder is fed the same line, after its start token
            start = getattr(model.config, "decoder_start_token_id", None)
            first = torch.full_like(ids[:, :1], model.config.eos_token_id if start is None else start)
            inputs["decoder_input_ids"] = torch.cat([first, ids[:, :-1]], dim=1)
            stacks = {"encoder": "encoder_hidden_states", "decoder": "decoder_hidden_states"}
        with torch.inference_mode():
            output = model(**inputs, output_hidden_states=True, return_dict=True)
        layers = {f"{side}.{n}": states for side, key in stacks.items() for n, states in enumerate(output[key])}
        if any(states.shape[:-1] != ids.shape for states in layers.values()):
            raise ValueError("its layers don't keep one state for each token")
    except torch.OutOfMemoryError:
        raise HelixError(f"{name} {_TOO_LARGE}") from None
    except Exception as error:  # each architecture refuses in its own way
        raise HelixError(
            f"{name} gave no hidden states for lines of {ids.shape[1]} tokens ({_gist(error)}). It must be a text "
            "model. Try a smaller --last, or save its states in an .npz file."
        ) from None
    return ((layer, states.cpu().numpy()) for layer, states in layers.items())


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
