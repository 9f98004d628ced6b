"""Reads failure out of a command's output: whether a pipe hid one, and which line says what went wrong.

Every tool hook imports this, so a pattern is compiled only when it is first needed.
"""

import re
from collections import Counter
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
_REPEATED_LABEL = 3  # lines

# What Turborepo, pnpm, Compose, BuildKit and CI logs put before each line.
_PREFIX = r"""(?x)\n(?:
      (?!(?i:error|fatal|warn\w*|npm):)[@\w/.-]{1,60}[:\#][a-z][\w-]{0,40}(?::[a-z][\w-]*){0,3}:(?:\ |(?=\n))
    | [\w.@-]{1,30}/[\w/.-]{1,60}(?<!\.sh)\ (?:test|build|lint|typecheck)[\w:-]{0,30}:\ | [a-z][\w.-]{0,60}\ +\|\ +
    | \#\d{1,3}\ \d+\.\d+\ | (?:[^\t\n]{1,80}\t[^\t\n]{1,80}\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\ )"""
# Nx's `api: ` looks like the start of a message, and is told from one by coming again and again.
_LABEL = r"\n((?!error|fatal|warn|hint|note|help|\w*sh:)[@a-z][\w@/-]{0,60}(?: [a-z][\w:-]{0,40})?: )(.*)"
# A test's name may hold any word, and a test that passes may log any error.
_PASSING = r"""(?x)\n[ \t]{0,16}(?:
      (?:\((?:pass|skip|todo)\)|[✓✔√↓○]|ok\s|PASS\ |---\ (?:PASS|SKIP):|===\ (?:RUN|PAUSE|CONT)|\#\ Subtest:).*
    | .{1,300}(?:\ \.\.\.\ (?:ok|ignored)|\ (?:PASSED|SKIPPED|XFAIL)\b.*|[.)](?:Passed|Skipped)
        |\t(?:pass|pending|skipping)\t.*)(?=\n)
    | (?:std(?:err|out)\ \|\ |console\.(?:error|warn|log)(?=\n)).*(?:\n(?!\S*\ ?(?:FAIL|×|❯)).+){0,30})"""

