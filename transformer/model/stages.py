"""The names of what a hook is shown, such as `encoder.semantic`, `encoder.2` and `decoder.2.cross_attention`."""

COMBINER_INPUTS = ("semantic", "positional")


def is_hidden_state(name: str) -> bool:
    """It is neither attention nor one of the combiner's inputs."""
    return not name.endswith(("attention", *COMBINER_INPUTS))
