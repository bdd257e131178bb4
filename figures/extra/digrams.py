"""The end of section 4.6: do di-grams bring the clusters back after the decoder?"""

from typing import Any

from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import checked, language, sheet, split
from figures.style import Plate, styled

KINDS = {"alone": "The token alone", "next": "With the next token", "random_next": "With a random token"}


@styled
def digram_clusters(measured: Measurements) -> Plate:
    digrams, class_names = measured["digrams"], measured["words"]["class_names"]
    forms = measured["words"]["decoder"]["forms"][digrams["rows"]]
    title = f"Section 4.6. Di-grams of {language(measured, 'decoder')} tokens after the decoder"
    note = (
        f"A di-gram is the single deltas of a token and of the next one, end to end. A point is one of {len(forms):,} "
        "words: the mean of the di-grams that it starts. Clustering is as in Figure 13. The random token is a control."
    )
    figure = sheet(measured, title, 6.8, note, width=11.5)
    numbers: dict[str, Any] = {"classes": class_names}
    findings = []
    for column, (kind, heading) in zip(split(figure, 1, 3), KINDS.items(), strict=True):
        found = checked(digrams[kind])
        clusters, agreement = panels.named(found, "second", class_names), found["second"]["agreement"]
        above, below = split(column, 2, height_ratios=[2.7, 1])
        panels.scatter(axes := above.subplots(), found["scores"], clusters, forms, examples=0)
        axes.set_title(f"{heading}\n{panels.agreement_text(agreement)}" if agreement else heading)
        panels.composition(below.subplots(), clusters, class_names)
        numbers[kind] = {"agreement": agreement, "clusters": panels.numbers(found["scores"], clusters, forms)}
        if agreement:
            findings.append(f"{heading}: {panels.agreement_text(agreement)}.")
    findings.append(f"The majority class gives {agreement['majority']:.2f}." if agreement else panels.NO_TAGS)
    return Plate(figure, numbers, " ".join(findings))
