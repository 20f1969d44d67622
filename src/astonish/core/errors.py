"""The error that users are meant to see."""


class AstonishError(Exception):
    """Bad input or an unusable environment. The message names the cause and, if there is one, the remedy."""


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise AstonishError(f"{what} must be one of {', '.join(choices)}, not {value!r}")


def check_top(top: int) -> None:
    if top < 0:
        raise AstonishError(f"top must be 0 or more, not {top}")