# Lines that tools print only when they fail.
_DIAGNOSTIC = r"""
      \S{1,200}?(?:\(\d+,\d+\)|:\d+(?::\d+)?):?(?:\ -)?\ (?:fatal\ )?error\b
    | (?:\./)?[\w/.-]{1,200}\.go:\d+:\d+:\ \S | \d+:\d+\ +error\ | \S{1,200}\.py:\d+:\d+:\ [A-Z]+\d+\b
    | [A-Z]{1,4}\d{3,4}\ .{1,200}\n\ *-->\ | [Ww]ould\ reformat:?\ | \[warn\]\ Code\ style\ issues
    | Diff\ in\ \S+(?::|\ at\ line\ )\d | [1-9]\d*\ files?\ would\ be\ reformatted
    | (?:at\ )?\S{1,200}\ (?:format|parse|organizeImports|(?:lint|assist)/)[^\n━]{0,100}━+\n\s{0,8}[×✖]
"""
_CAUSE = rf"""
      (?:\S{{1,200}}:\d+:\ )?(?:[\w.]|::)*(?:Error|Exception)(?:\ \[\w+\])?:\ \S | E\ {{3}}\S | panic:\ \S
    | thread\ '.{{0,200}}panicked\ at | \S{{1,200}}:\d+:in\ .{{1,300}}\([A-Z][\w:]+\)$ | \S{{1,200}}:\d+:\ \*\*\*
    | (?:error|fatal)(?:\[\w+\]|\ TS\d+)?:\ \S | {_DIAGNOSTIC}
    | \S{{1,80}}:(?:\ line\ \d+:|\ ?\d+:)?\ (?:\S{{1,80}}:\ )?command\ not\ found
    | \S{{0,20}}sh:\ \d+:\ \S+:\ not\ found
    | \S{{0,20}}sh:(?:\ line\ \d+:|\ ?\d+:)?\ (?:\S{{1,200}}:\ Permission\ denied|permission\ denied:) | FATAL\ ERROR:
    | \S{{1,20}}:\ no\ matches\ found: | \S{{1,200}}:\ line\ \d+:\ \w+:\ (?:unbound|parameter)
    | \S{{1,80}}:\ No\ module\ named\ \S | npm\ (?:ERR!|error)\ (?:Missing\ script|ERESOLVE|Unsupported|notsup|404)
    | \W?ERR_PNPM_
    | make(?:\[\d+\])?:\ \*\*\*\ No\ (?:rule|targets) | The\ following\ paths\ are\ ignored
    | !\ \[(?:remote\ )?rejected\] | (?<=\n)[A-Z]\w+Error$
"""
_OBSTACLE = r"""
    .{0,300}?(?:not\ permitted|[Pp]ermission\ denied|[Cc]onnection\ refused|no\ such\ host|command\ not\ found
        |No\ module\ named|Cannot\ find\ module|already\ in\ use|ECONNREFUSED|connect\ to\ the\ Docker\ daemon)
"""
_FAILED_TEST = r"""
      ---\ FAIL:\ | FAILED\ \S | (?:FAIL|ERROR):\ \w+\ \( | \(fail\)\ | not\ ok\ \d | test\ \S+\ \.\.\.\ FAILED
    | ●\ .{1,200}› | FAIL\ +\S+\ >\ \S
"""
_TOTAL = r"""
      FAIL(?:ED)?(?:\s|$)
    | =*\ ?(?:\d+\ \w+,\ )*[1-9]\d*\ (?:failed|failing|fail|errors?)(?:,|\ in\ \d|\ \(|\ \||$)
    | (?:Tests?|Test\ Suites|Test\ Files):?\ +[1-9]\d*\ failed | test\ result:\ FAILED | [#ℹ]\ fail\ [1-9]
    | Found\ [1-9]\d*\ errors?(?!.{0,30}\ 0\ remaining) | ✖\ \d+\ problems?\ \([1-9] | BUILD\ FAIL | [1-9]\d*\ issues:$
    | \d+\ examples?,\ [1-9]\d*\ failure
"""
_HOOK = r"\w.{0,70}?\.{3,}Failed$"  # pre-commit's
# What is said by whatever started the program, after the program's own last words.
_GAVE_UP = r"""
      Traceback\ \(most\ recent\ call\ last\) | npm\ (?:ERR!|error\ ) | g?make(?:\[\d+\])?:\ \*\*\* | ELIFECYCLE
    | (?:\[\S+\]\ )?ERROR\ task\ failed | [Ee]xit\ status\ [1-9] | error:\ (?:script|[Rr]ecipe|test\ (?:run\ )?failed)
    | error:\ (?:could\ not\ compile|\d+\ targets?\ failed) | error\ Command\ failed | \W?ERR_PNPM_RECURSIVE_RUN
    | husky\ -\ .*(?:failed|exited) | error:\ (?:failed\ to\ push\ some|aborting\ due) | Error:\ Command\ failed
    | ERROR:?\ +(?:run\ failed|command\ finished) | task:\ Failed\ to\ run | rake\ aborted | ERROR\ conda\.cli
"""
_VERDICT = f"{_TOTAL} | {_HOOK} | {_GAVE_UP}"
_PASSED = (
    r"0\ fail$ | OK(?:\ \(.*\))?$ | PASS$ | =*\ ?\d+\ pass(?:ed|ing)\b(?!.*(?:fail|error)) | Tests:?\ +\d+\ passed"
)
_WARNING = r"(?:at\ )?\S{1,200}:\d+:\d+\ lint/"  # fails a run that allows no warnings
# Task runners put `[task] ` before each line. A leading newline lets `re` skip from line to line.
_LINE_START = r"\n[ \t]{0,12}(?:\[[\w:.-]{1,40}\][ \t]{1,12})?"

_COMPLAINT = r"""(?ix)(?<![\w/.-])(?:errors?|fail(?:s|ed|ure)?|fatal|cannot|can't|could\ ?n[o']t|no\ such|denied|invalid
    |illegal|unknown|unable|timed\ out|refused|missing|unmatched|unrecogni[sz]ed|unsupported|unbound|already|read-only
    |not\ (?:found|permitted|set|a|installed|running|logged)|does\ ?n[o']t|must\ be|is\ required|requires|is\ a\ dir\w+
    |expired|bad\ \w+)(?![\w/-]|\.\w)|(?-i:\wError\b|\bE(?:NOENT|ACCES|PERM|CONN[A-Z]+|ADDRINUSE)\b)"""
