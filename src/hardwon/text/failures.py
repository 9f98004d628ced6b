"""Reads failure out of a command's output: whether a pipe hid one, and which line says what went wrong.

Every tool hook imports this, so a pattern is compiled only when it is first needed.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Literal

from hardwon.core.model import ToolCall
from hardwon.text.plain import one_line

# "usage": the command itself was wrong. "code": a test or a checker found fault with the code. "bare": no cause given.
Nature = Literal["usage", "code", "bare", "other"]

_SCANNED = 20_000  # characters at each end of a long output
_MAX_LINE = 240
_SHORT = 2000
_MAX_CAUSES = 20

# Lines that tools print only when they fail.
_DIAGNOSTIC = r"""
      \S{1,200}?(?:\(\d+,\d+\)|:\d+(?::\d+)?):?(?:\ -)?\ (?:fatal\ )?error\b
    | (?:\./)?[\w/.-]{1,200}\.go:\d+:\d+:\ \S | \d+:\d+\ +error\ | \S{1,200}\.py:\d+:\d+:\ [A-Z]+\d+\b
    | [A-Z]{1,4}\d{3,4}\ .{1,200}\n\ *-->\ | Would\ reformat:\ | \[warn\]\ Code\ style\ issues
    | (?:at\ )?\S{1,200}\ (?:format|parse|organizeImports|(?:lint|assist)/)[^\n━]{0,100}━+\n\s{0,8}[×✖]
"""
_CAUSE = rf"""
      (?:[\w.]*(?:Error|Exception))(?:\ \[\w+\])?:\ \S | E\ {{3}}\S | panic:\ | thread\ '.{{0,80}}panicked\ at
    | (?:error|fatal)(?:\[\w+\]|\ TS\d+)?:\ \S | {_DIAGNOSTIC}
    | \S{{1,80}}:(?:\ line\ \d+:|\ ?\d+:)?\ (?:\S{{1,80}}:\ )?command\ not\ found
    | \S{{0,20}}sh:\ \d+:\ \S+:\ not\ found
    | \S{{0,20}}sh:(?:\ line\ \d+:|\ ?\d+:)?\ (?:\S{{1,200}}:\ Permission\ denied|permission\ denied:) | FATAL\ ERROR:
    | \S{{1,20}}:\ no\ matches\ found:
    | \S{{1,80}}:\ No\ module\ named\ \S | npm\ (?:ERR!|error)\ (?:Missing\ script|ERESOLVE|Unsupported|notsup|404)
    | \W?ERR_PNPM_
    | make(?:\[\d+\])?:\ \*\*\*\ No\ (?:rule|targets) | The\ following\ paths\ are\ ignored
    | !\ \[(?:remote\ )?rejected\] | (?<=\n)[A-Z]\w+Error$
"""
_OBSTACLE = r"""
    .{0,300}?(?:not\ permitted|[Pp]ermission\ denied|[Cc]onnection\ refused|no\ such\ host|command\ not\ found
        |No\ module\ named|Cannot\ find\ module|already\ in\ use)
