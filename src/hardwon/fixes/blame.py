"""Tells which part of a command line printed an error."""

import re
from collections.abc import Callable

from hardwon.fixes.attempts import Attempt
from hardwon.fixes.retries import is_named
from hardwon.shell.chores import chore
from hardwon.shell.steps import CommandStep
from hardwon.text import failures

# How npm, pnpm, Yarn, Bun, make, just and mise name the task that they start, or that failed.
_STARTED = re.compile(r"(?m)^> \S+@\S* (\S+)")
_FAILED = re.compile(
    r"""(?m)\*\*\* \[(?:\S+:\d+: )?(\S+)\]|^error: (?:script|[Rr]ecipe) ["`](\S+)["`]|^\[(\S+)\] ERROR"""
)
_USAGE_LINE = re.compile(r"(?mi)^usage:\s+([\w ./-]+)")
_OF_GIT = re.compile(
    r"fatal: |! \[|The following paths"
    r"|error: (?:pathspec|the branch|Your local|could not apply|cannot pull|Please commit)"
)
_PURPOSES = {
    "test": re.compile(r"(?i)^E |fail|assert|panicked"),
    "format": re.compile(r"(?i)format|^Diff in|code style"),
}
_SELDOM_FAILS = re.compile(r"(?:export|unset|source|\.|mkdir|rm|touch|chmod|git add|git fetch|p?kill)(?: |$)")


def suspects(failure: Attempt) -> list[CommandStep]:
    """One step, where the output tells. Otherwise all that may have failed, or none for mere looking."""
    every, error, output = failure.steps, failure.error, failure.call.output
    if failures.nature(error) == "usage":
        usage = _USAGE_LINE.search(output)
        found = _narrowed(
            list(every),
            lambda step: not failures.is_the_shells(error) and is_named([step.core.split(" ")[0]], error),
            lambda step: is_named(step.words, error.partition(":")[2] or error),
            lambda step: bool(usage and usage[1].split()[:2] == step.core.split()[:2]),
            lambda step: not step.only_looks and not step.piped,
        )
        return found if len(found) == 1 or is_named(found[0].words if found else (), error) else found[-1:]
    if speakers := [step for step in every if error.startswith(step.core.split(" ")[0] + ":")]:
        return _narrowed(speakers, lambda step: is_named(step.words[1:], error))
    before = output[: output.find(error[:60])]
    tasks = [*_STARTED.findall(before)[::-1], *("".join(names) for names in _FAILED.findall(output)[::-1])]
    is_gits = bool(_OF_GIT.match(error))
    return _narrowed(
        [step for step in every if not step.piped and step.launch != step.words],
        lambda step: is_gits and step.core.startswith("git "),
        lambda step: is_gits and (is_named(step.words[2:], error) or ("ignored" in error and "add" in step.words)),
        lambda step: not step.only_looks,
        lambda step: not _SELDOM_FAILS.match(step.core),
        *(lambda step, task=task: task in step.words[1:] for task in tasks),
        lambda step: is_gits and "pull" in step.words and "pull" in output,
        lambda step: f"{step.core}` failed" in output,
        lambda step: bool(chore(step)) and is_named([step.core.partition(" ")[0]], error.lower()),
        lambda step: "Traceback" in before and step.core.startswith("python"),
        lambda step: not step.rewrites,
        lambda step: bool((one := chore(step)) and one.purpose in _PURPOSES and _PURPOSES[one.purpose].search(error)),
    )


def _narrowed(found: list[CommandStep], *clues: Callable[[CommandStep], bool]) -> list[CommandStep]:
    """A clue that fits no step is passed over."""
    for clue in clues:
        found = list(filter(clue, found)) or found
    return list(dict.fromkeys(found))
