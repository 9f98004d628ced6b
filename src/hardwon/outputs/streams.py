"""Redacts a stream of any length in bounded memory, and changes no other byte of it."""

import codecs
import re
from collections.abc import Callable, Iterator

from hardwon.core.redact import PRIVATE_MASK, PRIVATE_TAG, redact
from hardwon.text.plain import clean

CHUNK = 2**18  # characters
_WINDOW = 2**14  # on each side of a cut: more than any key is long
_LONGEST_TAG = 220
_TRIES = 150
_MOST_HELD = 8 * CHUNK
_HALF_OF_A_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")  # which JSON can hold, and no bytes can


def decoded(data: bytes) -> str:
    """Bytes that are not UTF-8 survive the way back through `encoded`."""
    return data.decode("utf-8", "surrogateescape")


def encoded(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return _HALF_OF_A_PAIR.sub("\ufffd", text).encode("utf-8", "surrogateescape")


class Redactor:
    def __init__(self, without_bodies: Callable[[str], str] = str) -> None:
        self._without_bodies = without_bodies
        self.depth = 0  # of open <private> tags. If it is not 0 at the end, the rest of the stream was dropped
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._undecided = ""  # what may be the start of a tag
        self._held = ""

    def feed(self, data: bytes, *, last: bool = False) -> Iterator[str]:
        """Chunks that are safe to write, each ending with a line wherever lines allow."""
        self._held += self._public(self._decoder.decode(data, last), last)
        while len(self._held) > CHUNK + _WINDOW and (cut := self._safe_cut()):
            chunk, self._held = self._held[:cut], self._held[cut:]
            yield redacted(self._without_bodies(chunk))
        if last and self._held:
            chunk, self._held = self._held, ""
            yield redacted(self._without_bodies(chunk))

    def _public(self, text: str, last: bool) -> str:
        """A private span has no bound, so it is followed here and never held."""
        text, pieces, done = self._undecided + text, [], 0
        opening = -1 if last else text.rfind("<", max(0, len(text) - _LONGEST_TAG))
        end = opening if opening >= 0 and ">" not in text[opening:] else len(text)
        self._undecided = text[end:]
        for tag in PRIVATE_TAG.finditer(text, 0, end) if "<" in text else ():
            if not tag[1]:
                pieces += [] if self.depth else [text[done : tag.start()], PRIVATE_MASK]
                self.depth += 1
            elif self.depth:
                self.depth, done = self.depth - 1, tag.end()
        return "".join(pieces) + ("" if self.depth else text[done:end])

    def _safe_cut(self) -> int:
        """A place where redacting the two sides apart is the same as redacting them together. 0 to wait for more."""
        held = self._held
        cut = len(held) - _WINDOW if len(held) > 2 * CHUNK else CHUNK
        for _ in range(_TRIES):
            cut = held.rfind("\n", cut - 1000, cut - 1) + 1 or cut - 997
            before, after = clean(held[max(0, cut - _WINDOW) : cut]), clean(held[cut : cut + _WINDOW])
            if redact(before) + redact(after) == redact(before + after):
                return cut
        return len(held) - _WINDOW if len(held) > _MOST_HELD else 0


def redacted(text: str) -> str:
    """A colour code or a NUL inside a secret would hide it, so a line that holds a secret loses them."""
    if "\x1b" not in text and "\x00" not in text:
        return redact(text)
    plain = clean(text)
    if (safe := redact(plain)) == plain:
        return redact(text)
    lines = [bare if redact(bare := clean(line)) != bare else line for line in text.split("\n")]
    kept = redact("\n".join(lines))
    return kept if clean(kept) == safe else safe
