"""The hidden states that are measured: each side's combiner, and then its layers."""

SIDES = ("encoder", "decoder")


def stages_of(side: str, layers: int) -> list[str]:
    return [f"{side}.{layer}" for layer in ("combiner", *range(1, layers + 1))]
