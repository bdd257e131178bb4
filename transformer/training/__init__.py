"""Training: `launch` decides whether to, `loop` steps a `state`, and a `recorder` keeps the `run`'s folder."""
