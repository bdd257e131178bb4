"""Are the two helices one ruler? Slide states along their average sentence, and watch cross-attention follow."""

import warnings
from dataclasses import dataclass

import numpy as np
import sacrebleu

from experiments.analysis.alignment import centres_and_peaks
from experiments.analysis.geometry import random_subspace
from experiments.analysis.resampling import Estimate, estimate
from experiments.lab.hooks import Hooks
from experiments.measure.passes import Pass, adding, run_pass
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject
from transformer.progress import progress

_TRANSLATED = 32  # pairs
_ENOUGH = 16  # pairs


@dataclass(frozen=True)
class Following:
    """Cross-attention in the layers after mid-decoder, for each position slid. A positive move is to later words."""

    centre: Estimate
    peak: Estimate  # the share of queries whose peak moves as far as a ruler's would
    by_layer: np.ndarray  # the centre's move in each of the decoder's layers
    by_slide: dict[str, Estimate]  # the centre's whole move, for each slide
    loss: Estimate  # its rise, on average over the slides


@dataclass(frozen=True)
class Rewritten:
    """The model's translations, against those that it gives unchanged."""

    length: Estimate  # the relative change in the number of words
    chrf: Estimate  # 100 if they are the same


@dataclass(frozen=True)
class Ruler:
    slides: list[int]
    pairs: int
    # By what is slid: "source", "target" or "both". The controls are "source_random", "target_random" and "untrained".
    attention: dict[str, Following]
    # "source" and "source_random", for the first slide and the last.
    translations: dict[str, dict[str, Rewritten]]


def slid(curve: np.ndarray, positions: int) -> np.ndarray:
    """The step from each point of the curve to the one so many positions on, stopping at the ends."""
    return curve[(np.arange(len(curve)) + positions).clip(0, len(curve) - 1)] - curve


def _sliding(subject: Subject, stages: list[str], positions: int, turned: bool = False) -> Hooks:
    hooks = {}
    for stage in stages:
        steps = slid(subject.curves(stage)[0, 1:], positions)
        if turned:  # the same lengths and the same smoothness, in random directions
            rng = np.random.default_rng([subject.settings.seed, abs(positions), positions > 0])
            steps = steps @ random_subspace((steps.shape[1],) * 2, rng)
        hooks[stage] = adding(steps)
    return hooks


def _moves(before: Pass, after: Pass, layers: slice, margin: int, expected: int) -> np.ndarray:
    """(pairs, 3): the queries that have room to move, their centres' total move, and their peaks that move so."""
    rows = []
    for pair in zip(before.pairs, after.pairs, strict=True):
        (centre, peak), (new_centre, new_peak) = (centres_and_peaks(each.cross_attention[layers]) for each in pair)
        inside = (centre >= 1 + margin) & (centre <= len(pair[0].source_tokens) - 2 - margin)
        hit = np.abs(new_peak - peak - expected) <= abs(expected) // 3
        rows.append((inside.sum(), (new_centre - centre)[inside].sum(), hit[inside].sum()))
    return np.array(rows, float)


def _following(subject: Subject, before: Pass, slides: list[int], stages: list[str], turned: bool = False) -> Following:
    draws, count = subject.draws(len(before.pairs)), subject.stages.layers
    later = slice(min(subject.stages.middle_layer, count - 1), None)
    direction = sum(1 if stage.startswith("decoder") else -1 for stage in stages)
    sums, losses = [], []  # sums is (slides, the later layers and then each layer, draws, 3)
    for slide in slides:
        after = before.hooked(_sliding(subject, stages, slide, turned))
        groups = later, *(slice(layer, layer + 1) for layer in range(count))
        sums.append([draws @ _moves(before, after, layers, max(slides), direction * slide) for layers in groups])
        losses.append(after.loss(draws) - before.loss(draws))
    queries, centres, peaks = np.moveaxis(np.array(sums), -1, 0)
    moves, shares = centres / queries.clip(1), peaks / queries.clip(1)
    slopes = np.tensordot(slides, moves, 1) / np.dot(slides, slides)
    return Following(
        estimate(slopes[0]),
        estimate(shares[:, 0].mean(axis=0)),
        slopes[1:, 0],
        {str(slide): estimate(move) for slide, move in zip(slides, moves[:, 0], strict=True)},
        estimate(np.mean(losses, axis=0)),
    )


def _translations(subject: Subject, sources: list[np.ndarray], slides: list[int]) -> dict[str, dict[str, Rewritten]]:
    stage, draws = subject.stages.encoder_output, subject.draws(len(sources))
    before = subject.lab.translate(sources, hooks=_sliding(subject, [stage], 0))

    def words(texts: list[str]) -> np.ndarray:
        return (draws @ [len(text.split()) for text in texts]).clip(1)

    def rewritten(slide: int, turned: bool) -> Rewritten:
        after = subject.lab.translate(sources, hooks=_sliding(subject, [stage], slide, turned))
        scores = [sacrebleu.sentence_chrf(new, [old]).score for new, old in zip(after, before, strict=True)]
        return Rewritten(estimate(words(after) / words(before) - 1), estimate(draws @ scores / len(scores)))

    controls = {"source": False, "source_random": True}
    ends = slides[0], slides[-1]
    return {name: {str(k): rewritten(k, turned) for k in ends} for name, turned in controls.items()}


def _with_room(subject: Subject) -> tuple[int, np.ndarray]:
    """The longest slide that enough validation pairs have room for, and those pairs."""
    validation, window = subject.prepared.validation, min(subject.windows.values())
    chosen = subject.held_out(len(validation), by_length=False)
    sources, targets = validation.source.lengths[chosen], validation.target.lengths[chosen]
    for far in range(max(2, window // 13), 1, -1):  # from 6 of the paper's 80 positions
        roomy = chosen[(sources >= 4 * far) & (np.maximum(sources, targets) <= window - far)]
        if len(roomy) >= _ENOUGH:
            break
    return far, roomy[: max(subject.settings.validation_sentences // 2, _ENOUGH)]


def _measure(subject: Subject) -> Ruler:
    far, chosen = _with_room(subject)
    slides, pairs = [-far, -(far // 2), far // 2, far], subject.ids(subject.prepared.validation, chosen)
    subject.draws(len(pairs[0]))  # refuses too few
    source, target, before = subject.stages.encoder_output, subject.stages.mid_decoder, run_pass(subject.lab, pairs)
    conditions = {
        "source": ([source], False),
        "target": ([target], False),
        "both": ([source, target], False),
        "source_random": ([source], True),
        "target_random": ([target], True),
    }
    attention = {
        name: _following(subject, before, slides, *how) for name, how in progress(conditions.items(), "Sliding")
    }
    untrained = subject.untrained
    attention["untrained"] = _following(untrained, run_pass(untrained.lab, pairs), slides, [source])
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a slid source's translation may not end
        translations = _translations(subject, pairs[0][:_TRANSLATED], slides)
    return Ruler(slides, len(pairs[0]), attention, translations)


RULER = Recipe("ruler", Ruler, _measure, version=1, settings=("resamples", "validation_sentences"))
