"""Cures for slips that stop a call before any work begins: a wrong path, bad quoting, a tool that is not there.

The next try need not be the same command, so long as it does not make the same slip.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from hardwon.fixes import remedies
from hardwon.fixes.attempts import FAILED_CD, Attempt
from hardwon.fixes.conditions import Conditions
from hardwon.fixes.retries import code
from hardwon.fixes.trials import Trial, where
from hardwon.text import failures

_SOON = 5  # commands
_MISSING_TOOL = re.compile(r"(?i)(?:error: )?(?:unknown|no such) (?:skill|tool)(?: available)?: (\S+)$")
_MISSING_FILE = re.compile(r"(\w+): (?:cannot \w+ |can't read )?'?([^\s']+/[^\s']+?)'?: No such file")
_BAD_SYNTAX = re.compile(r"unmatched|unexpected EOF|read-only variable|= not found|bad substitution|parse error")
_BAD_ARGUMENT = re.compile(r"(?i)invalid|missing|required|unexpected|unknown|cannot be|must be|not allowed")
_MAX_WORDS = 300


def of_command(failure: Attempt, later: Sequence[Attempt]) -> list[Trial] | None:
    """None where it was no such slip, or may have another cure."""
    signature = failures.signature(failure.error)
    commands = islice((one for one in later if one.steps), _SOON)
    finder: Callable[[Attempt, Attempt], Iterator[Trial]] | None = None
    if signature == FAILED_CD:
        finder = _from_the_top
    elif _MISSING_FILE.match(failure.error):
        finder = _found_elsewhere
    elif failures.is_the_shells(failure.error) and _BAD_SYNTAX.search(failure.error):
        finder = _respelled
    passed = (one for one in commands if one.worked and not one.shows(signature))
    found = [*islice((trial for one in passed for trial in finder(failure, one)), 1)] if finder else []
    return found if found or finder in (_from_the_top, _respelled) else None


def of_tool(failure: Attempt, later: Sequence[Attempt]) -> Iterator[Trial]:
    tool, error = failure.event["tool"], failure.error
    if missing := _MISSING_TOOL.match(error):  # a command of the same name may do the job
        for attempt in later:
            for step in attempt.steps if attempt.worked else ():
                if missing[1] in (words := step.core.split()[:2]) and not remedies.is_bypass(step):
                    yield Trial(
                        error, "by hand", code(tool), f"{code(' '.join(words))} in the shell then worked", [attempt]
                    )
                    return
    retry = next((one for one in later if one.event["tool"] == tool and one.worked), None)
    if retry and _BAD_ARGUMENT.search(error):
        old, new = failure.call.input, retry.call.input
        named = [name for name in {**old, **new} if re.search(rf"""[`'"(]{re.escape(name)}[`'":]""", error)]
        if len(changed := [name for name in named if old.get(name) != new.get(name)]) == 1:
            name = changed[0]
            value = json.dumps(new.get(name), ensure_ascii=False)
            change = f"with {code(f'{name}: {value}')}" if name in new else f"without {code(name)}"
            yield Trial(error, f"argument {name}", code(tool), f"It then worked {change}", [retry])


def _from_the_top(failure: Attempt, retry: Attempt) -> Iterator[Trial]:
    """The shell was still in the folder of an earlier `cd`."""
    old = next((step for step in failure.steps if step.folder), None)
    if not old or not (stood := failure.folder(old)) or old.folder.startswith(("/", "..", "~", "$")):
        return
    if any(retry.folder(new) == posixpath.normpath(old.folder) for new in retry.steps):
        told = "The shell had stayed there after an earlier `cd`. That path is from the top of the project"
        yield Trial(
            failure.error, "in ", f"{code('cd ' + old.folder)} {where(stood)}", told, [retry], Conditions(folder="")
        )


def _found_elsewhere(failure: Attempt, retry: Attempt) -> Iterator[Trial]:
    """One wrong guess at a path is only exploring. The same guess in another session is a trap."""
    missing = _MISSING_FILE.match(failure.error)
    assert missing
    program, path = missing[1], failure.local(missing[2])
    for word in (word.strip("'\"") for step in retry.steps for word in step.words[1:]):
        if word != path and word.endswith("/" + posixpath.basename(path)) and not remedies.is_for_the_moment(word):
            told, when = f"The file was at {code(word)}", Conditions(has=(path,))
            yield Trial(failure.error, f"{path} at {word}", code(program), told, [retry], when, needs=2)


def _respelled(failure: Attempt, retry: Attempt) -> Iterator[Trial]:
    """The line may not parse, so its words are compared as they stand."""
    old, new = (re.findall(r"""'[^']*'|"[^"]*"|[^\s;]+""", one.event["text"])[:_MAX_WORDS] for one in (failure, retry))
    name = failure.error.rpartition(": ")[2].removesuffix(" not found")
    marks = ("`", '"') if "unmatched" in name or "EOF" in name else (name,)
    for kind, start, stop, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        was, now = old[start : start + 1], new[first : first + 1]
        is_slip = kind == "replace" and stop - start == last - first == 1 and all(mark in was[0] for mark in marks)
        if is_slip and SequenceMatcher(None, was[0], now[0]).ratio() > 0.5 and (len(marks) == 1 or now[0][0] == "'"):
            told = "It worked with single quotes: within double ones, a backtick starts a command"
            told = told if len(marks) > 1 else f"It worked with {code(now[0])} in place of {code(was[0])}"
            yield Trial(failure.error, "respelled", "A command", told, [retry])
