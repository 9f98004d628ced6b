"""Cuts a sentence into the clauses that can stand alone, so that a memory holds the lasting one and not the task."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.claims.grammar.lexicon import VERBS
from hardwon.claims.grammar.typed import masked

_VERB = rf"(?:{'|'.join(sorted(VERBS))})(?![\w-])"
_REQUEST = r"(?:(?:can|could|would|will)\s(?:you|u|we)\b|(?:please|pls)\s\w)"
_ORDER = (
    rf"(?:please\s)?(?:(?:never|always)\s(?:ever\s)?{_VERB}|don'?t\b|do\snot\b"
    r"|(?:from\snow\son|going\sforward),?\s\w)"
)
_SUBJECT = r"(?:i|we|let'?s|you)\b"
_JOINT = re.compile(
    rf"""(?P<firm>;\s+|\s[-–—]+\s(?={_REQUEST}|{_ORDER}|{_SUBJECT})|:\s+(?={_ORDER}|{_SUBJECT})
            |(?:,\s*|\s)(?:and|but|also|and\ also)\s+(?={_REQUEST}|{_ORDER}|{_SUBJECT})
            |,\s*(?:so\s+)?(?={_REQUEST}|{_ORDER}|let'?s\b)
            |(?<!which)(?<!that)\s(?:so\s+)?(?=(?:can|could)\ you\b|I\ (?:think|guess|reckon)\b)
            |,\s*(?:and\ then|then|now|also|but|and\ now)\s+(?={_VERB})|,\s*so\s+(?=yeah|maybe)
            |,\s*(?=(?:what|why|how|is\ (?:it|that))\b))
      | (?P<loose>(?:,\s*(?:and\s+|so\s+)?|\s(?:and\ then|and|then)\s+)(?={_VERB})|,\s*(?=(?:i|we)\b))""",
    re.VERBOSE | re.IGNORECASE,
)
# These need what follows them.
_UNFINISHED = re.compile(
    r"(?:(?:if|when|whenever|before|after|once|unless|every time|each time|any ?time|next time|for|in|on)\b[^,]*"
    r"|from now on|going forward|as a rule|generally|remember|note|important|rule|always|never)$",
    re.IGNORECASE,
)
_STANDING = re.compile(r"\b(?:always|never|don'?t|do not|stop|should|must|whenever|from now on|every time)\b", re.I)
_REQUIREMENT = re.compile(r"\b(?:should|must)\b", re.IGNORECASE)
_ASKING = re.compile(rf"{_VERB}|{_REQUEST}|let'?s\b|now\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(rf"always\b|(?:just )?(?:use\b|{_VERB}.*\binstead\W*$)", re.IGNORECASE)
_DESCRIBES = re.compile(r"\w (?:is|are) ", re.IGNORECASE)
_REFERS_BACK = re.compile(r"(?:we )?(?:never|always|don'?t|do not|can'?t|cannot) \w+ (?:it|its|them|their)\b", re.I)
_REFUSAL = re.compile(r"\b(?:never|don'?t|do not|stop|avoid)\b", re.IGNORECASE)
_FILLER = re.compile(
    r"""^(?:\d[.:)]\s+|(?:ok(?:ay)?|yes|yeah|yep|yup|sure|oh|ah|hm+|ugh|omf?g|ffs|wtf|dude|hey
              |so|and|but|also|then|well|actually|btw|fyi|please|pls
              |sorry|thanks|great|cool|nice|alright|just|basically
              |heads\ up|by\ the\ way|one\ more\ thing|again)\b(?!-)[\s,.:!-]*
          |(?:no|nope|nah|wait|right|good|now|wrong|correction)\s*[,.:!-]+\s*|no\s+(?=(?:we|i|use|don'?t|never)\b)
          |(?:can|could|would)\ (?:you|u)\ (?:please\ )?(?=always|never|stop\ \w+ing))+""",
    re.VERBOSE | re.IGNORECASE,
)
_SWEARING = re.compile(r"\b(?:f+u?c?k\w*ing?|freaking|frigging|(?:god)?damn(?:ed)?|bloody) ", re.IGNORECASE)
_ENDING = re.compile(r"(?:[\s,]+(?:please|pls|thanks|ok|okay|btw))?[\s.!?,;:]*$", re.IGNORECASE)
_POLITE_ORDER = re.compile(r"\b(?:can|could|would) (?:you|u) (?:please )?(?:always|never|stop \w+ing)", re.IGNORECASE)


class Clause(NamedTuple):
    text: str
    sentence: str
    is_question: bool


def clauses(sentences: Sequence[str]) -> Iterator[Clause]:
    for sentence in _with_alternatives(sentences):
        parts = _parts(sentence)
        for part in parts:
            asks = part is parts[-1] and sentence.endswith("?") and not _POLITE_ORDER.search(part)
            if text := tidy(part):
                yield Clause(text, sentence, asks)


def tidy(text: str) -> str:
    return _ENDING.sub("", _FILLER.sub("", " ".join(_SWEARING.sub("", text).replace("**", "").split())))


def _with_alternatives(sentences: Sequence[str]) -> list[str]:
    """A refusal and its "use this instead" are one statement."""
    joined: list[str] = []
    for sentence in sentences:
        if joined and _REFUSAL.search(joined[-1]) and re.search(r"\binstead\W*$", sentence):
            joined[-1] += " " + sentence
        else:
            joined.append(sentence)
    return joined


def _parts(sentence: str) -> list[str]:
    parts, start = [], 0
    for joint in _JOINT.finditer(masked(sentence)):
        left, right = tidy(sentence[start : joint.start()]), sentence[joint.end() :]
        if _UNFINISHED.match(left) or (_REFUSAL.search(left) and _ALTERNATIVE.match(right)):
            continue
        if _REFERS_BACK.match(right) and _DESCRIBES.search(left) and not _ASKING.match(left):
            continue  # "the stubs are generated, never edit them" needs both halves
        if _REQUIREMENT.search(left) and "," not in joint[0] and right.startswith(("always", "never")):
            continue  # "the parser must be strict and never guess" has one subject
        if joint["loose"] and _STANDING.search(left) and not re.match(rf"{_VERB} (?:the|this|that|it)\b", right):
            continue  # "never stash or reset, and leave my branches alone" is all under the one "never"
        if joint["loose"] and "," not in joint[0] and (_STANDING.search(left) or not _ASKING.match(left)):
            continue  # nor is "tests live in spec/ and run with rspec" an order to run anything
        parts.append(sentence[start : joint.start()])
        start = joint.end()
    return [*parts, sentence[start:]]
