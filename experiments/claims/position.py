"""The rules of the claims about position: 3 to 11, and 17. docs/claims.md gives the reasons for the thresholds."""

import numpy as np

from experiments.analysis.errors import TooLittleData
from experiments.analysis.geometry import arch_score
from experiments.analysis.helix import helix_test
from experiments.analysis.pca import Components, curve_pca
from experiments.claims.verdicts import Check, Finding, Verdict, above, below, exact, values, with_margin
from experiments.measure.stages import SIDES, stages_of
from experiments.measurements import Measurements

ARCH = 0.7  # the least arch score; two thirds of a circle has about this
MAINLY = 0.8  # of the variance, in three components; below it, the decay is slow
MOST_NOISE = 0.2  # of the variance; with more, noise alone could keep three components from holding MAINLY
STEADY = 0.8  # of the resamples must repeat a verdict
NEARLY_SAME_LOSS = 0.05
NEARLY_SAME_ATTENTION = 0.1  # of a head's weight
MOST_MINGLED = 0.01
ADAPTS = 0.5  # halfway from a fixed pace to the pair's own


def position_outweighs(measured: Measurements) -> Finding:
    """3. On both sides, the tokens spread less than the positions."""
    sides = {side: values(measured, "separation", "ratio", side) for side in SIDES}
    checks = [below(f"spread of meaning over that of position, {side}", r["trained"], 1) for side, r in sides.items()]
    start = " and ".join(f"{ratio['untrained']['value']:.2f} in the {side}" for side, ratio in sides.items())
    return Finding(checks, f"Before training: {start}.")


def input_arch(measured: Measurements) -> Finding:
    """4. The combiner's positional vectors lie on an arch, and not mainly in three dimensions."""
    (arch, top_three), (raw_arch, raw_three) = (_input_shape(measured, name) for name in ("encoder", "raw"))
    checks = [
        above("arch score", exact(arch), ARCH),
        below("variance in three components", exact(top_three), MAINLY, ".0%"),
    ]
    return Finding(
        checks, f"Raw P: arch score {raw_arch:.2f}, and {raw_three:.0%}.", "none, since the vectors are exact"
    )


def three_dimensions(measured: Measurements) -> Finding:
    """5. After the encoder, three components hold most of the variance, and more than before training."""
    stage = f"encoder.{measured.layers}"
    trained, control = values(measured, "geometry", "stages", stage), values(measured, "geometry", "top_three")
    noise = values(measured, "averages", "long", stage)["noise_share"]
    checks = [
        above("variance in three components", trained["top_three"], MAINLY, ".1%"),
        above("gain over the untrained model", control["gain"], 0, "+.1%"),
    ]
    if noise > MOST_NOISE:
        checks = [Check("sampling noise", noise, None, f"{noise:.0%}", f"below {MOST_NOISE:.0%}", "inconclusive")]
    untrained = control["untrained"]["value"]
    return Finding(checks, f"Untrained: {untrained:.1%}. Sampling noise, from split halves: {noise:.1%}.")


def first_helix(measured: Measurements) -> Finding:
    """6. The helix test finds one after the encoder."""
    stage = f"encoder.{measured.layers}"
    return Finding([_helix(measured, stage)], _helix_controls(measured, stage))


def second_helix(measured: Measurements) -> Finding:
    """7. The helix test finds one in mid-decoder."""
    stage = f"decoder.{measured.middle_layer}"
    return Finding([_helix(measured, stage)], f"{_helix_controls(measured, stage)} {decoder_helices(measured)}")


