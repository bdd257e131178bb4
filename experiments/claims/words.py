"""The rules of the claims about words: 12 to 15, and 18. docs/claims.md gives the reasons for the thresholds."""

from experiments.analysis.errors import TooLittleData
from experiments.claims.position import STEADY
from experiments.claims.verdicts import Check, Finding, Verdict, above, below, exact, values
from experiments.measurements import Measurements

SPLITS = 0.75  # balanced accuracy: halfway from chance to perfect
NARROWS = 1 / 3  # the range after, over that before; the paper has 1/6, so this allows twice as much
CLUSTERS = 3
SEPARATES = 0.5  # of the way from shuffled tags' agreement to perfect agreement


def parts_of_speech(measured: Measurements) -> Finding:
    """12. After the encoder, the clusters beat every control, and the second step parts verbs from adjuvants."""
    found = values(measured, "classes", "encoder")
    shuffles = {"shuffled": "shuffled tags"} | {key: f"tags shuffled within a {key}" for key in ("frequency", "suffix")}
    checks = [
        above("purity, less the majority class", found["purity_gain"], 0, "+.1%"),
        *(above(f"NMI, less that of {name}", found[key]["gain"], 0, "+.3f") for key, name in shuffles.items()),
        above("balanced accuracy of the split into verbs and adjuvants", found["split"], SPLITS, ".0%"),
    ]
    chance = ", ".join(f"{found[key]['nmi']['value']:.3f} for {name}" for key, name in shuffles.items())
    return Finding(
        checks,
        f"Purity is {found['purity']['value']:.1%}, against {found['majority']['value']:.1%} for the majority class. "
        f"A word's class is guessed right from its suffix for {found['suffix']['guessed']:.1%}, and from its frequency "
        f"for {found['frequency']['guessed']:.1%}. "
        f"NMI is {found['nmi']['after']['value']:.3f}, against {chance}.",
    )


def sharpening(measured: Measurements) -> Finding:
    """13. The encoder's clusters are truer and further apart than its input's, normalised or not, and narrower."""
    found = values(measured, "classes", "encoder")
    scores = {"nmi": "NMI", "separation": "separation"}
    checks = [
        above(f"gain in {score} over {stage}", found[key][f"from_{control}"], 0, "+.3f")
        for control, stage in (("before", "the input"), ("normalised", "layer normalisation alone"))
        for key, score in scores.items()
    ]
    checks.append(below("range after the encoder, over that before", found["range"]["from_before"], NARROWS))
    checks.append(below("the same, over that of layer normalisation alone", found["range"]["from_normalised"], 1))
    control = " ".join(
        f"{name}: NMI {found['nmi'][key]['value']:.3f}, separation {found['separation'][key]['value']:.3f}, range "
        f"±{found['range'][key]['value']:.1f}."
        for key, name in (("before", "Input"), ("normalised", "Normalised input"), ("after", "After the encoder"))
    )
    return Finding(checks, control)


def mid_decoder(measured: Measurements) -> Finding:
    """14. The middle layer beats every other stage, and at the end di-grams beat single tokens and random pairs."""
    found = values(measured, "classes", "decoder")
    digrams = found["digrams"]
    checks = [
        above(f"NMI of layer {measured.middle_layer}, less the best other stage's", found["middle_lead"], 0, "+.3f"),
        above("NMI of di-grams, less that of single tokens", digrams["from_alone"], 0, "+.3f"),
        above("NMI of di-grams, less that with a random next token", digrams["from_random_next"], 0, "+.3f"),
    ]
    stages = ", ".join(f"{nmi['value']:.3f}" for nmi in found["stages"].values())
    return Finding(
        checks,
        f"NMI from the input to the last layer: {stages}. Di-grams: {digrams['next']['value']:.3f}, or "
        f"{digrams['random_next']['value']:.3f} with a random next token.",
    )


def double_deltas(measured: Measurements) -> Finding:
    """15. The double delta improves on the word type alone, for the tags of ambiguous words and for relations."""
    checks, controls = [], []
    for key, name in (("relation", "dependency relations"), ("tag", "tags of ambiguous words")):
        found = values(measured, "syntax", key)
        checks.append(above(f"gain in accuracy on {name}", found["gain"], 0, "+.1%"))
        controls.append(
            f"{name.capitalize()} ({found['words']:,} held out): {found['type']['value']:.1%} from the word type, "
            f"{found['trained']['value']:.1%} with the double delta, and {found['untrained']['value']:.1%} with the "
            "untrained model's."
        )
    return Finding(checks, " ".join(controls))


def elbow_and_tsne(measured: Measurements) -> Finding:
    """18. The elbow is at three, unlike a cloud's, and neighbours share their class on the map and in the vectors."""
    elbow, neighbours = (
        values(measured, "classes", "encoder", "elbow"),
        values(measured, "classes", "decoder", "neighbours"),
    )
    if (on_map := values(measured, "tsne", "on_map")) is None:
        raise TooLittleData("Too few words on the t-SNE map have a gold tag.")
    found, share, chance = elbow["sample"], elbow["shares"].get(str(CLUSTERS), 0), on_map["by_chance"]
    verdict: Verdict = "inconclusive"
    if (share if found == CLUSTERS else 1 - share) >= STEADY:
        verdict = "supported" if found == CLUSTERS else "not supported"
    shown = f"{found or 'none'}, with {CLUSTERS} in {share:.0%} of resamples"
    if found == elbow["one_cloud"] == CLUSTERS:
        verdict, shown = "inconclusive", f"{shown}, and in a single cloud too"
    needs = f"{CLUSTERS}, also in {STEADY:.0%} of resamples, and not in a single cloud"
    halfway = chance + SEPARATES * (1 - chance)
    checks = [
        Check("the elbow", found or None, None, shown, needs, verdict),
        above("neighbours of the same class on the one t-SNE map", exact(on_map["same_class"]), halfway, ".0%"),
        above("the same in the whole vectors, less shuffled tags", neighbours, 0, "+.1%"),
    ]
    cloud = elbow["one_cloud"] or "none"
    control = (
        f"The elbow of one Gaussian cloud with the same spread: {cloud}. On the t-SNE map, {on_map['same_class']:.0%} "
        f"of a word's neighbours have its class, against {chance:.0%} for shuffled tags."
    )
    return Finding(checks, control)
