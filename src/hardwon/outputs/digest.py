"""Makes the digest of an output: a pure function of its text, its command and its exit code."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hardwon.core.redact import redact
from hardwon.outputs import command_lines, lines, noise, outlines
from hardwon.outputs import failures as output_failures
from hardwon.outputs.line_filter import LineFilter
from hardwon.outputs.lines import Kind, OutputLine
from hardwon.outputs.selection import ChosenLines
from hardwon.text import digests
from hardwon.text.plain import clean

SMALL = 4096  # bytes that pass untouched
_WORTHWHILE = 0.8  # of the original's size
_MOST = 50_000  # bytes: more than any host shows of a command's output
_COMPLAINTS = 20  # told of an output that is no check's
_DATA = re.compile(r'\A(?:\s*[>$] .*\n)*\s*(?:\[\s*)?\{\s*"')  # after a runner's echo of its script
_PATCH = re.compile(r"^\+\+\+ .*\n@@ -\d", re.MULTILINE)
_COUNTED = re.compile(r"\b(\d{1,9}) (?:failed|failing|failures|errors|problems|issues|offenses)\b")
_MILD = (Kind.COMPLAINT, Kind.WARNING)
_PASSED = re.compile(
    r"\b[1-9]\d* (?:tests? )?pass|^[ \t]*+(?:OK|PASS)\b|test result: ok|\bpass [1-9]| 0 failures", re.MULTILINE
)
_FAILED = re.compile(r"\b[1-9]\d* (?:\w+ )?(?:fail|error|problem|issue)|FAIL|(?:\b[Ff]ail\w*|Errors|[Cc]ode):? +[1-9]")


@dataclass(frozen=True, slots=True)
class Origin:
    id: str
    command: str = ""
    exit_code: int | None = None
    note: str = ""  # what else the agent must know of the stored text


class Digest(NamedTuple):
    text: str
    shows_failure: bool  # of the run: not one that a passing test logged
    is_complete: bool  # every failure was found, and found room
    has_totals: bool


def of_text(text: str, origin: Origin) -> str | None:
    """None where the output is better left as it is."""
    return of_sieve(sieved(text), len(text.encode("utf-8", "replace")), origin)


def gist(text: str) -> list[str]:
    """Three lines at most: the first failed test, and the error nearest to it or else the first, with its place."""
    failures = output_failures.find([line for line in sieved(text).finish() if line.kind != Kind.BLANK])
    test = next((one for one in failures if one.line.kind == Kind.FAILED_TEST), None)
    errors = [one for one in failures if one.line.kind == Kind.ERROR]
    error = min(errors, key=lambda one: abs(one.line.number - test.line.number) if test else 0, default=None)
    told = [one.line for one in (test, error) if one] + [
        line for one in (error, test) if one for line in one.essentials
    ]
    return [line.body.strip() for line in sorted(told[:3])]


def sieved(text: str) -> LineFilter:
    sieve = LineFilter()
    for start in range(0, len(text), 2**18):
        sieve.feed(text[start : start + 2**18])
    return sieve


def of_sieve(
    sieve: LineFilter, size: int, origin: Origin, unsafe: Callable[[OutputLine], bool] | None = None
) -> str | None:
    """An `unsafe` line is shown only as part of a failure."""
    if size <= SMALL or (noise.kinds(origin.command) and is_data(sieve.whole or "")):
        return None
    text = make(sieve, size, origin, _MOST, unsafe).text
    return text if is_worthwhile(text, size) else None


def is_worthwhile(text: str, size: int) -> bool:
    return size > SMALL and len(text.encode()) <= _WORTHWHILE * size


def is_data(text: str) -> bool:
    """Whether a check printed JSON or a patch, as its settings can make it do. Every line of those counts."""
    return bool(_DATA.search(clean(text[:2000]))) or ("\n+++ " in text and bool(_PATCH.search(text)))


def masked_only_in_context(stored: Iterable[str]) -> Callable[[OutputLine], bool]:
    """Tells a line such as the middle of a key. Shown on its own, it would not be masked in the host's log."""
    safe = set(map(lines.visible, stored))
    # Twice, because a key's line that stands quite alone is masked, and in a digest it may have company.
    return lambda line: line.text not in safe and redact(twice := f"{line.text}\n{line.text}") == twice


