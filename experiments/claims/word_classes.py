"""The rules of the claims about words: 12 to 15, and 18. docs/claims.md has the reasons."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from experiments.analysis.errors import TooLittleData, Unmeasured, known
from experiments.analysis.resampling import Estimate, estimate
from experiments.claims.verdicts import (
    Check,
    Finding,
    Number,
    Reading,
    above,
    agreed,
    below,
    by_resample,
    holds,
    number,
)
from experiments.measure.parts.classes import CLASSES
from experiments.measure.parts.syntax import SYNTAX
from experiments.measure.parts.tsne import TSNE
from experiments.measure.source_classes import Clustering, Scores, SourceClasses
from experiments.measure.target_classes import Digram, TargetClasses
from experiments.measurements import Measurements

# The first three are halfway from chance to perfect.
MATCHED = 2 / 3
SPLITS = 0.5
SEPARATES = 0.5
NUMEROUS = 1 / 3  # of the adjuvants are in the verbs' cluster: more than one cluster of three would get by chance
NARROWS = 1 / 3  # the range after, over that before; the paper has 1/6, so this allows twice as much
CLUSTERS = 3
_POINTS: dict[Digram, str] = {
    "types": "a point for each word",
    "occurrences": "a point for each occurrence",
    "pairs": "a point for each pair of words, scored by the second",
}
_T = TypeVar("_T")


def parts_of_speech(measured: Measurements) -> Finding:
    """12a. Nouns, verbs and adjectives each have one of the three clusters."""

    def readings(found: SourceClasses) -> list[Reading]:
        name = "nouns, verbs and adjectives in their own cluster"
        return [Reading(label, [above(name, scores.matched, MATCHED, ".0%")]) for label, scores in _panels(found)]

    types = known(CLASSES.of(measured).encoder)["types"]
    controls = [
        number("purity of the words' clusters after the encoder", types.after.purity, ".0%"),
        number("share of the largest class", types.after.majority, ".0%"),
        number("NMI", types.after.nmi, ".3f"),
        number("NMI with shuffled tags", types.shuffled_nmi["all"], ".3f"),
        number("shuffled among words of like frequency", types.shuffled_nmi["frequency"], ".3f"),
        number("shuffled among words with the same last two letters", types.shuffled_nmi["suffix"], ".3f"),
    ]
    return _source(measured, readings, controls)


def verboid_split(measured: Measurements) -> Finding:
    """12b. After the encoder, the verbs' cluster holds many adjuvants, and a second k-means parts the two."""
    return _verboids(measured, lambda found: found.after)


def verboid_split_of_embeddings(measured: Measurements) -> Finding:
    """12c. So it is before attention."""
    return _verboids(measured, lambda found: found.before)


def sharpening(measured: Measurements) -> Finding:
    """13a. After the encoder, the clusters follow the classes better than S's do, and lie further apart."""

    def checks(before: Scores, after: Scores) -> list[Check]:
        return [
            above("gain in NMI", after.nmi - before.nmi, 0, "+.3f"),
            above("gain in separation", after.separation - before.separation, 0, "+.3f"),
        ]

    def readings(found: SourceClasses) -> list[Reading]:
        return [Reading(_POINTS[points], checks(at.before, at.after)) for points, at in found.items()]

    types = known(CLASSES.of(measured).encoder)["types"]
    controls = [
        number("NMI of the words before attention", types.before.nmi, ".3f"),
        number("after layer normalisation alone", types.normalised.nmi, ".3f"),
        number("after the encoder", types.after.nmi, ".3f"),
    ]
    return _source(measured, readings, controls)


def narrowing(measured: Measurements) -> Finding:
    """13b. The points' range narrows. The baseline is S through the last layer normalisation, without attention."""

    def reading(points: Digram, before: Scores, after: Scores) -> Reading:
        return Reading(_POINTS[points], [below("range after, over range before", after.range / before.range, NARROWS)])

    found = known(CLASSES.of(measured).encoder)
    readings, types = [reading(points, at.before, at.after) for points, at in found.items()], found["types"]
    baseline = agreed(reading(points, at.before, at.normalised) for points, at in found.items())
    controls = [
        number("range of the words before attention", types.before.range, ".1f"),
        number("after the encoder", types.after.range, ".1f"),
        number("after its last layer normalisation alone", types.normalised.range, ".1f"),
    ]
    return Finding(readings, by_resample(readings), baseline=baseline, controls=controls)


def mid_decoder(measured: Measurements) -> Finding:
    """14a. The clusters follow the classes better in the middle layer than at any other stage of the decoder."""
    middle = measured.stages.mid_decoder

    def check(stages: dict[str, Estimate]) -> Check:
        best_other = np.max([nmi.draws for stage, nmi in stages.items() if stage != middle], axis=0)
        return above("the middle layer's lead in NMI", stages[middle] - estimate(best_other), 0, "+.3f")

    def readings(found: TargetClasses) -> list[Reading]:
        return [Reading(_POINTS[points], [check(stages)]) for points, stages in found.stages.items()]

    types = known(CLASSES.of(measured).decoder).stages["types"]
    return _target(measured, readings, [number(f"NMI of the words at {at}", nmi, ".3f") for at, nmi in types.items()])


