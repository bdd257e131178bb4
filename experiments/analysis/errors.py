from transformer.errors import HelixError


class TooLittleData(HelixError):
    """An analysis has too little to work on. Measuring keeps the message, and the figure shows it."""
