"""The hidden states that are measured: each side's combiner, and then its layers."""

from dataclasses import dataclass

SIDES = ("encoder", "decoder")
SEMANTIC = "encoder.semantic"  # S, which the paper calls the stage "after semantic embedding"


@dataclass(frozen=True)
class Stages:
    layers: int

    def of(self, side: str) -> list[str]:
        return [f"{side}.{layer}" for layer in ("combiner", *range(1, self.layers + 1))]

    @property
    def middle_layer(self) -> int:
        """The decoder layer that stands for the paper's second of four."""
        return max(1, self.layers // 2)

    @property
    def encoder_output(self) -> str:
        return f"encoder.{self.layers}"

    @property
    def mid_decoder(self) -> str:
        return f"decoder.{self.middle_layer}"

    @property
    def decoder_output(self) -> str:
        return f"decoder.{self.layers}"

    @property
    def claimed(self) -> list[str]:
        """Those whose average sentence the paper describes."""
        return list(dict.fromkeys([self.encoder_output, self.mid_decoder, self.decoder_output]))