def digrams(measured: Measurements) -> Finding:
    """14b. After the last layer, di-grams follow the classes better than single tokens do."""

    def readings(found: TargetClasses) -> list[Reading]:
        alone = {kind: found.stages["occurrences" if kind == "occurrences" else "types"] for kind in found.digrams}
        gains = {kind: nmi - alone[kind][measured.stages.decoder_output] for kind, nmi in found.digrams.items()}
        name = "gain in NMI over single tokens"
        return [Reading(_POINTS[kind], [above(name, gain, 0, "+.3f")]) for kind, gain in gains.items()]

    found = known(CLASSES.of(measured).decoder)
    controls = [
        number("NMI of the words' di-grams", found.digrams["types"], ".3f"),
        number("with a random next token", found.random_next["types"], ".3f"),
    ]
    return _target(measured, readings, controls)


def double_deltas(measured: Measurements) -> Finding:
    """15. The double delta improves on the word type alone, for relations and for the tags of ambiguous words."""
    found = SYNTAX.of(measured)
    probes = {"dependency relations": known(found.relation), "tags of ambiguous words": known(found.tag)}

    def reading(gains: dict[str, Estimate]) -> Reading:
        return Reading("", [above(f"gain in accuracy on {name}", gain, 0, "+.1%") for name, gain in gains.items()])

    readings = [reading({name: probed.gain for name, probed in probes.items()})]
    baseline = reading({name: probed.untrained - probed.type for name, probed in probes.items()}).verdict
    controls = []
    for name, probed in probes.items():
        controls.append(number(f"accuracy on {name} from the word alone", probed.type, ".1%"))
        controls.append(number("with the untrained model's double delta", probed.untrained, ".1%"))
    return Finding(readings, by_resample(readings), baseline=baseline, controls=controls)


def elbow(measured: Measurements) -> Finding:
    """18a. After the encoder, the elbow is at three. The baseline is one Gaussian cloud."""

    def check(found: int, resamples: Sequence[int] = ()) -> Check:
        same = [count == CLUSTERS for count in resamples]
        shown = Number("clusters at the elbow", found or None, style=".0f")
        return Check(shown, holds(found == CLUSTERS), wanted=str(CLUSTERS), resamples=same)

    searches = {
        f"{_POINTS[points]}, up to {largest} clusters tried": elbows
        for points, at in known(CLASSES.of(measured).encoder).items()
        for largest, elbows in at.elbows.items()
    }
    readings = [Reading(label, [check(each.sample, each.resamples.tolist())]) for label, each in searches.items()]
    baseline = agreed(Reading(label, [check(each.one_cloud)]) for label, each in searches.items())
    clouds = [each.one_cloud for each in searches.values()]
    controls = [number("lowest elbow of one Gaussian cloud", min(clouds), ".0f"), number("highest", max(clouds), ".0f")]
    return Finding(readings, by_resample(readings), baseline=baseline, controls=controls, interval_from="none")


def tsne_separates(measured: Measurements) -> Finding:
    """18b. On the t-SNE map, a word's neighbours mostly have its class. The map is made once; its vectors vary."""
    if (on_map := TSNE.of(measured).on_map) is None:
        raise TooLittleData("Too few words on the t-SNE map have a gold tag. Give treebanks as --treebanks.")
    name, halfway = "neighbours of the same class", on_map.by_chance + SEPARATES * (1 - on_map.by_chance)
    vectors = _target(
        measured,
        lambda found: [Reading("among the vectors", [above(name, found.neighbours, halfway, ".0%")])],
        [number("by chance", on_map.by_chance, ".0%")],
    )
    on_the_map = Reading("on the map", [above(name, on_map.same_class, halfway, ".0%")])
    return replace(vectors, readings=[on_the_map, replace(vectors.readings[0], decides=False)], interval_from="none")


def _verboids(measured: Measurements, stage: Callable[[Clustering], Scores]) -> Finding:
    def checks(scores: Scores) -> list[Check]:
        return [
            above("quality of the split, from chance to perfect", scores.split, SPLITS, ".0%"),
            above("adjuvants in the verbs' cluster", scores.verboid_adjuvants, NUMEROUS, ".0%"),
        ]

    def readings(found: SourceClasses) -> list[Reading]:
        return [Reading(_POINTS[points], checks(stage(at))) for points, at in found.items()]

    name = "words in their own class's cluster, if the adjuvants' cluster is the one that is split"
    four_classes = stage(known(CLASSES.of(measured).encoder)["types"]).four_classes
    return _source(measured, readings, [number(name, four_classes, ".0%")])


def _panels(found: SourceClasses) -> Iterator[tuple[str, Scores]]:
    """Both panels of Figure 10, for both kinds of point."""
    for points, at in found.items():
        yield f"after the encoder, {_POINTS[points]}", at.after
        yield f"before attention, {_POINTS[points]}", at.before


def _source(measured: Measurements, read: Callable[[SourceClasses], list[Reading]], controls: list[Number]) -> Finding:
    found = CLASSES.of(measured)
    return _against_untrained(known(found.encoder), found.untrained_encoder, read, controls)


def _target(measured: Measurements, read: Callable[[TargetClasses], list[Reading]], controls: list[Number]) -> Finding:
    found = CLASSES.of(measured)
    return _against_untrained(known(found.decoder), found.untrained_decoder, read, controls)


def _against_untrained(
    trained: _T, untrained: _T | Unmeasured, read: Callable[[_T], list[Reading]], controls: list[Number]
) -> Finding:
    readings = read(trained)
    baseline = "not measured" if isinstance(untrained, Unmeasured) else agreed(read(untrained))
    return Finding(readings, by_resample(readings), baseline=baseline, controls=controls)
