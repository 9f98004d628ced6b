"""Finds the failures in an output, each with the lines that give its location and its message."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from hardwon.outputs import lines
from hardwon.outputs.lines import FAILURES, Kind, OutputLine

_REACH = 40  # lines below a failure that can still be about it
_FILE_REACH = 500  # findings under one file's name
_MESSAGE_LINES = 24
_A_STREAM = 10  # lines with one prefix that show it to be a task's
_FOREIGN = re.compile(
    r"node_modules|node:|site-packages|dist-packages|/lib/python|<frozen|/src/(?:testing|runtime|net|reflect|sync)/|/pkg/mod/"
    r"|/rustc/|\.cargo/|/gems/|\bat (?:java|jdk|sun|org\.junit|org\.spring|System)[.\w]*\.|\((?:native|<anonymous>)"
)
_COMPARISON = re.compile(
    r"\s*+(?:[-+>] ?\S|E |(?i:expected|received|actual|got|want|left|right|but was|error trace|messages)\b|.* [!=]==? )"
)
_EXPLAINED = re.compile(r"FAILED \S+ - \S")
_FILE_HEADING = re.compile(r"\S+\.\w{1,6}:?$")


class Report(NamedTuple):
    line: OutputLine
    essentials: list[OutputLine]  # where it happened, and the first of what it says
    details: list[OutputLine]


def find(found: list[OutputLine], kinds: tuple[Kind, ...] = FAILURES) -> list[Report]:
    """One for each distinct failure, the most telling first. `found` has no blank lines."""
    distinct: dict[tuple[str, ...], Report] = {}
    for stream in _streams(found):
        for index, line in enumerate(stream):
            if line.kind in kinds:  # one message at another place is another failure
                report = _report(stream, index)
                distinct.setdefault(tuple(map(lines.identity, [line, *report.essentials])), report)
    reports = sorted(distinct.values())
    # Each kind keeps its order, but the hundredth failure of one wording waits for the first of another.
    alike: Counter[str] = Counter()
    turns, places = {}, Counter[Kind]()
    for report in reports:
        template = lines.template(report.line)
        alike[template] += 1
        places[report.line.kind] += 1
        place = places[report.line.kind]
        turns[report.line.number] = (0, place) if place <= 10 else (min(alike[template], 50), place)
    return sorted(reports, key=lambda report: turns[report.line.number])


def _streams(found: list[OutputLine]) -> Iterable[list[OutputLine]]:
    """Tasks that run at once interleave their lines, and a failure goes on only in the lines of its own task."""
    counts, streams = Counter(line.source for line in found), dict[str, list[OutputLine]]()
    for line in filter(lambda line: line.body, found):  # a prefix alone is a blank line
        streams.setdefault(line.source if counts[line.source] >= _A_STREAM else "", []).append(line)
    return streams.values()


def _report(found: list[OutputLine], index: int) -> Report:
    line = found[index]
    following = enumerate(_neighbours(found, index, 1))
    below = [other for _, other in takewhile(lambda pair: _continues(line, *pair), following)]
    own = [other for other in below if other.kind == Kind.FRAME and not _FOREIGN.search(other.text)]
    earlier = (found[at] for at in range(index - 1, max(-1, index - _FILE_REACH), -1))
    place = (
        _place_above(line, _neighbours(found, index, -1), earlier)
        or [other for other in own if lines.LOCATION.search(other.text)][:1]
    )
    words = [other for other in below if other.kind in (Kind.PLAIN, Kind.COMPLAINT, Kind.WARNING)]
    compared = [other for other in words if _compares(other)]
    marked = [other for other in below if other.kind == Kind.SOURCE and re.search(r"^\s*>|\^ \w|│ [-+] ", other.body)]
    # A test's name says nothing of why it failed, and some errors go on in the next line.
    unfinished = (line.kind == Kind.FAILED_TEST and not _EXPLAINED.match(line.body)) or line.text.endswith(":")
    message = words[:1] if unfinished and below[0:1] == words[:1] else []
    if unfinished and not below:  # many tests may fail with one error, and each must be seen to
        message = [other for other in islice(_neighbours(found, index, 1), 1) if other.kind == Kind.ERROR]
    message += [other for other in compared if other.body.split()[0].rstrip(":").isalpha()][:2]
    nested = [other for other in words if other.indent > line.indent or other in compared]
    return Report(line, place + message, [*compared, *marked[:8], *nested][:_MESSAGE_LINES] + own[:3])


def _neighbours(found: list[OutputLine], index: int, step: int) -> Iterator[OutputLine]:
    apart = _REACH if found[index].source else 3  # other tasks' lines may lie between
    for other in range(index + step, index + step * _REACH, step):
        if not 0 <= other < len(found) or abs(found[other].number - found[other - step].number) > apart:
            return
        yield found[other]


def _continues(line: OutputLine, between: int, other: OutputLine) -> bool:
    if other.kind in (*FAILURES, line.kind, Kind.TOTAL):
        return False
    return between < 7 or other.indent > line.indent or other.kind in (Kind.FRAME, Kind.SOURCE) or _compares(other)


def _compares(line: OutputLine) -> bool:
    return bool(_COMPARISON.match(line.body[: lines.JUDGED]))


def _place_above(line: OutputLine, neighbours: Iterator[OutputLine], earlier: Iterator[OutputLine]) -> list[OutputLine]:
    if re.match(r"\s*\d+:\d+ ", line.body):  # a linter that names each file once
        return list(islice((other for other in earlier if _FILE_HEADING.match(other.body)), 1))
    above = list(islice(neighbours, 1))
    if above and above[0].kind not in FAILURES:
        above += neighbours
    first = next((other for other in above if other.kind not in (Kind.SOURCE, Kind.ROUTINE)), None)
    if first and first.kind == Kind.FRAME and ", characters " in first.text:  # OCaml: the place, the code, the error
        return [first]
    # Python names the innermost frame last, each with its line of code below it.
    trace = list(takewhile(lambda other: other.indent > line.indent or other.kind == Kind.FRAME, above))
    frames = [at for at, other in enumerate(trace) if other.kind == Kind.FRAME and ".py" in other.text]
    if frames:
        at = next((at for at in frames if not _FOREIGN.search(trace[at].text)), frames[0])
        return [trace[at], *(other for other in trace[max(0, at - 1) : at] if other.kind != Kind.FRAME)]
    return [other for other in above[:1] if other.body.startswith(">   ")]  # pytest's failing statement