_SHELL_SAYS = r"(?:\S{0,20}sh|\(eval\))(?::\w+)?(?::\d+|: line \d+|: -c: line \d+)?: "
_PROGRAM_SAYS = r"[\w./-]{1,80}(?::\d+)*: |(?i:error|fatal|unknown|invalid|cannot|could not|failed to|unable)\b"
# A wrapper's report that its child failed says nothing about why.
_BANNER = r"""(?x)exited\ with\ code\ \d | Some\ \w+\ were\ emitted | script\ failed\ \(code | ^FAILED:\ \w+\ \w+$
    | ^error:\ (?:script\ |[Rr]ecipe\ |test\ (?:run\ )?failed|could\ not\ compile|aborting\ due|\d+\ targets?\ failed)
    | ERR_PNPM_RECURSIVE_RUN | CalledProcessError | ^Error:\ Command\ failed | ^error:\ failed\ to\ push\ some"""
# Echoed commands, advice, warnings, help texts and source code.
_NOT_A_COMPLAINT = r"""(?x)[$>+#]\ | \s{4} | \W*$ | [-=]{2} | \S{1,200}:\d+:\S{0,80}[^\s:]\s
    | For\ more\ info | \w+\ +=\  | (?:Finished|Done)\ in
    | \s*(?:[-\[]-?\w|i\ |ℹ|(?i:hint|help|note|warn(?:ing)?)\b|\d+\ *[│|\t]|0\ fail|//)
    | .*(?:[;{},(\[]$|:\ (?i:warning|note):|\b0\ (?:errors|failed))"""
_RAISED = r"\nTraceback \(most recent call last\):\n(?: .*\n)+(\S.*)"
# How Bun prints an error that was caught and logged, as tests of error handling do.
_LOGGED = r"\n(error: .*)\n(?:.*\n){0,4}?\s+at .*[._](?:test|spec)\.[jt]sx?\b"
_NOT_RUN = (
    "Sibling tool call",
    "Cancelled: parallel",
    "write_stdin failed",
    "failed to parse func",
    "exec_command failed",
    "Permission for",
    "Permission to use",
    "Hook PreToolUse",
    "PreToolUse:",
    "The client captured your",
    "Blocked: sleep",
)
_TEST_RUN = r"\b(?:test|pytest|jest|vitest)\b"
_USAGE = r"""(?ix)command\ (?:\S+\ )?not\ found | sh:\ \d+:\ \S+:\ not\ found | is\ not\ recognized\ as
    | (?:unrecogni[sz]ed|unknown|illegal|invalid|unexpected|no\ such)\ (?:sub)?(?:command|option|flag|argument|switch)
    | missing\ script | script\ not\ found | no\ rule\ to\ make | unknown\ json\ field
    | no\ matches\ found: | flag\ provided\ but\ not\ defined | unknown\ shorthand | does\ not\ support
    | ^(?:\S{0,20}sh|\(eval\)):.*(?:unmatched|parse\ error|bad\ substitution|read-only\ variable
        |(?:=\S*|event)\ not\ found)"""
_REFUSAL = rf"(?im)\A\s*(?:error:|unknown |[\w/]+: (?:unrec|illegal|invalid)).*|^{_SHELL_SAYS}.*"
_REFUSED_WORD = r"""(?<=['"`])[^\s'"`]+(?=['"`])|(?<=: )\S+$|\S+(?=:? (?:command )?not found$)|(?<= -- )\w$"""
_UNREACHABLE = r"lookup (\S+): no such host|[Cc]ould not resolve host:? ([\w.-]+)|(?:ENOTFOUND|EAI_AGAIN) ([\w.-]+)"
_ASSERTION = r"""(?x)Assertion(?:Failed)?Error | ^E\ +(?:assert|Failed:) | expect\( | ^error\[E\d | Timeout\ of\ \d+ms
    | ^(?:E\ +)?(?:Syntax|Name|Reference|TestingLibraryElement)Error | panicked\ at\ .*(?:assert|Test\ failed)"""

