"""Finds which of some hundreds of cues a text holds, in one pass and with nothing to compile."""

from collections.abc import Iterable
from itertools import filterfalse

_KEPT = b"abcdefghijklmnopqrstuvwxyz_.-~"
_WORDS_ONLY = bytes(code if code in _KEPT else ord("0" if code in b"0123456789" else " ") for code in range(256))
_MOST_KNOWN = 150_000  # words


class Cues:
    """Texts are mostly made of words that have been seen before, so each word is searched only once.

    All digits count as one. A cue with digits, or of several words, is then looked for in the text itself.
    """

    def __init__(self, cues: Iterable[str]) -> None:
        self._stems: dict[str, list[str]] = {}
        for cue in cues:
            self._stems.setdefault(max(cue.encode().translate(_WORDS_ONLY).decode().split(), key=len), []).append(cue)
        self._plain = {stem for stem in self._stems if "0" not in stem}
        self._known: tuple[set[bytes], dict[bytes, list[str]]] = set(), {}  # the words without a cue, and the others

    def find(self, lower: str) -> set[str]:
        """The text is in lower case and ASCII, as the cues are."""
        if sum(map(len, self._known)) > _MOST_KNOWN:
            self._known = set(), {}
        dull, cues_of = self._known
        words = set(filterfalse(dull.__contains__, lower.encode().translate(_WORDS_ONLY).split()))
        if new := words.difference(cues_of):
            cues_of |= (learned := self._learned(new))
            dull.update(new.difference(learned))
        likely = set().union(*filter(None, map(cues_of.get, words)))
        return {cue for cue in likely if cue in self._plain or cue in lower} if likely else likely

    def _learned(self, words: set[bytes]) -> dict[bytes, list[str]]:
        joined, found = f" {b' '.join(words).decode()} ", dict[bytes, list[str]]()
        for stem in filter(joined.__contains__, self._stems):
            end = 0
            while (at := joined.find(stem, end)) >= 0:
                end = joined.index(" ", at)
                word = joined[joined.rindex(" ", 0, at) + 1 : end]
                found.setdefault(word.encode(), []).extend(self._stems[stem])
        return found
