"""Counts, shares and times."""

from datetime import datetime


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def minute(at: str) -> str:
    return datetime.fromisoformat(at).astimezone().isoformat(" ", "minutes")[:16]


def share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.0%})" if whole else "-"
