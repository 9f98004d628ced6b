"""Checks the arguments that several actions take."""

from collections.abc import Collection

from hardwon.core.errors import InvalidInput

_MAX_COUNT = 2**31


def one_of(what: str, value: str, choices: Collection[str]) -> str:
    if value.strip().lower() not in choices:
        raise InvalidInput(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")
    return value.strip().lower()


def count(what: str, value: int, least: int = 1) -> int:
    if value < least:
        raise InvalidInput(f"{what} must be at least {least}, not {value}.")
    return min(value, _MAX_COUNT)


def moment(value: str | float | None, now: float, *, end: bool) -> float | None:
    from hardwon.text.timeframe import parse_bound

    return parse_bound(value, now, end=end) if isinstance(value, str) else value
