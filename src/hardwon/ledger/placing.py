"""Finds a hunk's lines in a text that may have been edited and reformatted since."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Sequence
from difflib import Match
from itertools import accumulate, pairwise

from hardwon.ledger import hunks
from hardwon.ledger.hunks import Hunk
from hardwon.ledger.lines import START, loose, occurrences, weight

Placed = dict[int, range]  # for a line of `Hunk.after`, the lines of the text that hold it

DISTINCTIVE = 12  # letters and digits: less than this turns up by chance

_SLACK = 3
_SPREAD = 12  # the most lines that a formatter is taken to make of one
_PROSE_TOKENS = 6


def place(hunk: Hunk, text: list[str], number: Callable[[int], int], common: Container[str]) -> tuple[Hunk, Placed]:
    """Returns the hunk in whole lines, too.

    `number` gives a line's number as a patch counts, with blank lines. The `common` lines were written more than once.
    """
    after, before = hunk.after, hunk.before

    def distance(at: int) -> int:
        if hunk.line is not None:
            return abs(number(at) - hunk.line)
        return abs(at - hunk.index) if hunk.index is not None else 0

    done, undone = occurrences(after, text), occurrences(before, text)
    if undone and _is_undone(hunk, [*map(distance, done)], min(map(distance, undone))):
        return hunk, {}
    if done:
        start = min(done, key=distance)
        return hunk, {index: range(start + index, start + index + 1) for index in range(len(after))}
    if whole := hunks.widened(hunk, after, text):
        return place(whole, text, number, common)
    placed = _with_rewrapped(after, text, _aligned(hunk, text, common))
    # Outer neighbours that have gone their own way can outweigh the change itself.
    if not _has_own(hunk, placed) and len((bare := hunk.closer()).steps) < len(hunk.steps):
        closer = place(bare, text, number, common)
        return closer if _has_own(*closer) else (hunk, placed)
    return hunk, placed


def rewrapped(lines: Sequence[str], text: Sequence[str]) -> Placed:
    """The lines that are in the text with the same tokens, but broken in other places, and those among them."""
    stream, edges = " " + "".join(map(loose, text)), [*accumulate((len(loose(key)) for key in text), initial=0)]
    is_edge, spans, cursor = set(edges), list[tuple[int, int, int]](), 0
    for index, tokens in enumerate(map(loose, lines)):
        if (start := stream.find(" " + tokens, cursor)) >= 0 and (weight([tokens]) or start == cursor):
            spans.append((index, start, cursor := start + len(tokens)))
    placed: Placed = {}
    intact: Placed = {}
    group: list[tuple[int, int, int]] = []
    for span in spans:
        index, start, stop = span
        group = [*group, span] if group and (group[-1][0], group[-1][2]) == (index - 1, start) else [span]
        if group[0][1] not in is_edge:
            group = []
        held = {one: range(bisect_right(edges, a) - 1, bisect_left(edges, b)) for one, a, b in group or [span]}
        # On one line, other brackets or a longer ending are an edit, and no matter of layout.
        broken = len(held) > 1 or len(held[index]) > 1
        if group and stop in is_edge:
            placed |= held if broken else {}
            intact |= held if [lines[index]] == [text[at] for at in held[index]] else {}
            group = []
        elif len(held[index]) > 1 and loose(lines[index]).count(" ") >= _PROSE_TOKENS:
            placed[index] = held[index]
    return {index: held for index, held in (placed and intact | placed).items() if held}


def _has_own(hunk: Hunk, placed: Placed) -> bool:
    return any(at in placed for start, _, added in hunk.blocks() for at in range(start, start + len(added)))


def _is_undone(hunk: Hunk, done: list[int], undone: int) -> bool:
    """Given that the old side is there. The numbers are how far each side is from where it should be."""
    after, before = hunk.after, hunk.before
    if occurrences(before, after) or before == after:
        return False
    if not done or occurrences(after, before):
        return True
    if hunk.keys(" "):
        return undone < min(done)
    return len(done) > 1 or weight(after) < DISTINCTIVE  # an edit tool needs the old text to be unique


def _aligned(hunk: Hunk, text: list[str], common: Container[str]) -> Placed:
    """A common line counts only near the rest of its hunk."""
    after, signs = hunk.after, [sign for sign, _ in hunk.steps if sign != "-"]
    blocks = hunks.matcher(after, text).get_matching_blocks()[:-1]

    def has_context(block: Match) -> bool:
        return " " in signs[block.a : block.a + block.size]

    if after[:1] != [START] or len(after) < 3:
        telling = [block for block in blocks if weight(after[block.a : block.a + block.size])]
        kept = {block for block in telling if block.size + has_context(block) >= 3}
        if len(after) > 2:  # one line of many proves nothing, and is left to the search for moved lines
            telling = [block for block in telling if block.size + has_context(block) >= 2]
        kept = kept or set(sorted(telling, key=lambda block: (has_context(block), block.size))[-1:])
        for first, second in (*pairwise(blocks), *pairwise(reversed(blocks))):
            slack = 0 if second.size == 1 and after[second.a] in common else _SLACK
            if first in kept and abs(second.b - first.b) <= abs(second.a - first.a) + slack:
                kept.add(second)
        blocks = sorted(kept)
        # One line with a landmark on one side only is as likely an older line that reads the same.
        own = [block for block in blocks if "+" in signs[block.a : block.a + block.size]]
        if len(own) == 1 < len(blocks) and own[0].size == 1 and own[0] in (blocks[0], blocks[-1]):
            others = [block for block in blocks if block != own[0]]
            in_line = any(b.b - b.a == own[0].b - own[0].a for b in others)
            blocks = blocks if in_line and signs.count("+") <= _SLACK else others
    return {a + step: range(b + step, b + step + 1) for a, b, size in blocks for step in range(size)}


def _with_rewrapped(after: list[str], text: list[str], placed: Placed) -> Placed:
    # A bracket on a line of its own is no landmark: wrapping makes and removes those.
    marks = [(index, held.start) for index, held in sorted(placed.items()) if loose(after[index])]
    for (first, start), (last, stop) in pairwise([(-1, -1), *marks, (len(after), len(text))]):
        reach = (last - first) * _SPREAD
        start = max(start, stop - reach) if marks and first < 0 else start
        stop = min(stop, start + reach) if marks and last == len(after) else stop
        if last - first > 1:
            for index, held in rewrapped(after[first + 1 : last], text[start + 1 : stop]).items():
                placed[first + 1 + index] = range(start + 1 + held.start, start + 1 + held.stop)
    return placed
