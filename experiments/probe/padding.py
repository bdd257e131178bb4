"""Where padding lies in (sentences, positions, width) states, and whether it could pass for a helix's axis."""

from collections.abc import Iterator

import numpy as np

from experiments.analysis.helix import HelixResult
from transformer.errors import HelixError

REMEDY = "add `mask`, with 1 for each real token, or `lengths`, the number of real tokens in each sentence"

_BATCH_VALUES = 2**20
_REPEATS = 3  # real text can start or end with a few equal tokens, such as dots
_MARKERS = 2  # with no more padding than this, the jump at a marker would pass for padding's
_FEWEST, _ENOUGH = 5, 1000  # padded sentences to compare
_MAX_DISAGREEMENT = 0.1  # padding gives 1 for evenly spread lengths, and 0.1 for a step that the helix test rejects


def batches(states: np.ndarray) -> Iterator[slice]:
    step = max(1, _BATCH_VALUES // states[0].size)
    return (slice(start, start + step) for start in range(0, len(states), step))


def starts_and_lengths(mask: np.ndarray, source: str) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's first real position and its number of real tokens, from a (sentences, positions) mask."""
    real = mask == 1
    if not (real | (mask == 0)).all():
        raise HelixError(f"{source} must hold 1 for a real token and 0 for padding, and nothing else.")
    runs = real[:, 0] + (real[:, 1:] > real[:, :-1]).sum(axis=1)
    if len(broken := np.flatnonzero(runs > 1)):
        raise HelixError(
            f"{source} has a gap between the real tokens of sentence {broken[0]}, so their positions are unclear. "
            "Give each sentence a row of its own, with padding only before or after it."
        )
    if not real.all(axis=1).any() and len(empty := np.flatnonzero(runs == 0)):
        raise HelixError(
            f"{source} leaves sentence {empty[0]} empty and none whole, as a mask of the padding would, such as "
            "torch's key_padding_mask. Give 1 for a real token and 0 for padding, and leave out empty sentences."
        )
    return real.argmax(axis=1), real.sum(axis=1)


def comes_first(states: np.ndarray, lengths: np.ndarray) -> bool:
    """Whether the padding that `lengths` leaves room for lies at the start. Without a sign of that, it is at the end.

    Padding shows as NaN or as one repeated state. Failing that, sentences share a jump where it meets their tokens.
    """
    rows = np.flatnonzero((lengths > 0) & (lengths < states.shape[1] - _MARKERS))[:_ENOUGH]
    blank_first, blank_last = (
        ((states[rows, outer] == states[rows, inner]) | ~np.isfinite(states[rows, outer])).all()
        for outer, inner in ((0, states.shape[1] - lengths[rows] - 1), (-1, lengths[rows]))
    )
    if blank_first or blank_last or len(rows) < _FEWEST:
        return bool(blank_first and not blank_last)

    def jump(column: np.ndarray) -> tuple[float, float]:  # the mean jump's squared length, and what chance gives
        before, after = (np.nan_to_num(states[rows, at].astype(float)).clip(-1e99, 1e99) for at in (column - 1, column))
        return np.sum((after - before).mean(axis=0) ** 2), (after - before).var(axis=0, ddof=1).sum() / len(rows)

    (first, chance), (last, _) = jump(states.shape[1] - lengths[rows]), jump(lengths[rows])
    return bool(first > 4 * last and first > 6 * chance)


def refuse_if_plainly_padded(states: np.ndarray, source: str) -> None:
    """A sentence is, if either end is zeros, or repeats one state more often than that end of another sentence does."""
    for end, view in (("ends", states[:, ::-1]), ("starts", states)):
        same = np.concatenate([(view[rows] == view[rows, :1]).all(axis=2) for rows in batches(view)])
        run = np.logical_and.accumulate(same, axis=1).sum(axis=1)
        zeros = ~view[:, 0].any(axis=1) & (run < view.shape[1])
        if end == "starts":
            zeros &= run > run.min()  # a start marker may be zeros
        if len(padded := np.flatnonzero(zeros | (run > run.min() + _REPEATS))):
            raise HelixError(
                f"{source} looks padded: sentence {padded[0]} {end} with zeros or with one repeated state. Padding "
                f"can pass for a helix's axis, so {REMEDY}."
            )


def could_be_the_axis(states: np.ndarray, helix: HelixResult) -> bool:
    """Whether the average may advance only because ever more of the sentences have turned to padding.

    On a helix, sentences advance together, and differ by token noise and a constant. With padding, each jumps at its
    own length, so they disagree for long stretches. This is true unless such disagreement can be ruled out.
    """
    if len(states) < 2:
        return False
    fitted = helix.fitted()
    axis = np.linalg.qr(fitted.vectors[[2, 3, 1]].T).Q[:, 2]
    window = states[:, int(fitted.positions[0]) : int(fitted.positions[-1]) + 1]
    heights = np.concatenate([window[rows] @ axis for rows in batches(window)])
    average = heights.mean(axis=0)
    heights -= average
    lasting = heights.var(axis=1, ddof=1) - np.mean(np.diff(heights) ** 2, axis=1) / 2  # token noise cancels
    most = lasting.mean() + 2 * lasting.std(ddof=1) / np.sqrt(len(lasting))
    return bool(most > _MAX_DISAGREEMENT * average.var())
