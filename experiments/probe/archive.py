"""Probe the arrays of a user's .npz file. All their headers are checked first, and then one is read at a time."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy

from experiments.probe import padding
from experiments.probe.layers import Layer, RunningAverage, Window, enough_memory
from transformer.errors import HelixError
from transformer.progress import progress, say

_MAX_ARRAY_BYTES, _MAX_BYTES = 2**33, 2**37  # uncompressed
_MAX_ARRAYS, _MAX_WIDTH, _MAX_TOKENS = 1000, 2**15, 10**8
_HOW = "Save the states with numpy.savez('states.npz', layer1=states1, layer2=states2, mask=mask)."


class _Header(NamedTuple):
    member: zipfile.ZipInfo
    shape: tuple[int, ...]
    dtype: np.dtype
    source: str  # what messages call the array


class _Tokens(NamedTuple):
    """Where each sentence's real tokens lie."""

    lengths: np.ndarray
    starts: np.ndarray | None  # None if only the lengths were given


def probe_archive(path: Path, window: Window) -> dict[str, Layer]:
    with _reading(f"{path} is not a whole .npz archive"):
        archive = zipfile.ZipFile(path)
    with archive:
        headers = _headers(archive, path)
        lengths = headers.pop("lengths", None)
        mask = headers.pop("mask") if "mask" in headers and len(headers["mask"].shape) < 3 else None
        if not headers:
            raise HelixError(f"{path} holds no hidden states. {_HOW}")
        for header in headers.values():
            _check_states(header)
        tokens = None if lengths is None else _Tokens(_lengths(archive, lengths, headers), None)
        if mask is not None:
            tokens = _masked(archive, mask, headers, tokens)
        positions = {
            name: window.choose(np.array([header.shape[1]]) if tokens is None else tokens.lengths, header.source)
            for name, header in headers.items()
        }
        layers = {}
        for name, header in progress(headers.items(), "Probing", unit="array"):
            with enough_memory(header.source):
                layers[name] = _probe(_read(archive, header), tokens, positions[name], header.source)
    if tokens is None:
        say(f"{path} has no `mask` or `lengths`, so every position is taken to hold a real token.")
    return layers


@contextmanager
def _reading(problem: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, tokenize.TokenError, EOFError, ValueError, RuntimeError) as error:
        raise HelixError(f"{problem} ({error}). {_HOW}") from None
    except MemoryError as error:
        raise HelixError(f"{error}. Save fewer sentences, or save them as float16.") from None


def _headers(archive: zipfile.ZipFile, path: Path) -> dict[str, _Header]:
    members = archive.infolist()
    if len(members) > _MAX_ARRAYS:
        raise HelixError(f"{path} has {len(members):,} arrays, and the limit is {_MAX_ARRAYS:,}. Split the file.")
    headers, total = {}, 0
    for member in members:
        name = member.filename.removesuffix(".npy")
        source = f"{name!r} in {path}"
        if name in headers:
            raise HelixError(f"{path} has two arrays named {name!r}. Give each its own name.")
        with _reading(f"{source} is not a NumPy array"), archive.open(member) as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, _, dtype = read_header(file)
        if dtype.kind not in "fiub":
            raise HelixError(
                f"{source} has the type {dtype}, and must hold floats or integers. Convert it to float32; pad "
                "sentences of unequal length into one array, and add their `lengths`."
            )
        total += (size := math.prod(shape) * dtype.itemsize)
        if size > _MAX_ARRAY_BYTES or total > _MAX_BYTES:
            raise HelixError(
                f"{source} takes {size / 2**30:,.1f} GiB, and the limit is {_MAX_ARRAY_BYTES >> 30} GiB for an array "
                f"and {_MAX_BYTES >> 30} GiB for all together. Save fewer sentences: a thousand long ones are plenty."
            )
        headers[name] = _Header(member, shape, dtype, source)
    return headers


def _read(archive: zipfile.ZipFile, header: _Header) -> np.ndarray:
    with _reading(f"{header.source} is damaged"), archive.open(header.member) as file:
        return npy.read_array(file, allow_pickle=False)


