"""Picks the part of a text that answers a query."""

import re
from collections import Counter
from collections.abc import Mapping

from hardwon.text.note_line import without_notes
from hardwon.text.passages import chunks
from hardwon.text.plain import one_line
from hardwon.text.terms import term_set

_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_DECORATION = re.compile(
    r"^Implement the following plan:|^[ \t]*#+ |\*\*|^[ \t]*[-|:= ]{3,}$|```\w*|\[Image #\d+\]"
    r"|`(?:★ Insight )?─+`|[─-▟]+",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"\n|(?<=[^\d\s][.!?]) +(?=[A-Z`])|(?<=[。！？])")
_READ = 30_000  # characters
_FADING = 0.65  # in 100 bytes: what answers often stands in the lines after those that repeat the question
_LEAD = 0.35  # agents put their verdict first


def undecorated(markdown: str) -> str:
    """An agent's note goes too: it is told only as the memory that it became, if it passed the check."""
    return _DECORATION.sub("", without_notes(_LINK.sub(r"\1", markdown)))


def around_match(text: str, query: frozenset[int], limit: int) -> str:
    """One line of at most about `limit` characters, from where the text holds most of the query."""
    text = one_line(text)
    if len(text) <= limit:
        return text
    starts = [start for start, _ in chunks(text, limit // 2)]
    start = max(starts, key=lambda start: len(query & term_set(text[start : start + limit])))
    return ("…" if start else "") + one_line(text[start:], limit)


def gist(text: str, weights: Mapping[int, float], size: int, focus: int = 0) -> str:
    """One line of about `size` bytes: the sentences that bear most on these words, in their order.

    `focus` is where the passage starts that was found, perhaps by its meaning alone.
    """
    if len(text.encode()) <= size:
        return one_line(without_notes(text))
    first = max(0, focus - _READ // 2)
    before, after = _sentences(text[first:focus]), _sentences(text[focus : first + _READ])
    sentences, query = before + after, frozenset(weights)
    held = [query & term_set(sentence) for sentence in sentences]
    counts = Counter(term for terms in held for term in terms)  # the text's own subject sets no sentence apart
    matches = [sum(weights[term] / counts[term] ** 0.8 for term in terms) for terms in held]
    best, carried, worth = max(matches, default=0) or 1, 0.0, []
    for number, match in enumerate(matches):
        carried = max((match / best) ** 2, carried)
        lead = _LEAD * (0.8**number + (0.9 ** (number - len(before)) if number >= len(before) else 0)) / 2
        worth.append(carried + lead + 0.2 * (sum(matches[number + 1 : number + 2]) / best) ** 2)
        carried *= _FADING ** (len(sentences[number].encode()) / 100)
    chosen: dict[int, str] = {}
    for number in sorted(range(len(sentences)), key=lambda number: -worth[number]):
        sentence = sentences[number]
        if (needed := len(sentence.encode())) > size:
            if size < 80 and chosen:
                break
            sentence = around_match(sentence, query, max(20, size * len(sentence) // needed))
        chosen[number] = sentence
        size -= len(sentence.encode()) + 3
    parts = [("… " if number and number - 1 not in chosen else "") + chosen[number] for number in sorted(chosen)]
    return re.sub("…(?: …)+", "…", " ".join(parts) + ("" if len(sentences) - 1 in chosen else " …"))


def _sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(undecorated(text)) if (sentence := one_line(part))]