# The same complaint in each shell's words, and names that differ each time.
_REWORDED = (
    (r"^(?:\[[\w:.-]+\] (?=\S+[:(]\d)|E +)", ""),
    (r"^.*command not found: (\S+)$|^(?:.*: )?(\S+): (?:command )?not found$", r"command not found: \1\2"),
    (r"(?<= )(?:lint|assist)/(?:\w+/)?", ""),
    (r"^\S+\.\w+(?:\(\d+,\d+\)|(?::\d+)+)(?::in \S+)?:? (?:- )?|^\S+ (?=(?:format|organizeImports): )", ""),
    (r"^([Ww]ould reformat)\b.*|(\[rejected\]) \S+ -> \S+|\b(branch) (?:'[^']+'|\S+(?= has no))", r"\1\2\3"),
    (r"(unexpected argument) '[^-'][^']*'", r"\1"),
    (r"^\d+ files? would be reformatted.*", "would reformat"),
    (r"(Code style issues).*|(?<=: )(=)\S*( not found)|(no matches found: \().*", r"\1\2\3\4"),
    (r"(no matches found: )(?!--)\S+\?\w+=.*", r"\1http://"),
    (r"^Diff in .*", "a formatter shows a diff"),
    (r"^thread '\S+' (?:\(\d+\) )?(panicked) at \S+(?!.*assert)|^.*(files were modified by this hook)", r"\1\2"),
    (r"^.*\bcd:.*(?i:no such file or directory).*", "cd: no such file or directory"),
    (r"(pathspec) '[^']+'|(\.gitignore files):.*|(ambiguous argument) '[^']*?(\.\.)?[^'.]*'", r"\1\2\3\4"),
    # These numbers say which service is down, and what a server answered.
    (r"(ECONNREFUSED|dial tcp|onnect to|server at) .*?(?::|port )([12]?\d{3,4}|[3-9]\d{3})\b(?!:)", r"\1 port\2"),
    (r"(?i)\b(http|status(?: code)?)(?: error)?:? ([45]\d\d)\b", r"http\2"),
    (r" [\[(][\d.]+m?s[\])]$|refs/heads/[^\s']+| from '/.*", ""),
    (rf"^.*(?:{_UNREACHABLE}).*", r"cannot resolve host \1\2\3"),
    (r"^\S+ (no matches found: )(?:(--[\w-]+)=.*|(http)s?://.*)?", r"\1\2\3"),
    (rf"^{_SHELL_SAYS}", ""),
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
    refusals = _compiled(_REFUSAL).findall(output) if len(output) < _SHORT else ()
    named = (word for said in refusals if nature(said) == "usage" for word in _compiled(_REFUSED_WORD).findall(said))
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
    )


def error_line(output: str) -> str:
    """The line that best says what went wrong. The first line is often only a banner."""
    whole = _ends(output)
    rest = _after_passes(whole)  # in `test && lint`, what the passing tests logged is not the error
    for text in dict.fromkeys((rest, whole)):
        # Bun gives a failed test's error in the same form as a logged one, so its name says more.
        first = (r"\(fail\)\ ",) if "(fail) " in text else ()
        # What comes before a runner's report of the failed tests was only logged.
        report = _lines(r"FAIL\ | ●\ | ⎯+\ Failed | =+\ (?:FAILURES|ERRORS)").search(text)
        reported = [(_CAUSE, text[report.start() :])] if report else []
        rules = [(rule, text) for rule in (_CAUSE, _FAILED_TEST, _HOOK, _TOTAL, _WARNING)]
        for rule, part in (*((rule, text) for rule in first), *reported, *rules):
            if line := next(_found(rule, part), ""):
                return line
        if line := _complaint(text):
            return line
    last = whole.rstrip().rpartition("\n")[2]
    return one_line(last, _MAX_LINE) if _is_a_message(last) else ""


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
    is_verdict = _lines(_VERDICT).match(line) and not _lines(rf"{_CAUSE} | FAIL\ [A-Z][a-z]+\ [a-z]").match(line)
    unexplained = is_verdict or _compiled(_BANNER).search(error) or _compiled(_PASSING).match(line)
    return "bare" if unexplained or len(signature(error)) < 12 else "other"


def complains(line: str) -> bool:
    """False for a line that was taken for the error only because it came last."""
    return any(_compiled(words).search(line) for words in (_COMPLAINT, _USAGE)) or bool(
        _lines(f"{_CAUSE} | {_FAILED_TEST}").match(f"\n{line}\n")
    )


