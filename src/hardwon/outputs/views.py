"""Parts of a stored output: a range of lines, the matches of a pattern, or its failures. Each reads it as a stream."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from hardwon.core.errors import InvalidInput
from hardwon.outputs import lines
from hardwon.outputs.lines import FAILURES
from hardwon.text import patterns
from hardwon.text.plain import clean, printable, readable

_RANGE = re.compile(r"(\d{1,18}+)?\s*+(-|:|,|\.\.)?\s*+(\d{1,18})?")
_MOST = 2**22  # characters in one view
_LONGEST_LINE = 2**20
_LONGEST_PATTERN = 2000  # the time to compile one can grow with the square of its length
_SHOWN = 500


def blocks(chunks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    """Readable text in whole lines, each block with the number of its first. A huge line comes in several."""
    number, rest = 1, b""
    for chunk in chunks:
        whole, newline, rest = (rest + chunk).rpartition(b"\n")
        if newline:
            yield number, readable(whole + newline).removesuffix("\n")
            number += whole.count(b"\n") + 1
        if len(rest) > _LONGEST_LINE:
            yield number, readable(rest)
            rest = b""
    if rest:
        yield number, readable(rest)


def line_range(chunks: Iterable[bytes], wanted: str, count: int) -> str:
    """`A-B`, `A-`, `A`, or `-N` for the last N. `count` is how many lines there are."""
    match = _RANGE.fullmatch(wanted.strip())
    if not match or not (match[1] or match[3]) or (match[3] and not match[2]):
        raise InvalidInput(f"{wanted!r} is no range of lines. Give A-B, A-, one number, or -N for the last N.")
    first = int(match[1] or (max(1, count - int(match[3]) + 1) if match[2] == "-" else 1))
    last = first if not match[2] else count if not match[3] or (not match[1] and match[2] == "-") else int(match[3])
    if not 1 <= first <= min(last, count):
        raise InvalidInput(f"There are no lines {wanted.strip()}: this output has lines 1 to {count:,}.")
    found, size = [], 0
    for number, text in blocks(chunks):
        if number > last:
            break
        if number + text.count("\n") >= first:
            found += text.split("\n")[max(0, first - number) : last - number + 1]
            if (size := size + len(text)) > _MOST:
                found.append("[Cut short: ask for fewer lines, or use --raw.]")
                break
    return printable("\n".join(found))


def matches(chunks: Iterable[bytes], pattern: str, limit: int) -> str:
    """A regular expression, which ignores case unless it has a capital. Its literal text matches too."""
    if not pattern:
        raise InvalidInput("The pattern is empty.")
    if len(pattern) > _LONGEST_PATTERN:
        raise InvalidInput(f"The pattern is over {_LONGEST_PATTERN:,} characters long. Look for a part of it.")
    pattern, note = clean(pattern), ""
    flags = "(?m)" if re.search(r"(?<!\\)[A-Z]", pattern) else "(?mi)"
    try:
        patterns.has(sought := flags + pattern, "")
    except patterns.BadPattern:
        sought = flags + re.escape(pattern)
        note = " It was taken as plain text: the syntax is RE2's, with no look-around or back-references."

    def place(line: str) -> int:
        """In a long line, where the first match ends: the engine tells only whether there is one."""
        if not patterns.has(sought, line):
            return line.find(pattern)
        return bisect_left(range(len(line)), True, key=lambda end: patterns.has(sought, line[:end]))

    promising = ((number, text) for number, text in blocks(chunks) if pattern in text or patterns.has(sought, text))
    return _listed(promising, place, limit) or f"No line matches {printable(pattern)}.{note}"


def failures(chunks: Iterable[bytes], limit: int) -> str:
    seen: set[str] = set()

    def place(text: str) -> int:
        line = lines.read(0, text)
        if line.kind not in FAILURES or (identity := lines.identity(line)) in seen:
            return -1
        seen.add(identity)
        return max(0, lines.trouble_at(text))

    return _listed(blocks(chunks), place, limit) or "No line reports a failure."


def numbered(number: int, line: str, at: int = 0) -> str:
    """As `grep -n` gives it, with a long line cut down to the part around `at`."""
    start = max(0, at - _SHOWN // 4) if len(line) > _SHOWN and at > _SHOWN // 2 else 0
    return printable(f"{number}: {'…' * bool(start)}{line[start : start + _SHOWN]}{'…' * (len(line) > start + _SHOWN)}")


def _listed(found: Iterable[tuple[int, str]], place: Callable[[str], int], limit: int) -> str:
    shown: list[str] = []
    for first, text in found:
        for number, line in enumerate(text.split("\n"), first):
            if (at := place(line)) >= 0:
                if len(shown) == limit:
                    return "\n".join([*shown, f"[There are more, from line {number}. Narrow it, or raise --limit.]"])
                shown.append(numbered(number, line, at))
    return "\n".join(shown)