def orthogonal(measured: Measurements) -> Finding:
    """8. At both ends of the encoder, the subspaces overlap less than 95% of random ones, and less than at first."""
    checks, controls = [], []
    for place, stage in (("after the encoder", f"encoder.{measured.layers}"), ("at the input", "encoder.combiner")):
        found = values(measured, "separation", "angles", stage)
        checks.append(below(f"overlap of the subspaces {place}", found["overlap"], found["random_lowest"], ".3f"))
        checks.append(below(f"its change in training, {place}", found["change"], 0, "+.3f"))
        controls.append(
            f"{place.capitalize()}, the overlap is {found['overlap']['value']:.3f}, at "
            f"principal angles of {', '.join(f'{a:.0f}°' for a in found['angles'])}; random "
            f"subspaces overlap by {found['random']:.3f}, and untrained ones by {found['untrained']['value']:.3f}."
        )
    return Finding(checks, " ".join(controls))


def shift_invariant(measured: Measurements) -> Finding:
    """9. A shift hardly changes the loss or the attention."""
    found = values(measured, "shifts")
    shifted = found["shifted"]
    checks = [
        below(f"rise in loss after a shift of {found['shift']}", shifted["loss_rise"], NEARLY_SAME_LOSS, "+.1%"),
        below("the encoder's attention that moves", shifted["self_attention"], NEARLY_SAME_ATTENTION, ".1%"),
        below("cross-attention that moves", shifted["cross_attention"], NEARLY_SAME_ATTENTION, ".1%"),
    ]
    controls = [f"Single deltas move by {shifted['states']['value']:.0%} of their length."]
    names = {"after_start": "With [START] left at 0", "scrambled": "Scrambled positions", "untrained": "Untrained"}
    for key, name in names.items():
        v = {statistic: estimate["value"] for statistic, estimate in found[key].items()}
        controls.append(
            f"{name}: loss {v['loss_rise']:+.1%}, attention {v['self_attention']:.1%} and {v['cross_attention']:.1%}, "
            f"deltas {v['states']:.0%}."
        )
    return Finding(checks, " ".join(controls))


def no_mingling(measured: Measurements) -> Finding:
    """10. Hardly any combined vector is taken for another token at another position."""
    found = values(measured, "separation", "mingling")
    trained, untrained = ({key: e["value"] for key, e in found[model].items()} for model in ("trained", "untrained"))
    control = (
        f"The token is recovered for {trained['token']:.1%} and the position for {trained['position']:.1%}. Untrained: "
        f"{untrained['token']:.1%} and {untrained['position']:.1%}, with {untrained['mingled']:.2%} mingled."
    )
    name = "vectors taken for another token at another position"
    return Finding([below(name, found["trained"]["mingled"], MOST_MINGLED, ".2%")], control)


def text_density(measured: Measurements) -> Finding:
    """11. The alignment's slope follows the pair's length ratio, and more than that of a fixed pace does."""
    found = values(measured, "density")
    checks = [
        above("regression of the alignment's slope on the length ratio", found["trained"], ADAPTS),
        above("gain over a fixed pace", found["gain"], 0, "+.2f"),
    ]
    fixed, untrained = found["fixed_pace"]["value"], found["untrained"]["value"]
    return Finding(checks, f"A fixed pace that stops at the source's end: {fixed:.2f}. Untrained: {untrained:.2f}.")


def decoder_arches(measured: Measurements) -> Finding:
    """17. Every stage of the decoder but the middle layer has claim 4's arch."""
    stages = stages_of("decoder", measured.layers)
    found = {stage.removeprefix("decoder."): values(measured, "geometry", "stages", stage) for stage in stages}
    middle = found.pop(str(measured.middle_layer))
    names = {layer: "at the input" if layer == "combiner" else f"after layer {layer}" for layer in found}
    checks = [above(f"arch score {names[layer]}", shape["arch"], ARCH) for layer, shape in found.items()]
    shares = ", ".join(f"{shape['top_three']['value']:.0%} {names[layer]}" for layer, shape in found.items())
    control = (
        f"Raw P: {_input_shape(measured, 'raw')[0]:.2f}. Layer {measured.middle_layer}, the paper's helix: "
        f"{middle['arch']['value']:.2f}. Three components hold {shares}."
    )
    return Finding(sorted(checks, key=lambda check: check.value or 0), control)


