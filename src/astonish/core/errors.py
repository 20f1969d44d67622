"""The error that users are meant to see."""


class AstonishError(Exception):
    """Bad input or an unusable environment. The message names the cause and, if there is one, the remedy."""
