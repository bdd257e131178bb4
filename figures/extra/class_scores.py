"""Claim 12: how well the clusters of Figures 10 and 11 follow the gold word classes."""

from collections.abc import Callable

from experiments.analysis.resampling import Estimate
from experiments.claims.word_classes import MATCHED, NUMEROUS, SPLITS
from experiments.measure.source_classes import Scores, SourceClasses
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.class_rows import NMI_NOTE, POINTS, POINTS_NOTE, source_rows
from figures.panels.intervals import Panel, Rows, listed, plate
from figures.style import Plate

_SHUFFLES = {
    "all": "shuffled tags",
    "frequency": "shuffled among words of like frequency",
    "suffix": "shuffled among words with the same ending",
}
_NOTE = f"{POINTS_NOTE} In the first panel chance gives about a third. {NMI_NOTE}"


def class_scores(study: Study, _: Claims) -> Plate:
    def rows(pick: Callable[[Scores], Estimate]) -> Rows:
        return source_rows(
            study,
            lambda found: {
                f"{stage}, {POINTS[points]}": pick(scores)
                for points, at in found.items()
                for stage, scores in (("after the encoder", at.after), ("before attention", at.before))
            },
        )

    matched, held, parted = (
        Panel(title, rows(pick), ".0%", above=needed)
        for title, pick, needed in (
            ("Nouns, verbs and adjectives in their own cluster (claim 12a)", lambda s: s.matched, MATCHED),
            ("Adjuvants that are in the verbs' cluster (claims 12b, 12c)", lambda s: s.verboid_adjuvants, NUMEROUS),
            (
                "How well its split parts them from the verbs, from chance to perfect (12b, 12c)",
                lambda s: s.split,
                SPLITS,
            ),
        )
    )
    four = "Control: all four classes in their own cluster, if the adjuvants' cluster is split instead"
    controls = [
        Panel(four, rows(lambda scores: scores.four_classes), ".0%"),
        Panel("Control: NMI after the encoder, a point for each word", source_rows(study, _shuffled), ".3f"),
    ]
    finding = listed(
        ("The share of nouns, verbs and adjectives in their own cluster is", matched),
        ("The share of adjuvants in the verbs' cluster is", held),
    )
    title = "How well the source words' clusters follow their classes"
    return plate(study, title, _NOTE, [matched, held, parted, *controls], finding)


def _shuffled(found: SourceClasses) -> dict[str, Estimate]:
    types = found["types"]
    return {"gold tags": types.after.nmi} | {_SHUFFLES[name]: nmi for name, nmi in types.shuffled_nmi.items()}