def is_the_shells(error: str) -> bool:
    """Whether the shell said it, and no program that the shell ran."""
    return bool(_compiled(_SHELL_SAYS).match(error))


def was_run(error: str) -> bool:
    """False when the host itself refused or cancelled the call, which then says nothing about the command."""
    return not error.startswith(_NOT_RUN) and "unavailable, so auto mode" not in error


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
    if place := _compiled(r" *--> (\S+:\d+:\d+)").match(rest) if line.startswith("error: ") else None:
        line = f"{place[1]}: {line}"  # Rust's compiler
    elif (
        "unexpected argument '" in line and "'-" not in line and (usage := _compiled(r"Usage: ([\w -]+)").search(rest))
    ):
        line = f"{line} in {usage[1]}"  # the argument differs each time, and only this tells the programs apart
    elif hook := _compiled(r"- hook id: (\S+)\n(?:- .*\n)*?- (files were modified.*)").match(rest):
        line = f"{hook[1]}: {hook[2]}"
    elif line.rstrip().endswith((":", "━")) and not line.endswith(" issues:") and not line.startswith("Diff in"):
        sequel = rest.lstrip().partition("\n")[0].lstrip("×✖! ")
        heading = _compiled(r"(?<=panicked at )\S*/").sub("", line.strip(" :━").removeprefix("at "))
        line = f"{heading}: {sequel}".removesuffix(": ")
    return one_line(line, _MAX_LINE)


def _complaint(text: str) -> str:
    """For an error of no known form: what the shell or a program said, and only then that something gave up."""
    lines = (text := text.replace("</tool_use_error>", "")).replace("<tool_use_error>", "").split("\n")
    gave_up = _lines(_GAVE_UP).search(text)
    said = [line for line in lines if _is_a_message(line) and not _is_a_banner(line)]
    found = [line for line in said if _compiled(_COMPLAINT).search(line) or _compiled(_USAGE).search(line)]
    ranked = (
        *_compiled(_RAISED).findall(text),
        *filter(_compiled(_SHELL_SAYS).match, said),
        *filter(_compiled(_PROGRAM_SAYS).match, found),
        *(found[::-1] if gave_up else found),
        *(said if "<tool_use_error>" in text else ()),
        *(line for line in said if line.lower().startswith("usage: ")),
        *(line for line in said if gave_up and line[-1] != ":" and text.endswith(f"\n{line}", 0, gave_up.start())),
        *filter(_is_a_banner, lines),
    )
    return _with_sequel(ranked[0], text.partition(f"{ranked[0]}\n")[2][:_SHORT]) if ranked else ""


def _is_a_message(line: str) -> bool:
    return bool(line.strip()) and (line.startswith('{"') or not _compiled(_NOT_A_COMPLAINT).match(line))


def _is_a_banner(line: str) -> bool:
    return bool(_lines(_GAVE_UP).match(f"\n{line}\n") or _compiled(_BANNER).search(line))


def _after_passes(text: str) -> str:
    ends = [match.end() for match in _lines(_PASSED).finditer(text)]
    # One suite may pass after another has failed.
    if not ends or _lines(_FAILED_TEST).search(text, 0, ends[-1]) or _lines(_VERDICT).search(text, 0, ends[-1]):
        return text
    return text[text.find("\n", ends[-1]) :]


@lru_cache(maxsize=1)
def _ends(output: str) -> str:
    """The start and the end of an output, without runners' prefixes and without what passing tests printed."""
    if len(output) > 2 * _SCANNED:
        output = output[:_SCANNED] + "\n" + output[-_SCANNED:]
    text = _compiled(_PREFIX).sub("\n", f"\n{output}\n")
    labelled = _compiled(_LABEL).findall(text)
    plain = {label for label, rest in labelled if not _compiled(_COMPLAINT).search(rest)}
    counts = Counter(label for label, _ in labelled if label in plain)
    if labels := {label for label, count in counts.items() if count >= _REPEATED_LABEL}:
        text = _compiled(_LABEL).sub(lambda line: f"\n{line[2]}" if line[1] in labels else line[0], text)
    return str(_compiled(_PASSING).sub("", text))