def make(
    sieve: LineFilter, size: int, origin: Origin, most: int, unsafe: Callable[[OutputLine], bool] | None
) -> Digest:
    """Every failure is kept until the digest has about `most` bytes. The rest of it is in proportion to `size`."""
    chosen = ChosenLines(sieve.finish(), complete=sieve.whole is not None)
    verdicts = "\n".join(line.body for line in chosen.lines[-30:] if line.kind == Kind.TOTAL)
    is_check = command_lines.checks(origin.command) or bool(_PASSED.search(verdicts) or _FAILED.search(verdicts))
    # A check's facts are its failures and totals. Of other output, any line may be what the agent wanted.
    budget = min(max(size // 12, 500), 1500) if is_check else min(max(size // 3, 2000), 4000)
    failures, missing = [], 0
    if not (body := _outline(sieve, chosen.lines, origin, budget, is_check=is_check)):
        failures = output_failures.find(chosen.lines)
        missing = _take_trouble(chosen, failures, size, most, origin, is_check=is_check)
        limit = min(max(chosen.size + budget // 3, budget), most)
        thorough = not (is_check and verdicts) or size > 30_000 or bool(origin.exit_code and not failures)
        _take_general(chosen, limit, unsafe, thorough=thorough)
        body = chosen.laid_out(sieve.count)
        if missing:
            body.append(f"[{'' if sieve.whole else 'at least '}{missing:,} more failure lines: --failures]")
        if unsaid := {lines.identity(one) for one in chosen.lines if one.kind == Kind.WARNING and not chosen.has(one)}:
            body.append(f"[{len(unsaid):,} more warning lines]")
    header = digests.header(origin.id, sieve.count, size, origin.exit_code, origin.note)
    text = "\n".join([header, *body, digests.footer(origin.id)] if origin.id else [header, *body])
    totals = [line for line in chosen.lines if line.kind == Kind.TOTAL]
    failed = bool(failures or _FAILED.search(verdicts)) and not _passed(totals, failures, origin.exit_code)
    # A tool may count failures in a form that we do not know.
    counted = max((int(count) for count in _COUNTED.findall(verdicts)), default=0)
    unseen = counted > sum(line.kind >= Kind.WARNING and line.kind != Kind.TOTAL for line in chosen.lines)
    return Digest(text, failed, not missing and not unseen, bool(verdicts))


def _outline(
    sieve: LineFilter, found: list[OutputLine], origin: Origin, budget: int, *, is_check: bool
) -> list[str] | None:
    if sieve.whole is None or is_check:  # an outline of a sample would have the wrong counts
        return None
    matches = outlines.of_matches(found, budget) if command_lines.searches(origin.command) else None
    if outline := matches or outlines.of_json(clean(sieve.whole), budget):
        return outline
    if len(found) < 4:
        return outlines.of_long_lines(found, budget)
    return None if sum(line.kind in lines.FAILURES for line in found) > 8 else outlines.of_paths(found, budget)


def _take_trouble(
    chosen: ChosenLines, failures: list[output_failures.Report], size: int, most: int, origin: Origin, *, is_check: bool
) -> int:
    """Breadth before depth: every failure with its place, then details. Returns how many found no room."""
    totals = [line for line in chosen.lines if line.kind == Kind.TOTAL]
    chosen.fill(reversed(totals[-8:]), 900)
    if echoed := noise.echoed(origin.command):
        chosen.take([line for line in chosen.lines if echoed.fullmatch(line.text.strip())], most, again=True)
    needed = list(failures)
    if passed := _passed(totals, failures, origin.exit_code):  # tests print the errors that they provoke
        needed = [output_failures.Report(one.line, [], []) for one in failures]
    complaints = _varied([line for line in chosen.lines if line.kind == Kind.COMPLAINT])
    if is_check:  # a failure in a form that we do not know, or the total of one package among many
        needed += [output_failures.Report(line, [], []) for line in complaints]
        needed += [output_failures.Report(line, [], []) for line in totals if _FAILED.search(line.body)]
    if {"lint", "typecheck", "check", "job"} & noise.kinds(origin.command):  # a linter's warnings are its findings
        needed += output_failures.find(chosen.lines, (Kind.WARNING,))
    last = sorted(needed[: len(failures)])[-3:]  # after errors that were only logged comes the one that ended the run
    for report in [*last, *needed]:
        chosen.take([report.line], most)
    missing = sum(not chosen.take([one.line, *one.essentials], most, again=bool(one.essentials)) for one in needed)
    if not is_check:
        chosen.fill(complaints[:_COMPLAINTS], min(chosen.size + max(900, min(size // 10, 2500)), most))
    limit = min(chosen.size + min(max(size // 8, 1500), 6000), most)
    told = [] if passed else [report for report in failures if chosen.holds(report.line)]
    for depth in range(0, 27, 3):
        for report in told:
            chosen.take(report.details[depth : depth + 3], limit, again=True)
    return missing


def _passed(totals: list[OutputLine], failures: list[output_failures.Report], exit_code: int | None) -> bool:
    """Only on the word of a test runner, since a pipe hides an exit code."""
    said = "\n".join(line.body for line in totals)
    if exit_code or any(report.line.kind == Kind.FAILED_TEST for report in failures):
        return False
    return (
        bool(_PASSED.search(said))
        and not _FAILED.search(said)
        and all(one.line < totals[-1] or exit_code == 0 for one in failures)
    )


def _take_general(
    chosen: ChosenLines, limit: int, unsafe: Callable[[OutputLine], bool] | None, *, thorough: bool
) -> None:
    """The ends, then what stands out: complaints, warnings, and the lines least like the others."""
    found = [line for line in chosen.lines if not (unsafe and unsafe(line))]
    telling = [line for line in found if line.kind not in (Kind.ROUTINE, Kind.FRAME, Kind.SOURCE)] or found
    templates = {line.number: lines.template(line) for line in telling}
    counts, met = Counter(templates.values()), Counter[str]()
    for end, share in ((telling[:200], 0.3), (telling[:-200:-1], 0.35)):
        few = [line for line in end if met.update([templates[line.number]]) or met[templates[line.number]] <= 3]
        chosen.fill(few, chosen.size + share * (limit - chosen.size))
        met.clear()
    complaints, warnings = (_varied([line for line in found if line.kind == kind]) for kind in _MILD)
    chosen.fill([*complaints[:30], *warnings[:5]], chosen.size + 0.6 * (limit - chosen.size))
    if not thorough:
        return
    words = Counter(word for template in counts for word in set(template.split()))

    def rarity(line: OutputLine) -> float:
        own = templates[line.number].split()[:12]
        surprise = sum(math.log(len(counts) / words[word]) for word in own) / (len(own) + 2)
        return surprise + 2 * bool(re.search(r"\w/\w|\w\.[a-z]{1,4}\b", line.body[:200]))

    firsts = list({templates[line.number]: line for line in reversed(telling)}.values())
    common = sorted((line for line in firsts if counts[templates[line.number]] >= 20), key=lambda line: line.number)
    for line in [*common[:3], *sorted(firsts, key=lambda line: (-rarity(line), line.number))[:300]]:
        chosen.take([line], limit)


def _varied(found: list[OutputLine]) -> list[OutputLine]:
    """One of each wording first."""
    met: Counter[str] = Counter()
    turns = []
    for line in found:
        met[template := lines.template(line)] += 1
        turns.append((met[template], line))
    return [line for _, line in sorted(turns)]
