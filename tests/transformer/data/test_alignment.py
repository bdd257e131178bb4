import pytest

from tests.transformer.data.corpora import natural
from transformer.data.alignment import Fault, first_fault


@pytest.mark.parametrize("shift", [-12, -2, -1, 1, 3])
@pytest.mark.parametrize(("start", "stop"), [(0, 1000), (300, 400), (900, 1000)])
def test_a_planted_slip_is_found(shift, start, stop):
    sources, targets = zip(*natural(1000), strict=True)
    slipped = [targets[(n - shift) % 1000] if start <= n < stop else targets[n] for n in range(1000)]
    fault = first_fault(sources, slipped)
    assert fault.shift == shift
    assert fault.start == pytest.approx(start, abs=5 + abs(shift))


def test_the_first_of_two_slips_is_named():
    sources, targets = zip(*natural(1000), strict=True)
    fault = first_fault(sources, targets[:100] + targets[101:200] + targets[202:])
    assert (fault.start, fault.shift) == (pytest.approx(100, abs=5), -1)


def test_a_far_slip_shows_as_unrelated_lines():
    sources, targets = zip(*natural(1000), strict=True)
    fault = first_fault(sources, targets[:500] + targets[600:])
    assert (fault.start, fault.shift) == (pytest.approx(500, abs=15), None)


@pytest.mark.parametrize(
    "change",
    [
        lambda pairs: pairs,
        lambda pairs: sorted(pairs, key=lambda pair: len(pair[0])),
        lambda pairs: [pair for pair in pairs if 40 < len(pair[0]) < 50],
        lambda pairs: pairs[:7] * 300,
        lambda pairs: [pair for pair in pairs[:500] for _ in range(4)],
        lambda pairs: [(a, pairs[-n][1] if n % 4 == 0 else b) for n, (a, b) in enumerate(pairs)],
    ],
    ids=["plain", "sorted", "one length", "repeating", "copies", "a quarter are strays"],
)
def test_aligned_corpora_raise_no_alarm(change):
    assert [first_fault(*zip(*change(natural(2000, seed)), strict=True)) for seed in range(5)] == [None] * 5


@pytest.mark.parametrize(
    "names", [["news", "talk", "book"], ["ted.com/talks/why", "ted.com/talks/what_if"], ["line 7"]]
)
def test_sentences_beside_lines_of_nearly_one_length_are_unrelated(names):
    sentences = [source for source, _ in natural(300)]
    assert (
        first_fault((names * 300)[:300], sentences)
        == first_fault(sentences, (names * 300)[:300])
        == Fault(0, 300, None)
    )