def helix_sentence(measured: Measurements, stage: str) -> str:
    """The helix test's verdict on the long sentences' average, with its reason and, if measured, its steadiness."""
    result = helix_test(values(measured, "averages", "long", stage)["curve"][1:])
    text = f"The helix test says “{result.verdict}”. {result.reason}"
    text += " That is no evidence for a helix." * (result.verdict == "inconclusive")
    if result.turns is not None:
        text += (
            f" The best-fitting helix has a period of {result.period:.0f} positions, a radius of {result.radius:.2f}, "
            f"a pitch of {result.pitch:.2f} and a roundness of {result.roundness:.2f}."
        )
    if "geometry" in measured and (shares := measured["geometry"]["stages"][stage].get("verdicts")):
        text += f" Of the resamples, {', '.join(f'{share:.0%} give “{name}”' for name, share in shares.items())}."
    return text


def other_averages(measured: Measurements, stage: str) -> str:
    """The test on the two averages of random sentences, the paper's way, which decide no claim."""
    found = []
    for way, name in (("sample", "real tokens only"), ("padded", "padding included")):
        average = values(measured, "averages")[way][stage]
        verdict = "not measured" if "problem" in average else f"“{helix_test(average['curve'][1:]).verdict}”"
        found.append(f"{name}, {verdict}")
    return f"On the random sentences, without resamples: {'; '.join(found)}."


def decoder_helices(measured: Measurements) -> str:
    """In which decoder layers the test finds a helix."""
    layers = range(1, measured.layers + 1)
    found = {n: helix_test(values(measured, "averages", "long", f"decoder.{n}")["curve"][1:]).verdict for n in layers}
    helices = [str(layer) for layer, verdict in found.items() if verdict == "helix"]
    where = f"decoder layer{'s' * (len(helices) > 1)} {', '.join(helices)}" if helices else "no decoder layer"
    return f"The test finds a helix in {where} ({'; '.join(f'{n}: {verdict}' for n, verdict in found.items())})."


def _helix_controls(measured: Measurements, stage: str) -> str:
    return " ".join(control(measured, stage) for control in (helix_sentence, _windows, other_averages))


def _windows(measured: Measurements, stage: str) -> str:
    """The test on the first half and three quarters of the curve. If it slows down, the period grows with them."""
    curve, found = values(measured, "averages", "long", stage)["curve"][1:], []
    for end in (len(curve) // 2, 3 * len(curve) // 4):
        result = helix_test(curve[:end])
        fit = "" if result.turns is None else f" ({result.turns:.2f} turns, period {result.period:.0f})"
        found.append(f"to position {end}, “{result.verdict}”{fit}")
    return f"In shorter windows: {'; '.join(found)}."


def _helix(measured: Measurements, stage: str) -> Check:
    found = values(measured, "geometry", "stages", stage)
    said, shares, turns = found["verdict"], found["verdicts"], found["turns"]
    verdict: Verdict = "inconclusive"
    if said != "inconclusive" and shares[said] >= STEADY:
        verdict = "supported" if said == "helix" else "not supported"
    shown = f"“{said}”, with “helix” in {shares['helix']:.0%} of resamples"
    needs = f"“helix”, also in {STEADY:.0%} of resamples"
    if turns is None:
        return Check("turns and the helix test", None, None, shown, needs, verdict)
    value, margin = turns["value"], turns["margin"]
    shown = f"{with_margin(value, margin)}; {shown}"
    return Check("turns and the helix test", value, (value - margin, value + margin), shown, needs, verdict)


def _input_shape(measured: Measurements, name: str) -> tuple[float, float]:
    found = positional_components(measured, name)
    return arch_score(found.scores[:, :2]), found.top_three


def positional_components(measured: Measurements, name: str) -> Components:
    """Of the positional vectors at the input: the encoder's, the decoder's, or raw P."""
    vectors = values(measured, "positions")[name]
    if not np.ptp(vectors, axis=0).any():
        raise TooLittleData("With S = 0 this combiner's output is the same at every position, so it traces no curve.")
    return curve_pca(vectors)
