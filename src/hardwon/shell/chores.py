"""The form in which a command that builds, tests or checks a project would go into a README."""

import re
from functools import lru_cache
from typing import NamedTuple

from hardwon.shell import arguments, purposes, wrappers
from hardwon.shell.steps import CommandStep

# Their tasks are the project's own, where Cargo's or Go's are the same everywhere.
_DEFINED_BY_THE_PROJECT = re.compile(r"(?:npm|pnpm|yarn|bun run|make|just|task|mise|rake|composer|turbo|nx|deno task) ")
# Options that change only how much is printed, or how long it may take.
_COSMETIC = re.compile(
    r"-(?:[vqsx]+|r[a-zA-Z]|j\d*)|--(?:silent|quiet|verbose|no-header|no-color|nocapture)"
    r"|--?(?:count|timeout|tb|colou?r|reporter|maxfail|durations|out(?:put)?-format)(?:=.*)?"
)
_VALUE = re.compile(r"\d+[smh]?|short|long|line|no|never|dot|verbose")
_NARROWS = re.compile(
    r"-(?:run|bench|k|t|g|m|p|o|c)(?:=.*)?|--(?:grep|filter|test\w*|lf|last-failed|watch|no-config).*"
)
_SHIRKS = re.compile(
    r"-[nu]|--?(?:short|list|co|collect|dry|no-|only|exclude|update|snapshot|allow|max-warn|help|lib).*"
)
# Their values say how to build, and leave nothing out.
_CONFIGURES = re.compile(
    r"--?(?:project|workspace|scheme|configuration|destination|features|tags|config|manifest-path|profile|prefix)"
)
_WHOLE = re.compile(r"warnings|\.|\./\.\.\.|(?:\./)?(?:src|tests?|spec|lib|app|build)/?")
_PASSING_SETTING = re.compile(r"env$|\w+=.*(?:/tmp/|\$|\[redacted\])|(?:GOOS|GOARCH|NO_COLOR|FORCE_COLOR|\w*DEBUG)=")


class CheckCommand(NamedTuple):
    purpose: str
    family: str  # the tool and its subcommand, however it was launched
    command: str
    whole: bool  # it covered the project, not a chosen file or test
    own: bool  # a task that the project defines


@lru_cache(maxsize=4096)
def chore(step: CommandStep) -> CheckCommand | None:
    if step.piped or step.only_looks or not (known := _recognised(step)):
        return None
    purpose, head, own = known
    rest = step.core[len(head) :].split()
    count = len(step.text.split()) - len(rest)
    lead = [word for word in step.text.split()[:count] if not _PASSING_SETTING.match(word)]
    lead = [word for word in lead if word not in ("-s", "--silent", "-q")]
    kept, whole, cosmetic = [], not any(word.startswith(("GOOS=", "/", "~")) for word in step.words[:count]), False
    for before, word in zip(["", *rest], rest, strict=False):
        if not (cosmetic and _VALUE.fullmatch(word)) and not _COSMETIC.fullmatch(word):
            is_setting = _CONFIGURES.fullmatch(before) and re.fullmatch(r"""(['"]?)\w[^'"$]*\1""", word)
            if is_setting or _WHOLE.fullmatch(word) or (word.startswith("-") and not _NARROWS.fullmatch(word)):
                kept += [word] if whole else []
            else:
                whole = False
        cosmetic = bool(_COSMETIC.fullmatch(word))
    kept = kept[:-1] if kept[-1:] == ["--"] else kept
    if not whole:  # the last option may have lost its value
        kept = [word for word in kept if word in ("-w", "-race", "--write", "--fix", "--check", "--noEmit")]
    command = re.sub(r"^(?:(?:g?timeout \S+|time|nice(?: -n \S+)?|nohup|command) )+", "", " ".join([*lead, *kept]))
    family = " ".join(word for word in head.split() if word[0] != "-" and (word != "run" or head.startswith("bun")))
    return CheckCommand(purpose, family, command, whole, own)


def alters_the_run(option: str) -> bool:
    """Whether a check that is given this option still does all its work, but in another way."""
    return not any(kind.fullmatch(option) for kind in (_COSMETIC, _NARROWS, _SHIRKS))


def is_dry(command: str) -> bool:
    """Whether a formatter only reports."""
    return bool(re.search(r" (?:-l|-d|--check|--check-only|--diff)(?= |$)", command)) and " -w" not in command


def _recognised(step: CommandStep) -> tuple[str, str, bool] | None:
    """Its purpose, the start of `core` that names the work, and whether the project defines it."""
    call, words = arguments.read(step.work), step.core.split()
    is_script = call.program in wrappers.SHELLS and len(words) > 1 and words[1].endswith(".sh")
    if is_script:
        call = arguments.read(step.work[1:])
    found = next(iter(purposes.of(call)), None)
    if not found or found.basis == "hint" or found.kind in ("install", "job") or found.word not in ("", *words):
        return None
    if not found.word and found.basis != "tool" and step.work[is_script].startswith(("/", "~", "$")):
        return None  # a script from outside the project
    head = " ".join(words[: words.index(found.word) + 1 if found.word else 1 + is_script])
    own = found.basis == "task" and (not found.word or bool(_DEFINED_BY_THE_PROJECT.match(head)))
    return found.kind, head, own
