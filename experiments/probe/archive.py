"""Probe the arrays of a user's .npz file. All their headers are checked first, and then one is read at a time."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy

from experiments.probe.layers import Layer, RunningAverage, Window
from transformer.errors import HelixError
from transformer.progress import progress, say

_MAX_ARRAY_BYTES, _MAX_BYTES = 2**33, 2**37  # uncompressed
_MAX_ARRAYS, _MAX_WIDTH, _MAX_TOKENS = 1000, 2**15, 10**8
_BATCH_VALUES = 2**20
_REPEATS = 3  # real text can end in a few equal tokens, such as dots
_HOW = "Save the states with numpy.savez('states.npz', layer1=states1, layer2=states2, lengths=lengths)."


class _Header(NamedTuple):
    member: zipfile.ZipInfo
    shape: tuple[int, ...]
    dtype: np.dtype
    source: str  # what messages call the array


def probe_archive(path: Path, window: Window) -> dict[str, Layer]:
    with _reading(f"{path} is not a whole .npz archive"):
        archive = zipfile.ZipFile(path)
    with archive:
        headers = _headers(archive, path)
        lengths_header = headers.pop("lengths", None)
        if not headers:
            raise HelixError(f"{path} holds no hidden states. {_HOW}")
        for header in headers.values():
            _check_shape(header)
        lengths = None if lengths_header is None else _lengths(archive, lengths_header, headers)
        positions = {
            name: window.choose(np.array([header.shape[1]]) if lengths is None else lengths, header.source)
            for name, header in headers.items()
        }
        layers = {
            name: _average(_read(archive, header), lengths, positions[name], header.source).examine(header.source)
            for name, header in progress(headers.items(), "Probing", unit="array")
        }
    if lengths is None:
        say(f"{path} has no `lengths`, so every position is taken to hold a real token.")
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
        if dtype.kind not in "fiu":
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


def _check_shape(header: _Header) -> None:
    shape, problem = header.shape, f"{header.source} has the shape {header.shape}"
    if len(shape) != 3:
        raise HelixError(
            f"{problem}, not (sentences, positions, width). Save one such array for each layer, and nothing else but "
            "`lengths`. For a single curve, save curve[None]."
        )
    if shape[0] < 1 or shape[2] < 3:
        raise HelixError(f"{problem}. In (sentences, positions, width), it needs a sentence and a width of 3 or more.")
    if shape[2] > _MAX_WIDTH or shape[0] * shape[1] > _MAX_TOKENS:
        raise HelixError(
            f"{problem}, and the limit is a width of {_MAX_WIDTH:,} and {_MAX_TOKENS:,} tokens. Check that its axes "
            "are (sentences, positions, width), or save a part of it."
        )


def _lengths(archive: zipfile.ZipFile, header: _Header, layers: dict[str, _Header]) -> np.ndarray:
    remedy = "Give the number of real tokens in each sentence, such as attention_mask.sum(axis=1)."
    for name, layer in layers.items():
        if header.shape != layer.shape[:1]:
            raise HelixError(
                f"{header.source} has the shape {header.shape}, and {name!r} has {layer.shape[0]:,} sentences. {remedy}"
            )
    lengths = _read(archive, header)
    name, most = min(((name, layer.shape[1]) for name, layer in layers.items()), key=lambda item: item[1])
    wrong = np.flatnonzero(~((lengths >= 0) & (lengths <= most) & (lengths == lengths.round())))
    if len(wrong):
        raise HelixError(
            f"{header.source} is {lengths[wrong[0]]} for sentence {wrong[0]}, and must be a whole number from 0 to "
            f"{most}, the positions of {name!r}. {remedy}"
        )
    return lengths.astype(int)


def _average(states: np.ndarray, lengths: np.ndarray | None, positions: range, source: str) -> RunningAverage:
    average = RunningAverage(positions, states.shape[2])
    step = max(1, _BATCH_VALUES // states[0].size)
    for start in range(0, len(states), step):
        batch = states[start : start + step]
        real = np.full(len(batch), states.shape[1]) if lengths is None else lengths[start : start + step]
        broken = ~np.isfinite(batch).all(axis=2) & (np.arange(states.shape[1]) < real[:, None])
        if broken.any():
            sentence, position = np.argwhere(broken)[0]
            raise HelixError(
                f"{source} holds NaN or infinity in sentence {start + sentence}, at position {position}. If that is "
                "padding, put it last and let `lengths` leave it out. If float16 overflowed, save float32."
            )
        average.add(batch[real >= positions.stop])
    if lengths is None:
        _refuse_padding(states, step, source)
    return average


def _refuse_padding(states: np.ndarray, step: int, source: str) -> None:
    """A sentence looks padded if it ends in zeros, or repeats its last state more often than another sentence does."""
    same = [(batch == batch[:, -1:]).all(axis=2) for batch in np.split(states, range(step, len(states), step))]
    tail = np.logical_and.accumulate(np.concatenate(same)[:, ::-1], axis=1).sum(axis=1)
    zeros = ~states[:, -1].any(axis=1) & (tail < states.shape[1])
    if len(padded := np.flatnonzero(zeros | (tail > tail.min() + _REPEATS))):
        raise HelixError(
            f"{source} looks padded: sentence {padded[0]} ends in zeros or in one repeated state. Padding can pass "
            "for a helix's axis, so add `lengths`, the number of real tokens in each sentence."
        )
