"""The combiners of the stored runs in own_combiner_v1 and runs_v2. Never change what they compute."""

import keras

from transformer.combiners import PositionalCombiner


class GatedCombiner(PositionalCombiner):
    """It holds variables in each of the ways that give them different names."""

    def build(self, semantic_shape):
        width = semantic_shape[-1]
        self.mix_ = keras.layers.Dense(width)
        self.gates = [self.add_weight((width,), "ones") for _ in range(2)]
        self.parts = [keras.layers.Dense(width), keras.layers.Dropout(0.2)]
        self._norm = keras.layers.LayerNormalization()
        self.shift = self.add_weight((width,), "uniform", trainable=False, name="shift")

    def call(self, semantic, positional, training=False):
        meaning = self.gates[0] * self.parts[1](self.parts[0](semantic), training=training)
        return meaning + self._norm(self.gates[1] * self.mix_(positional)) + self.shift


class MeaningCombiner(PositionalCombiner):
    """It ignores position."""

    def build(self, semantic_shape):
        self.scale = self.add_weight(semantic_shape[-1:], "ones", name="scale")

    def call(self, semantic, positional, training=False):
        return self.scale * semantic