"""
_FAILED_TEST = r"""
      ---\ FAIL:\ | FAILED\ \S | (?:FAIL|ERROR):\ \w+\ \( | \(fail\)\ | not\ ok\ \d | test\ \S+\ \.\.\.\ FAILED
    | ●\ .{1,200}›
"""
_VERDICT = r"""
      FAIL(?:ED)?(?:\s|$) | Traceback\ \(most\ recent\ call\ last\) | npm\ (?:ERR!|error\ ) | make(?:\[\d+\])?:\ \*\*\*
    | =*\ ?(?:\d+\ \w+,\ )*[1-9]\d*\ (?:failed|failing|fail|errors?)(?:,|\ in\ \d|\ \(|\ \||$)
    | (?:Tests?|Test\ Suites|Test\ Files):?\ +[1-9]\d*\ failed | test\ result:\ FAILED | [#ℹ]\ fail\ [1-9]
    | Found\ [1-9]\d*\ errors?(?!.{0,30}\ 0\ remaining) | ✖\ \d+\ problems?\ \([1-9] | BUILD\ FAIL | [1-9]\d*\ issues:$
    | \d+\ examples?,\ [1-9]\d*\ failure | ELIFECYCLE | (?:\[\S+\]\ )?ERROR\ task\ failed | exit\ status\ [1-9]
"""
_PASSED = (
    r"0\ fail$ | OK(?:\ \(.*\))?$ | PASS$ | =*\ ?\d+\ pass(?:ed|ing)\b(?!.*(?:fail|error)) | Tests:?\ +\d+\ passed"
)
_WARNING = r"(?:at\ )?\S{1,200}:\d+:\d+\ lint/"  # fails a run that allows no warnings
# Task runners put `[task] ` before each line. A leading newline lets `re` skip from line to line.
_LINE_START = r"\n[ \t]{0,12}(?:\[[\w:.-]{1,40}\][ \t]{1,12})?"

_COMPLAINT = r"""(?ix)error|fail|fatal|cannot|can't|could\ not|not\ found|no\ such|denied|invalid|illegal|unknown|unable
    |timed\ out|not\ permitted|refused"""
# A wrapper's report that its child failed says nothing about why.
_BANNER = r"exited with code \d|Some \w+ were emitted|^error: (?:script|Recipe) |script failed \(code|^FAILED: \w+ \w+$"
_NOT_A_COMPLAINT = r"\$ |> |hint:|\s{4}|\s+--?\w|\s*(?:i |ℹ|help:|note:|\d+ +[│|]|0 fail)"
# How Bun prints an error that was caught and logged, as tests of error handling do.
_LOGGED = r"\n(error: .*)\n(?:.*\n){0,4}?\s+at .*[._](?:test|spec)\.[jt]sx?\b"
_NOT_RUN = (
    "Sibling tool call",
    "Cancelled: parallel",
    "write_stdin failed",
    "failed to parse func",
    "exec_command failed",
    "Permission for",
)
_TEST_RUN = r"\b(?:test|pytest|jest|vitest)\b"
_USAGE = r"""(?ix)command\ (?:\S+\ )?not\ found | sh:\ \d+:\ \S+:\ not\ found | is\ not\ recognized\ as
    | (?:unrecogni[sz]ed|unknown|illegal|invalid|unexpected|no\ such)\ (?:sub)?(?:command|option|flag|argument|switch)
    | missing\ script | script\ not\ found | no\ rule\ to\ make | unknown\ json\ field
    | no\ matches\ found: | flag\ provided\ but\ not\ defined"""
_REFUSAL = r"(?i)\s*(?:error|\S{0,20}sh|\(eval\)):[^\n]*"
_REFUSED_WORD = r"""(?<=['"])[^\s'"]+(?=['"])|(?<=: )\S+$|\S+(?=: (?:command )?not found$)"""
_UNREACHABLE = r"lookup (\S+): no such host|[Cc]ould not resolve host:? ([\w.-]+)|(?:ENOTFOUND|EAI_AGAIN) ([\w.-]+)"
_ASSERTION = r"Assertion(?:Failed)?Error|^E +assert|expect\(|^error\[E\d|Timeout of \d+ms|^(?:E +)?(?:Syntax|Name)Error"

# The same complaint in each shell's words, and names that differ each time.
_REWORDED = (
    (r"^(?:\[[\w:.-]+\] (?=\S+[:(]\d)|E +)", ""),
    (r"^.*command not found: (\S+)$|^(?:.*: )?(\S+): (?:command )?not found$", r"command not found: \1\2"),
    (r"(?<= )(?:lint|assist)/(?:\w+/)?", ""),
    (r"^\S+\.\w+(?:\(\d+,\d+\)|(?::\d+)+):? (?:- )?|^\S+ (?=(?:format|organizeImports): )", ""),
    (r"^(Would reformat):.*|(\[rejected\]) \S+ -> \S+|\b(branch) (?:'[^']+'|\S+(?= has no))", r"\1\2\3"),
    (r" [\[(][\d.]+m?s[\])]$|refs/heads/[^\s']+| from '/.*", ""),
    (rf"^.*(?:{_UNREACHABLE}).*", r"cannot resolve host \1\2\3"),
    (r"^\S+ (no matches found: )(?:(--[\w-]+)=.*|(http)s?://.*)?", r"\1\2\3"),
)
_VARYING = r"""(?x)(?<![^\s'"`(])(?:[A-Za-z]:)?[\w.~-]*+[/\\]\S*[/\\]
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b | \b0x[0-9a-f]+ | \b(?=[a-f]*\d)[0-9a-f]{7,}\b
    | (?<![A-Za-z\d])\d+(?:\.\d+)*"""

_compiled = cache(re.compile)


def has_failed(call: ToolCall) -> bool:
    if call.action == "shell" and call.status in ("ok", "unknown"):
        return hides_failure(call.subject, call.output, exit_code_known=call.status == "ok")
    return call.status == "failed"


@lru_cache(maxsize=1)  # several advisers ask about the same call
def hides_failure(command: str, output: str, *, exit_code_known: bool) -> bool:
    """Whether a command that was not reported as failed did fail, as `pytest | tail` can."""
    if exit_code_known and not any(mark in command for mark in "|;\n"):
        return False
    # Any program may have been called wrongly. It says so at once, and briefly, and names part of the command.
    said = _compiled(_REFUSAL).match(output) if len(output) < _SHORT else None
    named = _compiled(_REFUSED_WORD).findall(said[0]) if said and nature(said[0]) == "usage" else ()
    if any(word in command for word in named):
        return True
    from hardwon.shell import purposes

    if not purposes.may_report_failures(command[:_SCANNED]) or not _tells_of_failure(command, output):
        return False
    from hardwon.shell.script import invocations  # last, since it loads the parser

    return any(map(purposes.reports_its_own_failures, invocations(command[:_SCANNED])))


def _tells_of_failure(command: str, output: str) -> bool:
    text = _ends(output)
    if _lines(_FAILED_TEST).search(text) or _lines(_VERDICT).search(text):
        return True
    # Passing tests often log the errors that they provoke, and `head` or `grep` may have cut the summary off.
    text = _after_passes(text)
    tested = _compiled(_TEST_RUN).search(command) and _compiled(r"\| *(?:head|grep|rg)\b").search(command)
    return any(
        not tested or nature(line) in ("usage", "code") or not line.lower().startswith("error: ")
        for line in _found(_CAUSE, text)
    ) or bool(_compiled(r'\nerror: script "').search(text))


def error_line(output: str) -> str:
    """The line that best says what went wrong. The first line is often only a banner."""
    whole = _ends(output)
    rest = _after_passes(whole)  # in `test && lint`, what the passing tests logged is not the error
    for text in dict.fromkeys((rest, whole)):
        # Bun gives a failed test's error in the same form as a logged one, so its name says more.
        first = (r"\(fail\)\ ",) if "(fail) " in text else ()
        for rule in (*first, _CAUSE, _FAILED_TEST, _VERDICT, _WARNING):
            if line := next(_found(rule, text), ""):
                return line
        if line := _complaint(text):
            return line
    return one_line(whole.rstrip().rpartition("\n")[2], _MAX_LINE)


def other_causes(output: str) -> list[str]:
    """The first few lines that tell of trouble with the surroundings, which another error may have come ahead of."""
    return list(islice(_found(_OBSTACLE, _after_passes(_ends(output))), _MAX_CAUSES))


def signature(error: str) -> str:
    """An error line without what differs between two occurrences of it: places, numbers, addresses, the shell."""
    error = one_line(error)
    for pattern, replacement in _REWORDED:
        error = _compiled(pattern).sub(replacement, error)
    return " ".join(_compiled(_VARYING).sub("", error).lower().split())[:160]


def nature(error: str) -> Nature:
    line = f"\n{error}\n"
    if _compiled(_UNREACHABLE + r"|^\[\S+\] ERROR task failed").search(error):
        return "other"
    if _lines(_DIAGNOSTIC).match(line) or _lines(_FAILED_TEST).match(line) or _compiled(_ASSERTION).search(error):
        return "code"
    if _compiled(r"\S+ (?:format|parse|organizeImports|(?:lint|assist)/\S+)(?: FIXABLE)?: |[A-Z]+\d{3,4} ").match(
        error
    ):
        return "code"
    if _compiled(_USAGE).search(error):
        return "usage"
    unexplained = _lines(_VERDICT).match(line) or _compiled(_BANNER).search(error)
    return "bare" if (unexplained and not _lines(_CAUSE).match(line)) or len(signature(error)) < 12 else "other"


def was_run(error: str) -> bool:
    """False when the host itself refused or cancelled the call, which then says nothing about the command."""
    return not error.startswith(_NOT_RUN)


@cache
def _lines(rule: str) -> re.Pattern[str]:
    return re.compile(f"{_LINE_START}(?:{rule}\n)", re.VERBOSE | re.MULTILINE)


def _found(rule: str, text: str) -> Iterator[str]:
    logged = None
    for match in _lines(rule).finditer(text):
        logged = set(_compiled(_LOGGED).findall(text)) if logged is None else logged
        start = match.start() + 1
        line, _, rest = text[start : start + 2000].partition("\n")
        if not _compiled(_BANNER).search(line) and line not in logged:
            yield _with_sequel(line, rest)


def _with_sequel(line: str, rest: str) -> str:
    """A heading means little without the line under it."""
    if line.rstrip().endswith((":", "━")) and not line.endswith(" issues:"):
        sequel = rest.lstrip().partition("\n")[0].lstrip("×✖! ")
        line = f"{line.strip(' :━').removeprefix('at ')}: {sequel}"
    return one_line(line, _MAX_LINE)


def _complaint(text: str) -> str:
    lines = text.replace("<tool_use_error>", "").replace("</tool_use_error>", "").split("\n")
    found = [
        line for line in lines if _compiled(_COMPLAINT).search(line) and not _compiled(_NOT_A_COMPLAINT).match(line)
    ]
    if not found and "<tool_use_error>" in text:
        found = list(filter(str.strip, lines))
    return one_line(min(found, key=lambda line: bool(_compiled(_BANNER).search(line)), default=""), _MAX_LINE)


def _after_passes(text: str) -> str:
    ends = [match.end() for match in _lines(_PASSED).finditer(text)]
    # One suite may pass after another has failed.
    if not ends or _lines(_FAILED_TEST).search(text, 0, ends[-1]) or _lines(_VERDICT).search(text, 0, ends[-1]):
        return text
    return text[text.find("\n", ends[-1]) :]


def _ends(output: str) -> str:
    if len(output) > 2 * _SCANNED:
        output = output[:_SCANNED] + "\n" + output[-_SCANNED:]
    return f"\n{output}\n"
