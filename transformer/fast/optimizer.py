"""The tutorial's Adam and its warm-up."""

from typing import Any

import keras
from keras import ops

from transformer.combiners import Tensor
from transformer.config import TrainingConfig


class WarmUp(keras.optimizers.schedules.LearningRateSchedule):
    """Rises in a line from 0 to `peak` over `steps` steps, and then falls with the step's square root."""

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: Tensor) -> Tensor:
        share = ops.cast(step, "float32") / self.steps
        return self.peak * ops.minimum(share, ops.rsqrt(share))

    def get_config(self) -> dict[str, Any]:
        return {"peak": self.peak, "steps": self.steps}


class FusedAdam(keras.optimizers.Optimizer):
    """Keras's Adam through TensorFlow's kernel, which makes one pass over the weights where Keras makes twelve."""

    def __init__(self, learning_rate: Any, beta_1: float, beta_2: float, epsilon: float, **kwargs: Any) -> None:
        super().__init__(learning_rate, **kwargs)
        self.beta_1, self.beta_2, self.epsilon = beta_1, beta_2, epsilon

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.momentums, self.velocities = self.add_optimizer_variables(variables, ["momentum", "velocity"])
        self.places = {id(variable.value): place for place, variable in enumerate(variables)}

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        """`variable` is TensorFlow's: the `value` of one that `build` was given."""
        import tensorflow as tf

        place, step = self.places[id(variable)], ops.cast(self.iterations + 1, "float32")
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self.momentums[place].value.handle,
            v=self.velocities[place].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "beta_1": self.beta_1, "beta_2": self.beta_2, "epsilon": self.epsilon}


def make_optimizer(config: TrainingConfig) -> keras.optimizers.Optimizer:
    adam = FusedAdam if keras.backend.backend() == "tensorflow" else keras.optimizers.Adam
    optimizer = adam(WarmUp(config.peak_rate, config.warmup_steps), beta_1=0.9, beta_2=0.98, epsilon=1e-9)
    return keras.optimizers.LossScaleOptimizer(optimizer) if config.precision == "mixed_float16" else optimizer
