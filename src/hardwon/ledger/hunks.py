"""Reads stored patches as hunks that hold only what really changed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import groupby

from hardwon.ledger.lines import key

Step = tuple[str, str]  # " ", "-" or "+", and a line's key

CONTEXT = 3

_NUMBERED = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")
_EXHAUSTIVE = 2000  # lines; above this, a diff skips the commonest ones, which would make it quadratic


@dataclass(slots=True)
class Hunk:
    """Never changed once it is made. Freezing it would slow a long file's tracing."""

    steps: tuple[Step, ...]
    line: int | None = None  # where it began afterwards, by the patch
    index: int | None = None  # likewise, by our own copy of the file, which has no blank lines
    fragment: bool = False  # its first and last lines may be parts of lines
    before: list[str] = field(init=False)
    after: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.before, self.after = _sides(self.steps)

    def keys(self, signs: str) -> list[str]:
        return [key for sign, key in self.steps if sign in signs]

    def closer(self) -> "Hunk":
        """With one unchanged line at each end."""
        changed = [at for at, (sign, _) in enumerate(self.steps) if sign != " "]
        return replace(self, steps=self.steps[max(changed[0] - 1, 0) : changed[-1] + 2]) if changed else self

    def blocks(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each run of changed lines: its place in `after`, what it removed and what it added."""
        at = 0
        for unchanged, steps in groupby(self.steps, lambda step: step[0] == " "):
            before, after = _sides(steps)
            if not unchanged:
                yield at, before, after
            at += len(after)


def sections(patch: str, file_named: Callable[[str], str | None]) -> dict[str, list[str]]:
    """Each file's part of a patch. An added line can look like a header, so a header must name one of its files."""
    found: dict[str, list[str]] = {}
    body: list[str] = []
    for line in patch.removesuffix("\n").split("\n"):
        if line.startswith("+++ ") and (file := file_named(line[4:])):
            body = found.setdefault(file, [])
        else:
            body.append(line)
    return found


def parse(body: Sequence[str]) -> list[Hunk]:
    parts: list[tuple[str, list[Step]]] = [("", [])]
    for line in body:
        if line.startswith("@@"):
            parts.append((line, []))
        elif line[:1] in (" ", "-", "+") and (found := key(line[1:])):
            parts[-1][1].append((line[0], found))
    return [_hunk(header, steps) for header, steps in parts if steps]


def diff(before: Sequence[str], after: Sequence[str]) -> tuple[Step, ...]:
    if set(before).isdisjoint(after):  # as in most edits, and a matcher is slow to build
        return (*(("-", key) for key in before), *(("+", key) for key in after))
    steps: list[Step] = []
    for tag, start, stop, first, last in matcher(before, after).get_opcodes():
        steps += [(" " if tag == "equal" else "-", key) for key in before[start:stop]]
        steps += [("+", key) for key in after[first:last] if tag != "equal"]
    return tuple(steps)


def matcher(first: Sequence[str], second: Sequence[str]) -> "SequenceMatcher[str]":
    return SequenceMatcher(None, first, second, autojunk=min(len(first), len(second)) > _EXHAUSTIVE)


def widened(hunk: Hunk, side: list[str], text: Sequence[str]) -> Hunk | None:
    """The hunk in whole lines, if one side of it is found once in `text`, beginning or ending inside a line."""
    whole, wanted = "\n".join(f" {key} " for key in text), "\n".join(f" {key} " for key in side)
    if not (hunk.fragment and side) or whole.count(wanted) != 1:
        return None
    above, _, below = whole.partition(wanted)
    lead, tail = above.rpartition("\n")[2], below.partition("\n")[0]

    def in_full(keys: list[str]) -> list[str]:
        return list(filter(None, map(key, (lead + " " + "\n".join(keys) + " " + tail).split("\n"))))

    return Hunk(diff(in_full(hunk.before), in_full(hunk.after)))


def _hunk(header: str, steps: list[Step]) -> Hunk:
    # An old and a new string repeat the lines around the change, and a change of layout alone is none.
    trimmed: list[Step] = []
    for unchanged, run in groupby(steps, lambda step: step[0] == " "):
        part = list(run)
        trimmed += part if unchanged else diff(*_sides(part))
    number, signs = _NUMBERED.match(header), {sign for sign, _ in steps}
    fragment = not number and " " not in signs and "-" in signs
    return Hunk(tuple(trimmed), int(number[1]) if number else None, fragment=fragment)


def _sides(steps: Iterable[Step]) -> tuple[list[str], list[str]]:
    before, after = [], []
    for sign, line in steps:
        if sign != "+":
            before.append(line)
        if sign != "-":
            after.append(line)
    return before, after