def _check_states(header: _Header) -> None:
    shape, problem = header.shape, f"{header.source} has the shape {header.shape}"
    if len(shape) != 3:
        raise HelixError(
            f"{problem}, not (sentences, positions, width). Save one such array for each layer, and nothing else but "
            "`mask` or `lengths`. For a single curve, save curve[None]."
        )
    if header.dtype.kind == "b":
        raise HelixError(f"{header.source} holds truth values, not states. A `mask` is (sentences, positions).")
    if shape[0] < 1 or shape[2] < 3:
        raise HelixError(f"{problem}. In (sentences, positions, width), it needs a sentence and a width of 3 or more.")
    if shape[2] > _MAX_WIDTH or shape[0] * shape[1] > _MAX_TOKENS:
        raise HelixError(
            f"{problem}, and the limit is a width of {_MAX_WIDTH:,} and {_MAX_TOKENS:,} tokens. Check that its axes "
            "are (sentences, positions, width), or save a part of it."
        )


def _lengths(archive: zipfile.ZipFile, header: _Header, layers: dict[str, _Header]) -> np.ndarray:
    remedy = "Give the number of real tokens in each sentence, such as attention_mask.sum(axis=1), or give `mask`."
    for name, layer in layers.items():
        if header.shape != layer.shape[:1]:
            raise HelixError(
                f"{header.source} has the shape {header.shape}, and {name!r} has {layer.shape[0]:,} sentences. {remedy}"
            )
    lengths = _read(archive, header) + 0  # as numbers, if they are truth values
    name, most = min(((name, layer.shape[1]) for name, layer in layers.items()), key=lambda item: item[1])
    wrong = np.flatnonzero(~((lengths >= 0) & (lengths <= most) & (lengths == lengths.round())))
    if len(wrong):
        raise HelixError(
            f"{header.source} is {lengths[wrong[0]]} for sentence {wrong[0]}, and must be a whole number from 0 to "
            f"{most}, the positions of {name!r}. {remedy}"
        )
    return lengths.astype(int)


def _masked(archive: zipfile.ZipFile, header: _Header, layers: dict[str, _Header], given: _Tokens | None) -> _Tokens:
    for name, layer in layers.items():
        if header.shape != layer.shape[:2]:
            raise HelixError(
                f"{header.source} has the shape {header.shape}, and {name!r} has {layer.shape[:2]} sentences and "
                "positions. Save the attention mask that the states were made with."
            )
    starts, lengths = padding.starts_and_lengths(_read(archive, header), header.source)
    if given is not None and len(wrong := np.flatnonzero(given.lengths != lengths)):
        raise HelixError(
            f"{header.source} has {lengths[wrong[0]]} real tokens in sentence {wrong[0]}, and `lengths` has "
            f"{given.lengths[wrong[0]]}. Save only the one that is right."
        )
    if starts.all():
        say(
            f"Warning: {header.source} starts every sentence with padding. If yours are padded at the end, it is "
            "inverted, and the results are those of the padding. Give 1 for a real token and 0 for padding."
        )
    return _Tokens(lengths, starts)


def _probe(states: np.ndarray, tokens: _Tokens | None, positions: range, source: str) -> Layer:
    count, columns, _ = states.shape
    lengths, starts = tokens or (np.full(count, columns), np.zeros(count, int))
    if starts is None:
        if first := padding.comes_first(states, lengths):
            say(f"{source} is padded at the start, so positions count from each sentence's first real token.")
        starts = columns - lengths if first else np.zeros(count, int)
    _check_finite(states, starts, lengths, source)
    if tokens is None:
        padding.refuse_if_plainly_padded(states, source)

    average = RunningAverage(positions, states.shape[2])
    average.add(states[row, starts[row] :] for row in np.flatnonzero(lengths >= positions.stop))
    layer = average.examine(source)
    if tokens is None and layer.helix.verdict == "helix" and padding.could_be_the_axis(states, layer.helix):
        reason = f"The average coils, but a growing share of padding could explain its axis. To tell, {padding.REMEDY}."
        return replace(layer, helix=replace(layer.helix, verdict="inconclusive", reason=reason))
    return layer


def _check_finite(states: np.ndarray, starts: np.ndarray, lengths: np.ndarray, source: str) -> None:
    for rows in padding.batches(states):
        position = np.arange(states.shape[1]) - starts[rows, None]
        broken = ~np.isfinite(states[rows]).all(axis=2) & (position >= 0) & (position < lengths[rows, None])
        if broken.any():
            sentence, column = np.argwhere(broken)[0]
            raise HelixError(
                f"{source} holds NaN or infinity in sentence {rows.start + sentence}, at position {column}. If that is "
                "padding, let `mask` leave it out. If float16 overflowed, save float32."
            )
