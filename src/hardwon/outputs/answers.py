"""The passages of an output that best answer a question, by its rarest words, in two passes over the stream."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hardwon.core.errors import InvalidInput
from hardwon.outputs import views
from hardwon.text.stems import stems_of
from hardwon.text.terms import STOP_WORDS

_BUDGET = 2500  # characters
_PASSAGES = 6
_WORDS = 24
_PER_BLOCK = 600  # lines scored
_SEGMENT = 400  # a longer line is scored in parts
_BEFORE, _AFTER = 2, 3
_WORTH = 0.55  # of the best passage's score
_ASKS_OF_TROUBLE = re.compile(r"fail|error|wrong|broke|crash|problem|exception|\bwhy\b")
_TROUBLE = ("fail", "error", "exception", "panic", "fatal")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")


class _Passage(NamedTuple):
    score: float
    order: int  # so that the earlier of two equals wins
    lines: list[tuple[int, str]]


def best(chunks: Callable[[], Iterable[bytes]], question: str) -> str:
    """Numbered lines, in their order. Empty if no word of the question is there."""
    weights = words(question)
    counts, total = Counter[str](), 0
    for _, text in views.blocks(chunks()):
        lower = text.lower()
        counts.update({word: lower.count(word) for word in weights})
        total += text.count("\n") + len(text) // _SEGMENT + 1
    rarest_first = sorted((word for word in weights if counts[word]), key=counts.__getitem__)
    weights = {word: weights[word] * math.log(1.5 + total / counts[word]) for word in rarest_first}
    top: list[_Passage] = []
    for first, text in views.blocks(chunks()) if weights else ():
        top = heapq.nlargest(10 * _PASSAGES, [*top, *_scored(first, text, weights)])
    shown: dict[tuple[int, str], None] = {}
    for passage in [one for one in top if one.score >= _WORTH * top[0].score]:
        more = shown | dict.fromkeys(passage.lines)
        if not shown or sum(len(line) + 8 for _, line in more) <= _BUDGET:
            shown = more
    text, last = "", 0
    for number, line in sorted(shown, key=lambda entry: entry[0]):
        text += ("--\n" if last and number > last + 1 else "") + (views.numbered(number, line) + "\n") * bool(line)
        last = number
    return text.rstrip("\n")


def words(question: str) -> dict[str, float]:
    """What to look for, as lower-case fragments, each with its weight."""
    lower = question.lower()
    found = [word for word in re.findall(r"\w+", _UNSPACED.sub(" ", lower)) if word not in STOP_WORDS]
    found += [run[at : at + 2] for run in _UNSPACED.findall(lower) for at in range(len(run) - 1)]
    if not found:
        raise InvalidInput("The question has no words to look for.")
    roots = zip(found, stems_of(found[:_WORDS]), strict=False)  # a stem's last letter may change: `retry`, `retri`
    stems = [word if len(root) < 4 else root if word.startswith(root) else root[:-1] for word, root in roots]
    names = re.findall(r"\b\w++(?:[./:-]\w+)+", lower)[:_WORDS]
    return dict.fromkeys(_TROUBLE if _ASKS_OF_TROUBLE.search(lower) else (), 0.6) | dict.fromkeys(stems + names, 1.0)


def _scored(first: int, text: str, weights: dict[str, float]) -> Iterator[_Passage]:
    lower = text.lower()
    if not (present := [word for word in weights if word in lower]):
        return
    parts = [
        (number, line[start : start + _SEGMENT + 100])
        for number, line in enumerate(text.split("\n"), first)
        for start in range(0, max(1, len(line) - 100), _SEGMENT)
    ]
    lowered = [part.lower() for _, part in parts]
    # `41` must not count for `4100`, nor `port` for `import`.
    whole = {word: re.compile(rf"(?<![a-z0-9]){re.escape(word)}" + r"(?!\d)" * word[-1].isdigit()) for word in present}
    wanted: dict[int, None] = {}
    for word in present:
        if len(wanted) < _PER_BLOCK:
            wanted |= dict.fromkeys(index for index, part in enumerate(lowered) if word in part)
    for index in list(wanted)[: 10 * _PER_BLOCK]:
        span = slice(max(0, index - _BEFORE), index + _AFTER + 1)
        around, score = "\n".join(lowered[span]), 0.0
        for word in present:
            if word in lowered[index]:
                score += weights[word] * (1 if whole[word].search(lowered[index]) else 0.4)
            elif word in around:
                score += weights[word] * 0.3
        yield _Passage(score, -parts[index][0], parts[span])
