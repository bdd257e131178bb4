"""A batch's sentences end to end in full rows, since most of a padded batch is padding.

Packing changes where a batch's tokens lie, and nothing else: each token keeps its position in its sentence, and a
segment number keeps a row's sentences from seeing each other.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from keras import ops

from transformer.data.batches import MIN_WIDTH
from transformer.data.sentences import PAD, Pairs, Sentences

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


class _Tokens(NamedTuple):
    """One side's sentences, cut to length, in the batch's order."""

    lengths: list[int]
    sentences: np.ndarray  # (tokens,): each token's sentence, from 0
    positions: np.ndarray  # (tokens,)
    origins: np.ndarray  # (tokens,): where each is among the corpus's ids


class _Layout(NamedTuple):
    """Where those tokens lie in blocks of rows."""

    places: np.ndarray  # (tokens,)
    shapes: list[tuple[int, int]]  # each block's

    def flat(self, values: np.ndarray) -> np.ndarray:
        laid = np.full(sum(rows * width for rows, width in self.shapes), PAD, np.int32)
        laid[self.places] = values
        return laid

    def blocks(self, values: np.ndarray) -> tuple[np.ndarray, ...]:
        laid, ends = self.flat(values), itertools.accumulate(rows * width for rows, width in self.shapes)
        bounds = itertools.pairwise([0, *ends])
        return tuple(laid[start:end].reshape(shape) for (start, end), shape in zip(bounds, self.shapes, strict=True))


def pack(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> Batch:
    """For CPUs: full rows, and short ones, since attention's cost for a token grows with its row's width."""
    source, target = _cut(pairs, indices, max_length)
    return _batch(pairs, source, target, _fit(source.lengths), _fit(target.lengths), MIN_WIDTH)


def pack_fixed(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> Batch:
    """For XLA, which compiles each new shape: one block of rows of `max_length`, their number rounded up."""
    source, target = _cut(pairs, indices, max_length)
    rows: Rows = []
    room: list[list[int]] = []  # in each row, for sources and for targets
    for pair in np.argsort(-np.add(source.lengths, target.lengths), kind="stable").tolist():
        sources, targets, row = source.lengths[pair], target.lengths[pair], 0
        while row < len(rows) and (room[row][0] < sources or room[row][1] < targets):
            row += 1
        if row == len(rows):
            rows.append([])
            room.append([max_length, max_length])
        rows[row].append(pair)
        room[row][0] -= sources
        room[row][1] -= targets
    rows += [[]] * (-len(rows) % _ROW_STEP)
    return _batch(pairs, source, target, [rows], [rows], max_length)


def stacked(batch: Batch) -> np.ndarray:
    """(8, rows, width): a batch from `pack_fixed` as one array, which goes to a device in one transfer."""
    source, target, labels, memory, memory_segments = batch
    arrays = *source[:2], *target[:2], labels, memory, *source.segments, *target.segments
    return np.concatenate(arrays, axis=None).reshape(len(arrays), *memory_segments[0].shape)


def unstacked(arrays: Any) -> Batch:
    ids, positions, target_ids, target_positions, labels, memory = (ops.reshape(arrays[n], (-1,)) for n in range(6))
    sources, targets = (arrays[6],), (arrays[7],)
    return Batch(Side(ids, positions, sources), Side(target_ids, target_positions, targets), labels, memory, sources)


def _cut(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> tuple[_Tokens, _Tokens]:
    """The sources and the decoder's inputs, as `batches.cut` gives them."""
    indices = np.asarray(indices)

    def tokens(side: Sentences, unread: int) -> _Tokens:
        starts = side.offsets[indices]
        lengths = np.minimum(side.offsets[indices + 1] - starts - unread, max_length)
        sentences = np.arange(len(lengths)).repeat(lengths)
        positions = np.arange(len(sentences)) - (lengths.cumsum() - lengths)[sentences]
        return _Tokens(lengths.tolist(), sentences, positions, starts[sentences] + positions)

    return tokens(pairs.source, 0), tokens(pairs.target, 1)  # a target's last token is only a label


def _fit(lengths: list[int]) -> list[Rows]:
    """Best fit, longest sentence first, into blocks of falling width."""
    blocks: list[Rows] = []
    rows: Rows = []
    room: list[int] = []
    width = 0
    for number in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        length = lengths[number]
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


def _lay(tokens: _Tokens, blocks: list[Rows], least_width: int) -> _Layout:
    """Each row's sentences end to end, padded to the block's fullest row."""
    starts, shapes, row_start = [0] * len(tokens.lengths), [], 0
    for rows in blocks:
        width = max(least_width, *(sum([tokens.lengths[number] for number in row]) for row in rows))
        shapes.append((len(rows), width))
        for row in rows:
            place, row_start = row_start, row_start + width
            for number in row:
                starts[number] = place
                place += tokens.lengths[number]
    return _Layout(np.array(starts)[tokens.sentences] + tokens.positions, shapes)


def _batch(
    pairs: Pairs, source: _Tokens, target: _Tokens, source_blocks: list[Rows], target_blocks: list[Rows], width: int
) -> Batch:
    def side(ids: np.ndarray, tokens: _Tokens, layout: _Layout) -> Side:
        return Side(
            layout.flat(ids[tokens.origins]), layout.flat(tokens.positions), layout.blocks(tokens.sentences + 1)
        )

    sources, targets = _lay(source, source_blocks, width), _lay(target, target_blocks, width)
    memory = sources if source_blocks == target_blocks else _lay(source, target_blocks, width)
    return Batch(
        side(pairs.source.ids, source, sources),
        side(pairs.target.ids, target, targets),
        targets.flat(pairs.target.ids[target.origins + 1]),
        memory.flat(sources.places),
        memory.blocks(source.sentences + 1),
    )
