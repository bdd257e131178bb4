"""A batch's sentences end to end in full rows, since most of a padded batch is padding.

Packing changes where a batch's tokens lie, and nothing else: each token keeps its position in its sentence, and a
segment number keeps a row's sentences from seeing each other.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from transformer.data.batches import MIN_WIDTH, cut
from transformer.data.sentences import PAD, Pairs

BLOCKS = 2  # widths of row in a packed batch
_NARROWER = 0.55  # a new block starts with a sentence of at most this share of the last block's width
_ROW_STEP = 4  # `pack_fixed` rounds its rows up to a multiple of this

Rows = list[list[int]]  # the batch's sentences in each row


class Side(NamedTuple):
    """The sources or the targets of a batch: blocks of rows, laid end to end."""

    ids: Any  # (tokens,)
    positions: Any  # (tokens,)
    segments: tuple[Any, ...]  # for each block, (rows, width): the pair's number from 1, and 0 for padding


class Batch(NamedTuple):
    source: Side
    target: Side
    labels: Any  # (target tokens,): the token that comes next
    memory: Any  # (memory tokens,): the source tokens that each target row translates, as indices
    memory_segments: tuple[Any, ...]  # for each target block, (rows, width)


def pack(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> Batch:
    """For CPUs: full rows, and short ones, since attention's cost for a token grows with its row's width."""
    sources, targets, labels = cut(pairs, indices, max_length)
    return _batch(sources, targets, labels, _fit(sources), _fit(targets))


def pack_fixed(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> Batch:
    """For XLA, which compiles each new shape: one block of rows of `max_length`, their number rounded up."""
    sources, targets, labels = cut(pairs, indices, max_length)
    lengths = np.array([[len(source), len(target)] for source, target in zip(sources, targets, strict=True)])
    room = np.full_like(lengths, max_length)
    rows: Rows = [[] for _ in lengths]
    for pair in np.argsort(-lengths.sum(axis=1), kind="stable"):
        row = int(np.argmax((room >= lengths[pair]).all(axis=1)))
        rows[row].append(pair)
        room[row] -= lengths[pair]
    rows = [row for row in rows if row]
    rows += [[]] * (-len(rows) % _ROW_STEP)
    return _batch(sources, targets, labels, [rows], [rows], max_length)


def _fit(sentences: Sequence[np.ndarray]) -> list[Rows]:
    """Best fit, longest sentence first, into blocks of falling width."""
    blocks: list[Rows] = []
    rows: Rows = []
    room: list[int] = []
    width = 0
    for number in sorted(range(len(sentences)), key=lambda number: -len(sentences[number])):
        length = len(sentences[number])
        _, row = min(((free, row) for row, free in enumerate(room) if free >= length), default=(0, len(rows)))
        if row == len(rows):
            if not blocks or (len(blocks) < BLOCKS and length <= _NARROWER * width):
                blocks.append([])
                width = length
            rows.append([])
            room.append(width)
            blocks[-1].append(rows[row])
        rows[row].append(number)
        room[row] -= length
    return blocks + [[[]]] * (BLOCKS - len(blocks))  # an unused block is a short row of padding


def _lay(values: Sequence[np.ndarray], rows: Rows, width: int) -> np.ndarray:
    """Each row's sentences end to end, padded to the fullest row or to `width`."""
    laid = np.full((len(rows), max(width, *(sum(len(values[n]) for n in row) for row in rows))), PAD, np.int32)
    for line, row in zip(laid, rows, strict=True):
        start = 0
        for number in row:
            line[start : start + len(values[number])] = values[number]
            start += len(values[number])
    return laid


def _batch(
    sources: list[np.ndarray],
    targets: list[np.ndarray],
    labels: list[np.ndarray],
    source_blocks: list[Rows],
    target_blocks: list[Rows],
    width: int = MIN_WIDTH,
) -> Batch:
    def flat(values: Sequence[np.ndarray], blocks: list[Rows]) -> np.ndarray:
        return np.concatenate([_lay(values, rows, width).ravel() for rows in blocks])

    def segments(sentences: list[np.ndarray], blocks: list[Rows]) -> tuple[np.ndarray, ...]:
        numbers = [np.full(len(sentence), number) for number, sentence in enumerate(sentences, 1)]
        return tuple(_lay(numbers, rows, width) for rows in blocks)

    def side(sentences: list[np.ndarray], blocks: list[Rows]) -> Side:
        positions = [np.arange(len(sentence)) for sentence in sentences]
        return Side(flat(sentences, blocks), flat(positions, blocks), segments(sentences, blocks))

    source = side(sources, source_blocks)
    owners = np.concatenate([block.ravel() for block in source.segments])
    places = [np.flatnonzero(owners == number) for number in range(1, len(sources) + 1)]
    return Batch(
        source,
        side(targets, target_blocks),
        flat(labels, target_blocks),
        flat(places, target_blocks),
        segments(sources, target_blocks),
    )
