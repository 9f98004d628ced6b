"""Splits text into search terms, the same way for every database, and for documents and queries alike.

A term is the CRC-32 of a stemmed word. The index so holds no text, and a query has no syntax to get wrong.
"""

import re
import struct
import unicodedata
import zlib
from collections.abc import Callable, Iterable

from hardwon.text.stems import stems_of

STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could d did didn do does doesn don for from had has
    have he her hers him his how i if in into is isn it its just ll m me my of on or our ours please re s shall she
    should so some such t than that the their theirs them then there these they this those to too us ve very was we
    were what when where which who whom whose why will with would you your yours""".split()  # noqa: SIM905
)

# No stemmer joins these to their verbs. Each group is a verb, then its past forms.
_IRREGULAR = {
    form: group.split()[0]
    for group in """begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
    find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known,
    lose lost, make made, mean meant, meet met, pay paid, rebuild rebuilt, rewrite rewrote rewritten, run ran,
    say said, see saw seen, sell sold, send sent, show shown, speak spoke spoken, spend spent, stick stuck,
    take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood,
    write wrote written""".split(",")  # noqa: SIM905
    for form in group.split()[1:]
}

_MAX_WORD = 64
_CACHE_SIZE = 200_000
# Bytes above 127 stay in their word, and are looked at only when the word is new.
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_UNSPACED = "\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_UNICODE_WORD = rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[\u0900-\u0dff])+)"  # slow to compile, and seldom needed
_ACCENTS = re.compile("[\u0300-\u036f]")
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_HASH_LIKE = re.compile(r"[0-9a-f]{7,}|(?:[A-Za-z_]*+\d++){4}")


class WordCache(dict[bytes, bytes]):
    """Remembers each word's packed hashes. `map` over it runs at C speed, which an import depends on."""

    def __init__(self, analyse: Callable[[str], Iterable[str]]) -> None:
        self._analyse = analyse

    def __missing__(self, word: bytes) -> bytes:
        if len(self) > _CACHE_SIZE:
            self.clear()
        packed = pack(self._analyse(word.decode("utf-8", "replace")))
        if len(word) <= 4 * _MAX_WORD:
            self[word] = packed
        return packed


def pack(names: Iterable[str]) -> bytes:
    return b"".join([zlib.crc32(name.encode()).to_bytes(4, "little") for name in names])


def unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)


def terms(text: str) -> bytes:
    """Packed terms in order, with repeats."""
    return b"".join(map(_cache.__getitem__, _words(text)))


def distinct_terms(text: str) -> bytes:
    """For tool output, in which repetition says nothing about importance."""
    return b"".join(map(_cache.__getitem__, dict.fromkeys(_words(text))))


def term_set(text: str) -> frozenset[int]:
    return frozenset(unpack(terms(text)))


def unspaced(text: str) -> list[str]:
    """Its characters of scripts that put no spaces between words."""
    return [] if text.isascii() else re.findall(f"[{_UNSPACED}]", text)


def _words(text: str) -> list[bytes]:
    return text.encode("utf-8", "replace").translate(_SEPARATORS).split()


def _analyse(word: str) -> list[str]:
    if word.isascii():
        return _identifier(word)
    found: list[str] = []
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", word)))
    for run, spaced in re.findall(_UNICODE_WORD, plain):
        if run:  # scripts without spaces are indexed by characters and pairs of them
            found += [*run, *(run[index : index + 2] for index in range(len(run) - 1))]
        else:
            found += _identifier(spaced) if spaced.isascii() else spaced.casefold().replace("_", " ").split()
    return found


def _identifier(word: str) -> list[str]:
    """`auth_token` and `authToken` are found by either part, and by each other."""
    whole = word.replace("_", "").lower()
    if not whole or whole in STOP_WORDS or len(whole) > 2 * _MAX_WORD:
        return []
    if word.isdigit() or (not word.isalpha() and _HASH_LIKE.match(word)):
        return [whole]
    parts = [whole]
    if not (word.isalpha() and word.islower()) and len(pieces := _IDENTIFIER_PART.findall(word)) > 1:
        parts += [lower for piece in pieces if len(piece) > 1 and (lower := piece.lower()) not in STOP_WORDS]
    return stems_of([_IRREGULAR.get(part, part) for part in parts])


_cache = WordCache(_analyse)
