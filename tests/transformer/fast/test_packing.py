import numpy as np
import pytest

from transformer.data import batches
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing


def ted_like(count, seed):
    """Lengths with TED's mean of 23 and its long tail, and similar on both sides."""
    generator = np.random.default_rng(seed)
    source = 3 + generator.lognormal(2.75, 0.7, count)
    sides = source, 3 + (source - 3) * generator.lognormal(0, 0.2, count)
    return Pairs(*(Sentences.of([generator.integers(1, 99, int(n)) for n in side]) for side in sides))


def flat(blocks):
    return np.concatenate([block.ravel() for block in blocks])


@pytest.mark.parametrize("pack", [packing.pack, packing.pack_fixed])
@pytest.mark.parametrize("seed", range(12))
def test_packing_keeps_each_pair_whole(pack, seed):
    count, max_length = (1, 2, 9, 64)[seed % 4], (8, 40, 128)[seed % 3]
    pairs = ted_like(count, seed)
    batch = pack(pairs, range(count), max_length)
    sources, targets, memories = map(flat, (batch.source.segments, batch.target.segments, batch.memory_segments))
    for number, padded in enumerate(zip(*batches.pad(pairs, range(count), max_length), strict=True), 1):
        source, target, labels = (row[row > 0].tolist() for row in padded)
        assert batch.source.ids[sources == number].tolist() == source
        assert batch.source.ids[batch.memory[memories == number]].tolist() == source
        assert batch.target.ids[targets == number].tolist() == target
        assert batch.labels[targets == number].tolist() == labels
        assert batch.source.positions[sources == number].tolist() == list(range(len(source)))
        assert batch.target.positions[targets == number].tolist() == list(range(len(target)))
    assert not batch.labels[targets == 0].any()
    for target_block, memory_block in zip(batch.target.segments, batch.memory_segments, strict=True):
        assert [set(row) - {0} for row in target_block] == [set(row) - {0} for row in memory_block]


def test_rows_are_nearly_full_or_come_in_few_shapes():
    pairs = ted_like(50 * 64, 0)
    epoch = batches.epoch_batches(len(pairs), 64, 0, 1)
    assert np.mean([(packing.pack(pairs, indices, 128).source.ids > 0).mean() for indices in epoch]) > 0.95
    fixed = [packing.pack_fixed(pairs, indices, 128) for indices in epoch]
    assert (
        len({tuple(b.shape for b in (*f.source.segments, *f.target.segments, *f.memory_segments)) for f in fixed}) <= 3
    )
