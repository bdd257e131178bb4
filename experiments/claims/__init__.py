"""Judge the paper's claims on a study. See docs/claims.md.

`table` lists the claims, and each has a rule that returns numbers. `judging` adds those up over seeds and controls,
and `wording` makes the sentences.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from experiments import markdown
from experiments.claims.claim import Claim
from experiments.claims.judging import judgement
from experiments.claims.table import CLAIMS
from experiments.claims.wording import worded
from experiments.study.study import Study
from transformer import storage

__all__ = ["Claim", "judge", "short_table", "write_claims"]


def judge(study: Study) -> list[Claim]:
    """Every claim, by number."""
    return [worded(statement, judgement(statement, study)) for statement in CLAIMS]


def write_claims(claims: Sequence[Claim], out: Path) -> Path:
    text = json.dumps([asdict(claim) for claim in claims], indent=1, ensure_ascii=False, allow_nan=False)
    storage.write_text(path := Path(out) / "claims.json", text + "\n")
    return path


def short_table(claims: Sequence[Claim]) -> str:
    """Markdown: each claim's two answers."""
    rows = []
    for claim in claims:
        origin = f"section {claim.section}" if claim.source == "paper" else "our own finding"
        rows.append((claim.label, f"{claim.claim} ({origin})", claim.verdict, claim.standing))
    return markdown.table(("", "Claim", "Verdict", "Robustness"), rows)
