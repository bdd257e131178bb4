import numpy as np

from transformer.data import batches
from transformer.data.sentences import Pairs, Sentences


def test_an_epoch_has_every_pair_once_in_an_order_set_by_seed_and_epoch():
    first = batches.epoch_batches(130, 64, seed=0, epoch=1)
    assert [len(batch) for batch in first] == [64, 64, 2]
    assert sorted(np.concatenate(first)) == list(range(130))
    np.testing.assert_array_equal(first[0], batches.epoch_batches(130, 64, 0, 1)[0])
    for seed, epoch in ((0, 2), (1, 1)):
        assert not np.array_equal(first[0], batches.epoch_batches(130, 64, seed, epoch)[0])


def test_sentences_are_cut_as_the_tutorial_cuts_them():
    both = Sentences.of([range(1, 9), [2, 3]])
    source, target, labels = batches.pad(Pairs(both, both), [0, 1], 4)
    assert source.tolist() == [[1, 2, 3, 4], [2, 3, 0, 0]]
    assert target.tolist() == [[1, 2, 3, 4], [2, 0, 0, 0]]
    assert labels.tolist() == [[2, 3, 4, 5], [3, 0, 0, 0]]
