"""The end of section 4.6: do di-grams bring the clusters back after the decoder?"""

from dataclasses import replace

from experiments.analysis.errors import known
from experiments.measure.parts.digrams import DIGRAMS
from experiments.measure.parts.words import WORDS
from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import language, or_reason, sentences, sheet
from figures.style import Plate

_NOTE = (
    "A di-gram is the vectors of a token and of the next one, end to end. A point is one of {count:,} words: the mean "
    "of the di-grams that it starts. Clustering is as in Figure 13, and the random token is a control. The figure "
    "decoder_scores has the intervals, and the other ways to read “di-gram”."
)


def digram_clusters(measured: Measurements) -> Plate:
    digrams, words = DIGRAMS.of(measured), WORDS.of(measured).decoder
    words = replace(words, forms=words.forms[digrams.rows], classes=words.classes[digrams.rows])
    kinds = {
        "alone": ("The token alone", digrams.alone),
        "next": ("With the next token", digrams.next),
        "random_next": ("With a random token", digrams.random_next),
    }
    title = f"Di-grams of {language(measured, 'decoder')} tokens after the decoder"
    figure, numbers = sheet(measured, title, 5.2, _NOTE.format(count=len(words.forms)), width=11.5), {}
    findings: list[str] = []
    for axes, (kind, (where, clustered)) in zip(figure.subplots(1, 3), kinds.items(), strict=True):
        with or_reason(axes, findings):
            found = known(clustered)
            clusters, agreement = panels.second_step(found, words.classes), found.second.agreement
            panels.scatter(axes, found.scores, clusters, [cluster.name for cluster in clusters])
            axes.set_title(f"{where}: NMI {agreement.nmi:.2f}" if agreement else where)
            numbers[kind] = {"agreement": agreement, "clusters": panels.numbers(found.scores, clusters, words)}
            findings.append(f"{where}, NMI is {agreement.nmi:.2f}." if agreement else panels.NO_TAGS)
    return Plate(figure, numbers, sentences(findings))
