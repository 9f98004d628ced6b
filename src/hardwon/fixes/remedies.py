"""Judges a command that was run between a failure and its retry: could it be the cure, and may it be passed on?"""

import re
from collections.abc import Sequence
from typing import Literal

from hardwon.shell import arguments, purposes
from hardwon.shell.bypasses import ROUND_A_SAFEGUARD
from hardwon.shell.chores import chore, is_dry
from hardwon.shell.steps import CommandStep
from hardwon.text import failures

# "sure": it bears on the error. "maybe": it changes something. "spoils": it may be the reason, but is no lesson.
Bearing = Literal["sure", "maybe", "spoils", "none"]

# Getting round a safeguard also makes an error go away, as does rewriting what a test expects, or wiping data.
_BYPASS = re.compile(
    rf"{ROUND_A_SAFEGUARD}|--passWithNoTests|--(?:ignore|deselect|skip|cov-fail-under)\b|^rm .* [/~]\S{{0,2}}$"
    r"|\binsta (?:accept|.*--accept)|INSTA_UPDATE|(?i:update[-_]?(?:snap|golden)|snapshot-update)"
    r"|test\b.* -u(?:pdate)?\b"
    r"|--accept-data-loss|\b(?:migrate|db)[ :](?:reset|drop)|\bdropdb\b|\bdown\b.* (?:-v|--volumes)|\bprune\b"
    r"|\b(?:DROP|TRUNCATE|DELETE|FLUSHALL|flushall)\b"
    r"|^(?:kubectl|helm|terraform|aws|az|gcloud) .*\b(?:delete|destroy|apply)"
)
_SETTING_UP = re.compile(
    r"--force-(?:reinstall|recreate)|\bsudo(?= (?:apt|apt-get|dnf|yum|apk|zypper) (?:-\S+ )*(?:install|add|update)\b)"
)
_BOOKKEEPING = re.compile(
    r"git (?:-C \S+ )?(?:add|commit|tag|worktree list|config --get)\b|gh (?!auth (?!status))|curl |open |mkdir -p /tmp"
    r"|rm (?:-\w+ )?/tmp/|docker (?:images|inspect|info)|\S+(?: [a-z-]+){0,3} (?:list|show|status|logs)\b"
)
_SYNCING = re.compile(r"git (?:pull|rebase|merge|fetch|push)\b")
_FIXING = re.compile(r" --(?:fix|write)\b|^go mod tidy")
_UNFORMATTED = re.compile(
    r"(?i)would (?:be )?reformat|\bformat:|^Diff in|code style|not (?:properly )?formatted|\(gof\w*mt\)"
)
_MISSING = re.compile(
    r"(?i)not found|no module|(?:cannot|could not|n't) (?:find|resolve)|no such file|ENOENT|not exist|missing"
)
_DOWN = re.compile(r"(?i)refused|connect|running")
_STARTS = re.compile(r"\b(?:up|start|restart|serve|dev)\b|^docker run|^open -a")
_PREPARES = re.compile(
    r"^(?:source|\.|export|unset|nvm use|conda activate) |activate|\b(?:generate|codegen|migrate|rebuild)\b"
)
_ON_FILES = re.compile(r"(?:rm|mkdir|touch|chmod|chown|ln|cp) ")
# Names that are never the same again: commits, containers, and files made for the moment.
_PASSING = re.compile(
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|\b\d{7,}\b|/tmp/(?:claude|tmp)|/var/folders/|\[redacted\]"
)
_RANDOM_END = re.compile(r"(?<=[-_.])(?=\w*[a-z])(?=\w*[A-Z]|[a-z]*\d+[a-z]+\d)[A-Za-z\d]{6,10}/?$")
_NAME = re.compile(r"[A-Za-z][A-Za-z\d]{2,}")
_COMMON = {"error", "the", "not", "for", "and", "run", "file", "test", "tests", "src", "users", "home", "failed", "git"}


def is_bypass(step: CommandStep) -> bool:
    known = chore(step)  # no one holds a few tests to the coverage of all
    return bool(_BYPASS.search(_SETTING_UP.sub("", step.short)) or ("--no-cov" in step.words and known and known.whole))


def is_for_the_moment(words: str) -> bool:
    return bool(_PASSING.search(words))


def is_unformatted(error: str) -> bool:
    return bool(_UNFORMATTED.search(error))


def formats(step: CommandStep) -> bool:
    return bool((known := chore(step)) and known.purpose == "format") and not is_dry(step.text)


def tidies(step: CommandStep) -> bool:
    return formats(step) or (bool(_FIXING.search(step.text)) and not is_dry(step.text))


def share_a_name(words: str, error: str) -> bool:
    """Also where the command has it cut short, as `--no-cov` has coverage."""
    names = tuple(set(_NAME.findall(words.lower())) - _COMMON)
    return any(word.startswith(names) for word in _NAME.findall(error.lower()))


def bearing(step: CommandStep, suspects: Sequence[CommandStep], error: str, output: str) -> Bearing:
    known, nature = chore(step), failures.nature(error)
    if step.core.startswith("git add") and "files were modified" in error:
        return "sure"
    if step.rewrites:
        return "sure" if re.fullmatch(r"git stash(?: -\S+| push)*", step.core) and "stash" in output else "spoils"
    if step.only_looks or step.piped or (_BOOKKEEPING.match(step.core) and not _STARTS.match(step.core)):
        return "none"
    if tidies(step):
        only_tests = all((one := chore(suspect)) and one.purpose == "test" for suspect in suspects)
        bears = nature == "code" or is_unformatted(error) or step.text in output
        return "none" if only_tests else "sure" if bears else "maybe"
    if _SYNCING.match(step.core):
        if all(one.core.startswith("git ") for one in suspects) and re.search("reject|revision|merged|behind", error):
            return "sure"
        return "none" if step.core.startswith(("git fetch", "git push")) else "spoils"
    if (known and known.purpose != "build") or any(job(one) == job(step) for one in suspects):
        return "none"  # other checks only observe
    if step.core.startswith(("kill", "pkill")):
        return "sure" if re.search(r"(?i)in use|already|lock|busy", error) else "spoils"
    if is_for_the_moment(step.text):
        return "spoils"
    if _ON_FILES.match(step.core):
        return "sure" if share_a_name(" ".join(step.words[1:]), error) or ".env" in step.text else "maybe"
    installs = any(one.kind == "install" for one in purposes.of(arguments.read(step.work)))
    supplies = bool(installs or known or _PREPARES.search(step.text))
    if (supplies and _MISSING.search(error)) or (_STARTS.search(step.core) and _DOWN.search(error)):
        return "sure"
    if nature != "code" and (step.text in output or share_a_name(" ".join(step.words[1:]), error)):
        return "sure"
    return "maybe" if supplies or nature != "code" else "none"


def reusable(step: CommandStep) -> CommandStep:
    """Without what would be another next time: a process's id, a random ending, the files that were staged."""
    if step.core.startswith("git add"):
        return CommandStep(("git", "add"), step.folder)
    if step.core.startswith("kill "):
        return step._replace(words=tuple(dict.fromkeys(re.sub(r"^\d+$", "<pid>", word) for word in step.words)))
    if step.core.startswith("rm "):
        return step._replace(words=tuple(dict.fromkeys(_RANDOM_END.sub("*", word) for word in step.words)))
    return step


def job(step: CommandStep) -> str:
    """The program and its subcommand."""
    found = re.match(r"\S*(?: run)?(?: [a-z][a-z:-]*(?= |$))?", step.core)
    return found[0] if found else ""
