"""The paper in a paragraph, and our four answers. The README and the report both open with these."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from experiments.claims.claim import Claim, ShownCheck, deciding_seeds
from experiments.claims.verdicts import Verdict

PAPER_ADDRESS = "https://arxiv.org/abs/2306.13817"
PAPER_CITATION = "Lu and Guo, 2023"
PAPER_VERSION = "Our section numbers follow its anonymous ACL version."
PAPER_SAYS = (
    "A Transformer reads each word as one vector, which mixes the word's meaning with its position. The paper trains a "
    "small Portuguese-to-English translator, and says that training pulls the two apart again. Position becomes a "
    "helix, once after the encoder and once inside the decoder, and what is left sorts the words into nouns, verbs and "
    "adjectives. It also says that a learned way to mix the two, Linear & Add, trains better than simply adding them."
)

_SHORT: dict[Verdict, str] = {
    "supported": "Yes",
    "not supported": "No",
    "inconclusive": "Undecided",
    "not measured": "Not measured",
}
_WINNER: dict[Verdict, str] = _SHORT | {"supported": "Linear & Add", "not supported": "Not Linear & Add"}
_HELIX: dict[Verdict, str] = {
    "supported": "a helix of {turns} turns",
    "not supported": "no helix",
    "inconclusive": "too little evidence either way",
}
_HELIX_DETAIL = (
    "The paper averages random sentences, and doesn't say if their padding counts. Without it we find {sample}. "
    "With it we find {padded}. On long sentences, which need no padding, we find {long}."
)
_LOSS_DETAIL = (
    "Compared with plain addition, the validation loss changes by {linear} with Linear & Add, and by {weighted} with "
    "w = 0.3. The training loss changes by {linear_training} and {weighted_training}. Lower is better. The runs are of "
    "{source}."
)
_STAND_IN = "Only a smaller model has been trained in all three ways, and it decides nothing. {detail}"
_CLASS_DETAIL = (
    "On average over nouns, verbs and adjectives, {after} of a class's words fall in its own cluster after the "
    "encoder, and {before} before it. Counting each occurrence of a word gives {each_after} after, and {each_before} "
    "before. Chance gives about a third, and we ask for over {needed:.0%}."
)
_SEEDS = "It rests on {by_seed}. {detail}"
_ROBUSTNESS = {
    "robust": "That holds up when we vary the analysis, on {seeds}.",
    "frail": "That changes when we vary the analysis, on {seeds}.",
    "trivial": "That is so before training too, on {seeds}.",
}


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str  # a word or two
    verdict: Verdict
    detail: str
    claim: str  # the label of the one that it rests on
    by_seed: str = ""  # such as "3 seeds: 2 yes, 1 no"; empty for one seed


def answers(claims: Sequence[Claim]) -> list[Answer]:
    found = {claim.label: claim for claim in claims}
    return [
        _helix("Is there a helix in the encoder?", found["6"]),
        _helix("Is there one in the decoder?", found["7"]),
        _combiner("Which way of combining position and meaning wins?", found["2"], found["1a"]),
        _classes("Do words cluster by class?", found["12a"]),
    ]


def _helix(question: str, claim: Claim) -> Answer:
    def words(seeds: Sequence[ShownCheck]) -> str:
        found = []
        for verdict, phrase in _HELIX.items():
            if alike := [check for check in seeds if check.verdict == verdict]:
                share = "every seed" if len(alike) == len(seeds) else f"{len(alike)} of the {len(seeds)}"
                found.append(phrase.format(turns=_range(alike, ".1f")) + (f" on {share}" if len(seeds) > 1 else ""))
        return ", and ".join(found)

    if not claim.checks:
        return _unmeasured(question, claim)
    sample, padded, long = map(words, _by_check(claim))
    return _of_model(question, claim, _HELIX_DETAIL.format(sample=sample, padded=padded, long=long))


def _classes(question: str, claim: Claim) -> Answer:
    if not claim.checks:
        return _unmeasured(question, claim)
    names = "after", "before", "each_after", "each_before"
    shares = {name: _range(seeds, ".0%") for name, seeds in zip(names, _by_check(claim), strict=True)}
    return _of_model(question, claim, _CLASS_DETAIL.format(needed=claim.checks[0].threshold, **shares))


def _combiner(question: str, claim: Claim, weighted: Claim) -> Answer:
    if not claim.checks:
        return _unmeasured(question, claim)
    source = claim.run if claim.run == weighted.run else f"{claim.run}; and {weighted.run}"
    gaps = {}
    for name, checks in ("linear", claim.checks), ("weighted", weighted.checks):
        against_add = (check.shown for check in checks if check.statistic == checks[0].statistic)
        gaps[name], gaps[f"{name}_training"] = against_add
    detail = _LOSS_DETAIL.format(source=source, **gaps)
    if claim.stand_in:
        detail = _STAND_IN.format(detail=detail)
    elif claim.interval is None:
        detail = f"{detail} This is one seed."
    return Answer(question, _WINNER[claim.verdict], claim.verdict, detail, claim.label)


def _of_model(question: str, claim: Claim, detail: str) -> Answer:
    runs = deciding_seeds(claim.runs)
    seeds, by_seed = "one seed", ""
    if len(runs) > 1:
        seeds, tally = f"{len(runs)} seeds", Counter(_SHORT[run.verdict].lower() for run in runs).most_common()
        by_seed = f"{seeds}: " + ", ".join(f"{count} {answer}" for answer, count in tally)
        detail = _SEEDS.format(by_seed=by_seed, detail=detail)
    if claim.verdict != "inconclusive" and claim.robustness:
        detail = f"{detail} {_ROBUSTNESS[claim.robustness].format(seeds=seeds)}"
    elif not by_seed:
        detail = f"{detail} This is one seed."
    return Answer(question, _SHORT[claim.verdict], claim.verdict, detail, claim.label, by_seed)


def _by_check(claim: Claim) -> Iterator[tuple[ShownCheck, ...]]:
    """Each of its checks, on every seed that decides."""
    return zip(*(run.checks for run in deciding_seeds(claim.runs)), strict=True)


def _range(checks: Sequence[ShownCheck], style: str) -> str:
    values = sorted(check.value for check in checks if check.value is not None)
    return " to ".join(dict.fromkeys(f"{value:{style}}" for value in values[:1] + values[-1:])) or "none"


def _unmeasured(question: str, claim: Claim) -> Answer:
    return Answer(question, _SHORT[claim.verdict], claim.verdict, claim.reason, claim.label)
