"""The one error that users are meant to see."""


class HelixError(Exception):
    """Something that the user can mend. The message names the cause and the remedy."""
