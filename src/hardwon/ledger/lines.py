"""Lines in the form in which they are compared: their tokens, whatever the layout."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from hardwon.core.redact import redact
from hardwon.ledger.content import line_hashes
from hardwon.text.plain import clean

START, END = "\x02", "\x03"  # the edges of a file, which locate a change as well as a neighbouring line does
UNSEEN = "\x1e"  # begins a line of which only the hash is known

_TOKEN = re.compile(r"\w+|[^ \t\r\f\v]")
_QUOTES = str.maketrans({"'": '"', "`": '"', "\ufeff": None})
_SPARE_COMMA = re.compile(r"(?:(?:^| )[,;]){1,8}(?=$| [)\]}])")
_WRAPPING = re.compile(r"^(?:# |/ / (?:/ )?|\* |> |- - )|[(),;\\]")
_NOT_WORD = re.compile(r"\W+")


@lru_cache(maxsize=100_000)
def key(line: str) -> str:
    """Empty for a blank line."""
    if line.startswith(UNSEEN):
        return line
    return _SPARE_COMMA.sub("", " ".join(_TOKEN.findall(line.translate(_QUOTES)))).strip(" ")


@lru_cache(maxsize=100_000)
def loose(key: str) -> str:
    """Without what a formatter adds when it wraps a line. Each token is followed by a space."""
    return "".join(token + " " for token in _WRAPPING.sub("", key).split())


def hash_of(key: str) -> int:
    return int(key[1:], 16) if key.startswith(UNSEEN) else next(iter(line_hashes(key)), 0)


def unseen(hash: int) -> str:
    return f"{UNSEEN}{hash:08x}"


def weight(keys: Iterable[str]) -> int:
    """How many letters and digits. A brace has none, and so says nothing about where it came from."""
    return sum(map(_letters, keys))


@lru_cache(maxsize=100_000)
def _letters(key: str) -> int:
    return len(_NOT_WORD.sub("", key))


def occurrences(part: Sequence[str], whole: Sequence[str]) -> list[int]:
    found, at = [], -1
    try:
        while part:
            at = whole.index(part[0], at + 1)
            if whole[at : at + len(part)] == part:
                found.append(at)
    except ValueError:  # there are no more
        pass
    return found


def numbered(text: str) -> list[tuple[int, str]]:
    """The number and the text of each line of a file, redacted as its patches were."""
    raw, safe = clean(text).split("\n"), redact(clean(text)).split("\n")
    return list(enumerate(safe, 1) if len(raw) == len(safe) else _renumbered(raw, safe))


def _renumbered(raw: list[str], safe: list[str]) -> Iterator[tuple[int, str]]:
    """A key block is masked as one line."""
    for _, start, stop, first, last in SequenceMatcher(None, raw, safe).get_opcodes():
        for offset, line in enumerate(safe[first:last]):
            yield max(min(start + offset + 1, stop), 1), line
