"""What a value looks like: chance, a password that a person chose, code, or a stand-in for the real thing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

MASK = "[redacted]"

Span = tuple[int, int]


class _Patterns(dict[Any, "re.Pattern[Any]"]):
    """Each is compiled when it is first used."""

    def __missing__(self, source: Any) -> "re.Pattern[Any]":
        return self.setdefault(source, re.compile(source))


PATTERNS = _Patterns()
compiled = PATTERNS.__getitem__

_JUDGED = 80  # characters of a value
_RANDOM = 0.34  # oddities for each character. Identifiers have about 0.05, and random text about 0.9
# The letters that follow each letter in 99% of the words in Python's standard library.
_FOLLOWERS = """abcdefgiklmnprstuvwxyz baeijlorsuy cacehiklmorstuy dabdeilorsuy eabcdefghiklmnopqrstuvwxy faefilorstuy
    gaeghilmnorstu haeimorstuy iabcdefgiklmnoprstvxz jaeosu kaeinsu labdefilopstuvy mabdeilmnopsuy nacdefgiklmnopstuvy
    oabcdefgiklmnoprstuvwxy padehiloprstuwy qlu rabcdefgiklmnoprstuvwy sacehiklmnopqstuwy tacdefhilmoprstuwxy
    uabcdefgilmnoprst vaeio wadehinorst xaceimpty yaeilmnopstw zaeio"""
_PAIRS = {row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:]}
_SHORT_WORDS = " id db to of is in on by as at my ok io os fs ui ip or no up if it js ts py go ci cfg ctx jwt "
# Words whose digits are part of the word.
_NUMBERED = (
    r"(?i)(?:u?int|float|sha|base|utf|crc|aes|rsa|[hre]s|win|\b[uifb])-?(?:8|16|32|58|64|128|256|384|512)(?!\d)"
    r"|oauth[12]|md5|sha[123]|x509|[ex]d?25519|pkcs\d\d?|argon2|pbkdf2|auth0|[iI]pv[46]|k8s|i18n|e2e|2fa|\bs3|\bec2"
    r"|(?<![^\W_])v\d\d?(?![^\W_])"
)
_STAND_IN = (
    r"(?i)(?:\$\{?[a-z_]\w*(?:\}|\b)|\$[{(\d@*]|\{|<|%[\w(]|[#@]\{|\\+[$ntu]|[=>|]|--|\[\w+\]"
    r"| ?[+,.%] [\w(]|\+[\w.]+\+$)"  # what lies between two string literals: `"password=" + password + "&"`
)
_SURE_STAND_IN = (
    r"\\?\$(?:[A-Z_][A-Z0-9_]*+$|\{[A-Z_][A-Z0-9_]{2,}+(?:\}|:[-?])|\{\{ |\([a-z]{2,} )|\{\{ "
    r"|\[?(?i:redacted|private)\]?\W*$"
)
_NOISE = r"(?:[\x00-\x08\x0e-\x1a\udc80-\udcff\ufffd].*){2}"
_ODD_SIGNS = r"""[#%^~@`|]|\w[$*&!;?+][\w$*&!;?+]|[)\]}>]\w|[(\[{<][.,:;]|\w[&;$][(\[{<]"""
_FILLER = r"^#[\da-f]{6}$|^\?\}|^\W*$|^x+$|xxxx|XXXX|^\*\*\*|\*\*\*\*\*|…|\.\.\.$"
_MEMBER = r"(?:\??\.|!\.|::|->)[A-Za-z_#$]"
_CODE = rf"[&*!(\[{{@:-]{{0,4}}+([A-Za-z_]\w*+)(?:[(\[{{<]|!\(|{_MEMBER})"
_NO_PASSPHRASE = (
    r"(?i)pass|secret|token|key|cred|value"
    r"|(?:^|[-._])(?:the|and|for|from|only|not|env|self|this|config|settings|data|user)[-._]"
)
_KEY_IN_ONE_CASE = r"[\da-f]+|[\dA-F]+|[a-z]*+(?:\d++[a-z]++){2,}+\d*"
_PLACE = r"(?:~|\.\.?|[A-Za-z]:)?[/\\][\w.@-]+(?:[/\\]|$)|[a-z][a-z+]{1,20}://|arn:"


def is_random(value: str) -> bool:
    """Whether it is made of chance, rather than of words and numbers."""
    return len(value) > 3 and _is_random(value[:_JUDGED])


@lru_cache(maxsize=4096)
def _is_random(value: str) -> bool:
    if len(value) >= 20 and not value.isdigit() and compiled(_KEY_IN_ONE_CASE).fullmatch(value):
        return True
    whole, value = value, _without_numbered(value)
    oddities, letters, in_words = 0.5 * len(compiled(r"[!#$%&*+;?@^|~\\]").findall(value)), 0, 0
    for pieces in map(pieces_of, compiled(r"[A-Za-z0-9]+").findall(value)):
        for word in map(str.lower, pieces):
            if word.isdigit():
                oddities += len(pieces) > 1
                continue
            rare = 0 if f" {word} " in _SHORT_WORDS else sum(a + b not in _PAIRS for a, b in pairwise(word))
            is_scrap = len(word) < 3 and f" {word} " not in _SHORT_WORDS
            oddities += 1.5 * (rare + (is_scrap and len(pieces) > 1)) + max(0, len(word) - 13)
            letters, in_words = letters + len(word), in_words + len(word) * (len(word) > 2 + 4 * rare)
    is_wordless = len(whole) >= 10 and in_words < letters / 2 and is_mixed(whole) and any(map(str.isdigit, value))
    return is_wordless or oddities >= max(4, _RANDOM * len(value))


def _without_numbered(value: str) -> str:
    return compiled(_NUMBERED).sub("_", value) if any(map(str.isdigit, value)) else value


def pieces_of(name: str) -> list[str]:
    return compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(name)


def is_mixed(value: str) -> bool:
    """Hashes and most ids are in one letter case."""
    return value != value.lower() and value != value.upper()


def is_chosen(value: str) -> bool:
    """Letters with a digit or a sign among them, as in a password that a person made up."""
    value = _without_numbered(value[:_JUDGED])
    return bool(compiled(r"[^\W\d_]").search(value) and compiled(r"\d|\w[!#$%&*+@^~]+\w|\w[#$%@]$").search(value))


def is_passphrase(value: str) -> bool:
    """Three words or more that are no phrase, and no name in a program."""
    words = compiled(r"[A-Za-z]{3,12}(?:[-._][A-Za-z]{3,12}){2,}").fullmatch(value) and not value.isupper()
    return bool(words) and not compiled(_NO_PASSPHRASE).search(value)


def is_stand_in(value: str) -> bool:
    """A variable, a template, a blank to fill in, binary noise, or what has been masked already."""
    if not (value.isascii() and value.isprintable()) and compiled(_NOISE).search(value[:_JUDGED]):
        return True
    if MASK in value:  # an earlier release could stop in mid-secret
        rest = value.replace(MASK, "")
        return " " in rest or not is_random(rest)
    if compiled(_SURE_STAND_IN).match(value) or compiled(_FILLER).search(value[:_JUDGED]):
        return True
    is_whole = value.endswith(("}", ">", ")")) or not is_jumbled(value)
    return bool(compiled(_STAND_IN).match(value)) and is_whole and not is_random(value)


def is_code(value: str) -> bool:
    """A call, a member or a generic type."""
    head = compiled(r"""(?<=\w{3}[(\[,=])["']""").split(value, 1)[0]
    return bool(compiled(_CODE).match(value)) and not is_random(head) and not is_jumbled(head)


def is_jumbled(value: str) -> bool:
    """Both cases and a digit, with signs that no code would put among them."""
    is_odd = compiled(_ODD_SIGNS).search(value, 1, _JUDGED)
    return bool(is_odd) and is_mixed(value) and any(map(str.isdigit, value))


def is_place(value: str) -> bool:
    """A path or a URL. Base64 can begin with a slash too."""
    found = compiled(_PLACE).match(value)
    return found is not None and (found[0].endswith("://") or not is_random(value))


def places_of(word: str, lower: str) -> Iterator[int]:
    at = lower.find(word)
    while at >= 0:
        yield at
        at = lower.find(word, at + len(word))


def line_before(text: str, at: int, most: int = 300) -> str:
    return text[max(0, at - most) : at].rpartition("\n")[2]
