"""Figures 10 and 13: clusters of words by their single deltas."""

from experiments.analysis.errors import known
from experiments.measure.parts.words import WORDS
from experiments.measure.stages import SEMANTIC
from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import heading, language, or_reason, sentences, sheet, split, stage_name
from figures.style import Plate

_RECIPE = f"k-means++ uses five components, and two are drawn. {panels.NAMES_NOTE}"
_WIDTH = 11.5  # inches


def before_and_after(measured: Measurements) -> dict[str, str]:
    """Headings by stage. Measurements of the first release begin at the combiner's output, and not at S."""
    before = SEMANTIC if SEMANTIC in WORDS.of(measured).encoder.stages else "encoder.combiner"
    return {before: "Before attention", measured.stages.encoder_output: "After the encoder"}


def source_clusters(measured: Measurements) -> Plate:
    """Figure 10."""
    words, numbers = WORDS.of(measured).encoder, {}
    findings: list[str] = []
    title = f"Figure 10. Three clusters of {language(measured, 'encoder')} words"
    figure = sheet(measured, title, 9.6, f"{panels.method(measured, 'encoder', words)} {_RECIPE}", _WIDTH)
    for part, (stage, where) in zip(split(figure, 2), before_and_after(measured).items(), strict=True):
        with or_reason(part, findings, 90):
            found = known(words.stages[stage])
            clusters, agreement = panels.first_step(found, words.classes), found.first.agreement
            heading(part, f"{where}. {panels.agreement_text(agreement)}" if agreement else where)
            numbers[stage] = {"agreement": agreement, "clusters": panels.row(part, found.scores, clusters, words)}
            names = "; ".join(cluster.name.lower() for cluster in clusters)
            findings.append(f"{where}, {names}." if agreement else panels.NO_TAGS)
    return Plate(figure, numbers, sentences(findings))


def target_clusters(measured: Measurements) -> Plate:
    """Figure 13."""
    stage, words = measured.stages.mid_decoder, WORDS.of(measured).decoder
    found = known(words.stages[stage])
    clusters, agreement = panels.second_step(found, words.classes), found.second.agreement
    title = f"Figure 13. {language(measured, 'decoder')} words after {stage_name(stage)}, clustered in two steps"
    figure = sheet(measured, title, 5.6, f"{panels.method(measured, 'decoder', words)} {_RECIPE}", _WIDTH)
    numbers = {"agreement": agreement, "clusters": panels.row(figure, found.scores, clusters, words)}
    names = "; ".join(cluster.name.lower() for cluster in clusters)
    return Plate(figure, numbers, f"After {stage_name(stage)}, {names}. {panels.agreement_text(agreement)}")
