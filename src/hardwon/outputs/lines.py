"""Says what one line of output is. It knows how tools report, and not which tool wrote the line."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from hardwon.text.plain import clean, printable

JUDGED = 400  # characters of a line that decide its form
_SEARCHED = 20_000  # and that are searched for an error


class Kind(IntEnum):
    BLANK = 0
    ROUTINE = 1  # a test that passed, a download, a progress bar
    SOURCE = 2  # code that a tool quotes, whatever words are in it
    FRAME = 3
    PLAIN = 4
    WARNING = 5
    COMPLAINT = 6  # sounds like trouble, in no known form
    TOTAL = 7
    ERROR = 8
    FAILED_TEST = 9


FAILURES = (Kind.FAILED_TEST, Kind.ERROR)


class OutputLine(NamedTuple):
    number: int  # from 1
    text: str
    body: str  # without what a task runner or a CI log puts before every line
    kind: Kind
    source: str = ""  # the task or container that wrote it, where a runner mixes the lines of several

    @property
    def indent(self) -> int:
        return len(self.body[:80].expandtabs(4)) - len(self.body[:80].expandtabs(4).lstrip())


_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T\ ])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d|\ [AP]M)?"
_STAMP = re.compile(rf"{_TIME}|(?<=\d\ )\d+\.\d+\ $", re.VERBOSE)
_PREFIX = re.compile(
    rf"""(?:[^\t]{{1,80}}\t[^\t]{{1,80}}\t)?\ufeff?(?:{_TIME}|\[{_TIME}\])(?:\ \d\d[OE]\+?)?(?:\ |$)    # CI logs
      | \[(?!(?i:error|fatal|fail|warn|crit))[\w:.@/-]{{1,60}}\]:?(?:\ +\|)?(?:\ |$)    # mise, concurrently, Yarn, act
      | [a-z@][\w.:@/-]{{0,60}}(?<!:)\ +\|(?:\ |$)                                      # Compose, Foreman, moon
      | (?!(?i:error|fatal|warn\w*|npm):)                                          # Turborepo
        [@\w/.-]{{1,60}}[:\#][a-z][\w-]{{0,40}}(?::[a-z][\w-]*){{0,3}}:(?:\ |$)
      | \#\d{{1,3}}\ \d+\.\d+\                                                          # BuildKit
      | │(?:\ (?![^─-╿]{{0,400}}[─-╿])|$)                                               # a box, no table or tree
    """,
    re.VERBOSE,
)
# Nx's `api: ` and pnpm's `packages/api test: ` look like the start of a message, so a line's own form comes first.
_LIKELY_PREFIX = re.compile(
    r"(?!expected|received|actual|got|want|left|right|\S+\.\w+:$)[@a-z.][\w@/.-]{0,60}(?: [a-z][\w:-]{0,40})?:(?: |$)"
)
_PLACE = r"(?:[A-Za-z]:)?[^\s:()]{0,240}\.[A-Za-z]\w{0,9}(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)|:\[\d+,\d+\])"
LOCATION = re.compile(rf'{_PLACE}|File "[^"]+", line \d+|\bon \S+ line \d+')

# The first that fits the start of the line decides.
_FORMS = {
    Kind.TOTAL: r"""
          [=\ ]*(?:Ran\ |Found\ |Checked\ |Executed\ |[✖✗×]\ )?\d[\d,]*\ (?:\w+\ )?
          (?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|skip(?:ped)?|pending|todo|errors?|warnings?|problems?|issues?
            |tests?|examples?|specs?|runs|offenses?|vulnerabilit(?:y|ies)|files?\ (?:changed|inspected|in|would|left))\b
        | (?:Tests?(?:\ run|\ Suites|\ Files|\ summary)?|Suites|Specs|Total\ tests):?\ +\d | test\ result:
        | (?:\[\w+\]\ )?(?:Tests\ run:\ \d|BUILD\ (?:SUCCESS|FAIL)) | (?:OK|PASS|FAIL(?:ED|URES!)?)(?:\ \(.*\))?$
        | [#ℹ]\ (?:tests|pass|fail|skipped)\ \d | (?:Passed|Failed)!\ | \d+%\ tests\ passed | Summary\ \[
        | (?:added|removed|changed|audited|found|Installed|Resolved)\ \d+\ \w*\ ?(?:package|vulner)
        | Successfully\ (?:installed|built) | Success:\ | All\ checks\ passed | (?:✓\ )?(?:[Bb]uilt|Done)\ in\ \d
        | Finished\ .{0,60}target | Build\ (?:succeeded|FAILED) | (?:✓\ )?Compiled\ successfully | TOTAL\ +\d
        | Plan:\ \d+\ to\ | (?:Apply|Destroy)\ complete!
        | Exit\ code:?\ +\d | Command\ exited\ with\ code | \[[\w/.-]+\ (?:\(root-commit\)\ )?[0-9a-f]{7,}\]\ \S
    """,
    Kind.ROUTINE: r"""
          [✓✔√]\  | ok\ +\S | \(pass\) | \(skip\) | PASS(?:ED)?\b | ---\ (?:PASS|SKIP) | ===\ (?:RUN|PAUSE|CONT|NAME)
        | \[\ +(?:OK|RUN)\ +\] | \?\ +\t | .{1,300}\ \.\.\.\ (?:ok|skipped.*|ignored)$
        | \S+::.*\ (?:PASSED|SKIPPED|XFAIL) | \[gw\d+\].{0,12}PASSED | (?:\S+\ )?[.sxXFE]+\ +\[\ *\d+%\]$
        | (?:go:\ )?[Dd]ownload(?:ing|ed)\  | Compiling\ \S+\ v | Checking\ \S+\ v | Collecting\ \S
        | Requirement\ already | Using\ cached | (?:Get|Hit):\d | Unpacking\ \S | Setting\ up\ \S+\ \(
        | Selecting\ previously | Preparing\ to\ unpack | Progress:\ resolved | \W+$
        | (?:remote:\ )?\w+\ (?:objects|deltas):\ +\d+%
    """,
    Kind.SOURCE: r"(?:>\ *)?(?:\d++\ *+){0,2}[|│](?:\ |$)",
    Kind.FRAME: r"""
          at\ .*(?::\d+|\)$) | File\ ".+",\ line\ \d | \S+\.go:\d+(?:\ \+0x\w+)?$
        | [\w./*()\[\]-]+\((?:0x|\{0x|\.\.\.\)).*$ | [\w/-]+\.[\w./*()-]+\(\)$
        | (?:from|\#)\ \S+:\d+:in\  | \#\d+\ +(?:0x|/) | \d+:\ +(?:0x|\w+::) | ❯\ (?:\S+\ )?\S+:\d+:\d+$ | -->\ \S
        | created\ by\ \S | \S+\.py:\d+:(?:\ in\ \S+)?$ | goroutine\ \d+\ \[ | Traceback\ \(most | on\ \S+\ line\ \d
    """,
    Kind.FAILED_TEST: r"""
          ---\ FAIL | FAIL(?:ED)?:?\s+\S | ERROR:?\ \S+(?:\.py\b|\ \([\w.]+\)$) | \(fail\) | not\ ok\b | [✕✗✘✖×❌]\ ?\S
        | ●\ (?!Console) | .{1,300}\ (?:\.\.\.\ (?:FAIL|ERROR)|FAILED\b|\*\*\*Failed) | \S+::.*\ ERROR\b | \d{1,4}\)\ \S
        | _{3,}\ .+\ _{3,}$ | ----\ \S+\ stdout | \[\ +FAILED\ +\] | rspec\ \./ | Failed\ [\w.]+.*\[.*s\]$
        | (?:Failure|Error):$
    """,
    Kind.WARNING: rf"""
          (?:{_PLACE}:?\ (?:-\ )?|\d+:\d+\ +|npm\ |\[)?(?i:warn(?:ing)?|note|help|hint)\b | (?:{_PLACE}:\ )?\w+Warning:
        | ⚠ | !\ (?!\[)
    """,
    Kind.ERROR: rf"""
          (?:Uncaught\ |Caused\ by:\ |Unhandled\ )?[\w.$:]*(?:Error|Exception|Exit|Interrupt)
          (?:\ ?\[\w+\])?(?::|$|\ in\ thread)
        | E\ {{2,}}\S | [EF]:\ | e:\ | [EF]\d{{4}}\ \d | panic: | thread\ '.*panicked | assertion\b.*failed
        | (?:\[|\#\#\[|::)?(?i:error|fatal|err|critical)(?:\[\w+\]|\ [A-Z]+\d+|\ error)?
          (?:[:!\]]|\ in\ \S|\ -\ |\ Command)
        | {_PLACE}:?\s+(?:-\ )?\S | \d+:\d+\ +(?:error\b|✖) | Failure/Error:
        | \^-*\^?\ SC\d | In\ \S+\ line\ \d+:$ | \S*(?:Docker|Make|Gem|Rake)file:\d+:?\ \S
        | (?:at\ )?\S+\ (?:format|organizeImports|parse|lint/\S+)\ .*━━
        | [A-Z]{{1,5}}\d{{3,4}}\ (?:\[\*\]\ )?[A-Z`] | npm\ (?:ERR!|error) | g?make(?:\[\d+\])?:\ \*\*\* | ELIFECYCLE
        | ERR_\w+ | CONFLICT\ \( | !\ \[(?:remote\ )?rejected | Segmentation\ fault | Killed$ | Aborted
        | exit\ status\ [1-9] | Failed\ to\ \w | Would\ reformat | Module\ not\ found | CMake\ Error
        | \*\ What\ went\ wrong | WARNING:\ DATA\ RACE
    """,
}
_FORM = re.compile("|".join(f"(?P<{kind.name}>{form}\n)" for kind, form in _FORMS.items()), re.VERBOSE)
_ERROR_WITHIN = re.compile(
    r"""\b(?:ERROR|FATAL|CRITICAL|SEVERE|PANIC|FAILED|FAILURE|FAIL)\b | (?i:level"?[=:]\ ?"?(?:error|fatal|crit))
      | \berror(?:\[\w+\]|\ [A-Z]+\d+)?:\ \S | \w(?:Error|Exception):\ \S | \[(?:error|crit|emerg)\]
      | command\ not\ found | No\ such\ file\ or | Permission\ denied | undefined\ reference | core\ dumped
      | No\ module\ named""",
    re.VERBOSE,
)
_TROUBLE = re.compile(
    r"""(?<![\w/.-])(?<!\bno\ )(?<!\b0\ )
    (?:errors?|fail(?:s|ed|ure|ures|ing)?|fatal|exception|panic(?:ked)?|cannot|can't|could\ not|couldn't|unable\ to
      |denied|refused|rejected|not\ found|no\ such|timed\ out|invalid|unexpected|mismatch|abort(?:ed)?
      |crash(?:ed)?|killed|out\ of\ memory|segfault|deadlock|corrupt(?:ed)?|not\ permitted
      |unresolved|no\ space\ left)
    (?![\w/-]|\.\w|"?[=:]\ ?(?:0|null|nil|none|false|\[\])(?!\w))""",
    re.VERBOSE,
)
_WARNING_WITHIN = re.compile(r"\bwarn(?:ing)?\b|\bdeprecat")

_LEADING_TIME = re.compile(rf"^\S{{0,30}}?\ ?(?=\d)({_TIME})", re.VERBOSE)
_INCIDENTAL = re.compile(r"(?: \(| \[)\d+(?:\.\d+)? ?m?s[\])]$|(?<=at )0x[0-9a-f]{6,}|\b0xc0[0-9a-f]{8}")
_DIGITS = str.maketrans("23456789", "11111111")  # no form tells these apart, so lines can share a verdict
_VARIABLE = re.compile(r"(?<![\w-])[a-z_-]*+\d[\w-]*+|\d+|\"[^\"]{0,80}\"|'[^' ]{0,80}'")


def visible(raw: str) -> str:
    """What a terminal would be left showing: of a progress bar, only its last state."""
    text = clean(raw).rstrip("\r")
    return printable(text.rpartition("\r")[2]).lstrip("\ufeff").rstrip()


def read(number: int, raw: str) -> OutputLine:
    text = visible(raw)
    start, kind = _judged(text[:_SEARCHED].translate(_DIGITS))
    return OutputLine(number, text, text[start:], kind, _source(text[:start]) if start else "")


def identity(line: OutputLine) -> str:
    """The same for two reports of one thing, which differ only in when, how long and where in memory."""
    words = line.body.strip()
    if time := _LEADING_TIME.match(words):
        words = words[: time.start(1)] + words[time.end(1) :]
    return line.source + (_INCIDENTAL.sub("", words) if words.endswith(("s)", "s]")) or "0x" in words else words)


def template(line: OutputLine) -> str:
    """The same for lines that one print statement wrote."""
    return _VARIABLE.sub("#", line.body.strip()[:160])


@lru_cache(maxsize=1024)
def _judged(text: str) -> tuple[int, Kind]:
    """Where its prefix ends, and what the rest is."""
    body = _unprefixed(text)
    form = _form(words := body.lstrip())
    if form is None and (prefix := _LIKELY_PREFIX.match(body)):
        body = _unprefixed(body[prefix.end() :])
        form = _form(body.lstrip()) or (None if body or _TROUBLE.search(words) else Kind.ROUTINE)
    return len(text) - len(body), _tone(words) if form is None else form


@lru_cache(maxsize=256)
def _source(prefix: str) -> str:
    return _STAMP.sub("", prefix).strip()


def _unprefixed(text: str) -> str:
    for _ in range(3):
        if not (prefix := _PREFIX.match(text)):
            break
        text = text[prefix.end() :]
    return text


def _form(words: str) -> Kind | None:
    if not words:
        return Kind.BLANK
    form = _FORM.match(words[:JUDGED])
    return Kind[form.lastgroup or ""] if form else None


def _tone(words: str) -> Kind:
    lower = words[:JUDGED].lower()
    if _ERROR_WITHIN.search(words[:_SEARCHED]):
        return Kind.ERROR
    if _TROUBLE.search(lower):
        return Kind.COMPLAINT
    return Kind.WARNING if _WARNING_WITHIN.search(lower) else Kind.PLAIN


def trouble_at(text: str) -> int:
    """Where in a long line its first word of trouble stands, or -1."""
    found = _ERROR_WITHIN.search(text[:_SEARCHED]) or _TROUBLE.search(text[:_SEARCHED].lower())
    return found.start() if found else -1
