"""Cures for slips that stop a call before any work begins: a wrong path, bad quoting, a tool that is not there.

The next try need not be the same command, so long as it does not make the same slip.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from hardwon.fixes import blame, remedies
from hardwon.fixes.attempts import FAILED_CD, Attempt
from hardwon.fixes.conditions import Conditions
from hardwon.fixes.retries import code
from hardwon.fixes.trials import Trial, where
from hardwon.text import failures

_SOON = 5  # commands
_MAX_VALUE = 30
_MISSING_TOOL = re.compile(r"(?i)(?:error: )?(?:unknown|no such) (?:skill|tool)(?: available)?: (\S+)$")
_MISSING_FILE = re.compile(r"(\w+): (?:cannot \w+ |can't read )?'?([^\s']+/[^\s']+?)'?: No such file")
NO_PROJECT = re.compile(
    r"(?i)(?:ENOENT|not (?:find|read)|\bno ).*(?:package\.json|Cargo\.toml|go\.mod|pyproject|makefile|justfile|Gemfile"
    r"|configuration file)|not contain main module"
)
_FISH = "This shell is not fish: write `for …; do …; done`, `$(…)`, `&&` and `export NAME=value`"
# When the shell refuses a line, the agent writes another, so no retry shows the cure. But these have only one.
# For each: the shell's words, what the command then holds, and the cure.
_SHELL_RULES = (
    (r"no matches found: (--[\w-]+=)([^\s`]+)$", "", r"zsh expands the pattern itself, unless it is quoted: `\1'\2'`"),
    (r"no matches found: \S+\?\w+=.*", "", "zsh takes the `?` of an address for a pattern, unless it is quoted"),
    (r"no matches found: \(.*|parse error near .end'|command not found: (?:and|or|end)$", "", _FISH),
    (
        r": =\S* not found$",
        "",
        "zsh takes a word that starts with `=` for a program, unless it is quoted: `echo '==='`",
    ),
    (r"read-only variable: (\w+)$", "", r"zsh keeps that variable for itself: use another name in place of `\1`"),
    (r'unmatched "$|matching .`', "`", "Use single quotes: within double ones, a backtick starts a command"),
    (r"command not found: (mapfile|readarray|shopt)$", "", r"This shell has no `\1`, which is bash's own"),
)
# An argument that is missing or unexpected is left out here: its error says all that there is to say.
_BAD_ARGUMENT = re.compile(r"(?i)invalid|unknown|cannot be|must be|not allowed")


def of_command(failure: Attempt, later: Sequence[Attempt]) -> list[Trial] | None:
    """None where it was no such slip, or may have another cure."""
    error, signature = failure.error, failures.signature(failure.error)
    passed = [one for one in islice((one for one in later if one.steps), _SOON) if not one.shows(signature)]
    for words, held, cure in _SHELL_RULES if failures.is_the_shells(error) else ():
        if (said := re.search(words, error)) and held in failure.event["text"]:
            when = Conditions(has=(held,) if held else ())
            return [Trial(error, "respelled", "A command", said.expand(cure), (), when)]
    if signature == FAILED_CD:
        return _first(_from_the_top, failure, passed)
    if NO_PROJECT.search(error):
        return _first(_run_elsewhere, failure, passed) or None
    if _MISSING_FILE.match(error):
        return _first(_found_elsewhere, failure, [one for one in passed if one.worked]) or None
    return None


def _first(find: Callable[[Attempt, Attempt], Iterator[Trial]], failure: Attempt, later: list[Attempt]) -> list[Trial]:
    return [*islice((trial for retry in later for trial in find(failure, retry)), 1)]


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
            argument = f"{name}: {value}" if len(value) <= _MAX_VALUE else name
            change = f"with {code(argument)}" if name in new else f"without {code(name)}"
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


def _run_elsewhere(failure: Attempt, retry: Attempt) -> Iterator[Trial]:
    """A tool that found no project in one folder, and found it in another."""
    for old in blame.suspects(failure):
        program, was = "".join(old.words[len(old.launch) :][:1]), failure.folder(old)
        for new in retry.steps if was is not None else ():
            now = retry.folder(new)
            if now is not None and (option := re.match(r"\S+ (?:-C|--dir|--prefix|--cwd) ([\w./-]+)", new.text)):
                now = posixpath.normpath(posixpath.join(now, option[1]))
            if new.words[len(new.launch) :][:1] == (program,) and now is not None and now != was and not new.only_looks:
                failed, told = f"{code(old.short)} {where(was or '')}", f"{code(program)} then ran {where(now)}"
                yield Trial(failure.error, f"in {now}", failed, told, [retry], Conditions((program,), folder=now))
