"""Finds what got a session past an error, where the same would plausibly work again.

Most errors end because the code was changed, which teaches nothing. A cure is a change to how the command was run,
another command run first, or a change to the settings.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hardwon.capture.row_types import EventRow
from hardwon.core.model import ToolCall
from hardwon.fixes.retries import CommandChange, code, is_named, is_repeat
from hardwon.shell.chores import chore, is_dry
from hardwon.shell.steps import CommandStep, steps
from hardwon.store.queries import lines
from hardwon.text import failures

_WINDOW = 20  # calls after the failure
_MAX_REMEDIES = 2
_NO_CALL = ToolCall("")
_CONFINED = re.compile(r"(?i)not permitted|denied|read-only|connect|no such host|resolve host|network|ENOTFOUND|EPERM")
# Getting round a safeguard also makes an error go away. It is never passed on.
_BYPASS = re.compile(
    r"--no-verify|--force(?!-reinstall|-recreate)|--no-gpg-sign|gpgsign=false|hooksPath|\bHUSKY=0|\bSKIP\w*="
    r"|\bsudo\b(?! (?:apt|apt-get|dnf|yum|apk|zypper) (?:-\S+ )*(?:install|add|update)\b)"
    r"|--insecure|(?i:ssl_?verify|ssl_no_verify|reject_unauthorized|strict-ssl)|--break-system|chmod (?:-R )?777"
    r"|\bgit\b.* (?:-[a-zA-Z]*[fD][a-zA-Z]*|--hard|\+\S+)(?: |$)|\bgit commit\b.* -n\b|\bcurl\b.* -\w*k|--exit-zero"
    r"|--passWithNoTests|--(?:ignore|deselect|skip)\b|^(?:ba|z)?sh$|^rm .* [/~]\S{0,2}$"
)
_BOOKKEEPING = re.compile(r"git (?:add|commit|push|tag)\b|gh (?!auth)|curl |open |mkdir -p /tmp|rm (?:-\w+ )?/tmp/")
_FETCHING = re.compile(r"git (?:pull|rebase|merge)\b")
_MISSING_TOOL = re.compile(r"(?i)(?:error: )?(?:unknown|no such) (?:skill|tool)(?: available)?: (\S+)$")
_SETTINGS = re.compile(
    r"(?:^|/)(?:\.env[\w.]*|\.\w+rc|[\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|properties|gradle)|[\w.-]*config[\w.-]*\.\w+"
    r"|package\.json|go\.mod|requirements[\w-]*\.txt|conftest\.py|Makefile|Dockerfile|Gemfile|pom\.xml)$"
)


class Cure(NamedTuple):
    key: str  # the same for the same cure, whatever command it was applied to
    failed: str  # the step that failed
    told: str  # what then happened
    events: tuple[EventRow, ...]  # those that `told` tells of
    remedy: str = ""  # a command that was run first
    needs: int = 1  # sessions, before it is believed
    worked: bool = True


def find(failure: EventRow, later: Sequence[EventRow], load: Callable[[EventRow], ToolCall | None]) -> Cure | None:
    """`later` holds the same agent's shell calls and edits after the failure."""
    error = failure["error"]
    if failure["action"] != "shell":
        return _done_by_hand(failure, later)
    if failures.nature(error) == "bare" or not failures.was_run(error) or not (suspects := _suspects(failure)):
        return None
    search = _Search(error, suspects, load(failure) or _NO_CALL, lambda event: load(event) or _NO_CALL)
    for event in later[:_WINDOW]:
        if event["action"] == "edit":
            search.edits += [event] if event["status"] == "ok" else []
        elif event["action"] == "shell" and event["status"] != "rejected" and failures.was_run(event["error"]):
            search.follow(event)
        if search.is_over:
            break
    return search.cure


class _Search:
    """Follows the calls after one failure until the error is gone, or nothing more can be told."""

    def __init__(
        self, error: str, suspects: list[CommandStep], call: ToolCall, load: Callable[[EventRow], ToolCall]
    ) -> None:
        self._error, self._suspects, self._call, self._load = error, suspects, call, load
        self._nature, self._signature = failures.nature(error), failures.signature(error)
        self._remedies: dict[CommandStep, EventRow] = {}
        self._unconfined = False
        self.edits: list[EventRow] = []
        self.cure: Cure | None = None
        self.is_over = False

    def follow(self, event: EventRow) -> None:
        every = steps(event["text"])
        retried = {step: old for step in every for old in self._suspects if self._repeats(old, step)}
        for before, step in zip((None, *every), every, strict=False):
            if step in retried:
                return self._retried(retried[step], step, event)
            if cure := self._varied(step, event):
                return self._end(cure)
            if _BYPASS.search(step.short):
                return self._end(None)
            if step.rewrites:
                self.edits.append(event)
            elif before and step.piped and step.core.startswith("xargs kill"):  # the step before it says what
                self._remedies.setdefault(CommandStep((*before.words, "|", *step.words)), event)
            elif (retried or event["status"] != "failed") and _may_be_remedy(step, self._suspects, self._nature):
                self._remedies.setdefault(step._replace(folder=""), event)
        return None

    def _repeats(self, old: CommandStep, new: CommandStep) -> bool:
        return old.words == new.words if self._nature == "usage" else is_repeat(old, new)

    def _retried(self, old: CommandStep, new: CommandStep, event: EventRow) -> None:
        call = self._load(event)
        self._unconfined |= _is_unconfined(call) and not _is_unconfined(self._call)
        if event["status"] == "unknown":  # it is still running, and a later call has its result
            return
        if not self._shows_error(event):
            self._end(self._explained(old, new, event, call))
        elif self._remedies and not self.edits:
            self._end(_remedied(old, self._remedies, event)._replace(worked=False))

    def _explained(self, old: CommandStep, new: CommandStep, event: EventRow, call: ToolCall) -> Cure | None:
        """Why the same command no longer gives the error. With no visible reason, it just came and went."""
        if self._unconfined and _CONFINED.search(self._error) and not self.edits:
            told = "The same command got past it after asking to run outside the sandbox"
            return Cure("unconfined", old.short, told, (event,))
        if not (ending := self._ending(event)):
            return None
        if self.edits:
            return _edited(old, self.edits, event) if self._nature != "code" and not self._remedies else None
        if self._remedies:
            return _remedied(old, self._remedies, event) if len(self._remedies) <= _MAX_REMEDIES else None
        folder = new.folder or call.input.get("workdir")
        if folder and folder != (old.folder or self._call.input.get("workdir")) and self._nature != "code":
            return Cure("cd", old.short, f"The same command {ending} when run in {code(str(folder))}", (event,))
        return None

    def _varied(self, new: CommandStep, event: EventRow) -> Cure | None:
        # Edits or other commands in between may be the real reason, unless the command itself was at fault.
        if (self._nature != "usage" and (self.edits or self._remedies)) or not (ending := self._ending(event)):
            return None
        for old in self._suspects:
            change = CommandChange.between(old, new)
            cured = change.bears_on(self._error, self._call.output) and not _BYPASS.search(new.short)
            if cured and not self._shows_error(event):
                return Cure(change.key, old.short, change.told(ending), (event,))
        return None

    def _ending(self, event: EventRow) -> str:
        if event["status"] == "ok":
            return "worked"
        # A command that could not even start has got past that once it complains of the code instead.
        started = event["status"] == "failed" and failures.nature(event["error"]) in ("code", "bare")
        return "got past it" if started and self._nature == "usage" else ""

    def _shows_error(self, event: EventRow) -> bool:
        """A pipe can hide that the error is still there."""
        return failures.signature(event["error"] or failures.error_line(self._load(event).output)) == self._signature

    def _end(self, cure: Cure | None) -> None:
        self.cure, self.is_over = cure, True


def gets_round_a_safeguard(command: str) -> bool:
    return any(_BYPASS.search(step.short) for step in steps(command))


def _done_by_hand(failure: EventRow, later: Sequence[EventRow]) -> Cure | None:
    """The agent reached for a skill or a tool that is not there, and a command of the same name did the job."""
    missing = _MISSING_TOOL.match(failure["error"])
    for event in later[:_WINDOW] if missing else ():
        for step in steps(event["text"]) if event["action"] == "shell" and event["status"] == "ok" else ():
            if missing and missing[1] in (words := step.core.split()[:2]) and not _BYPASS.search(step.short):
                return Cure("by hand", failure["tool"], f"{code(' '.join(words))} in the shell then worked", (event,))
    return None


def _suspects(failure: EventRow) -> list[CommandStep]:
    """The steps that may have printed the error."""
    every, error = steps(failure["text"]), failure["error"]
    if failures.nature(error) == "usage":
        named = [step for step in every if is_named(step.words[len(step.launch) :][:1], error)]
        return named or [step for step in every if is_named(step.words, error)] or list(every[-1:])
    if any(step.only_looks and error.startswith(step.words[0] + ":") for step in every):
        return []  # looking for a file that is not there is part of exploring
    doing = [step for step in every if not step.only_looks and not step.piped and not step.rewrites]
    staged = [step for step in doing if not step.core.startswith("git add") or "ignored" in error]
    return staged or doing or [step for step in every if not step.piped and _CONFINED.search(error)]


def _may_be_remedy(step: CommandStep, suspects: Sequence[CommandStep], nature: str) -> bool:
    if step.only_looks or step.piped or _BOOKKEEPING.match(step.core):
        return False
    if _FETCHING.match(step.core):
        return any(one.core.startswith("git ") for one in suspects)
    if not (known := chore(step)):
        return not any(one.core.split()[:2] == step.core.split()[:2] for one in suspects)
    if known.purpose == "format" or re.search(r" --(?:fix|write)\b", step.text):
        only_tests = all((one := chore(suspect)) and one.purpose == "test" for suspect in suspects)
        return not only_tests and not is_dry(step.text)
    # Other checks only observe. A build makes what a test or a script may need.
    return known.purpose == "build" and nature != "code"


def _remedied(failed: CommandStep, remedies: dict[CommandStep, EventRow], retry: EventRow) -> Cure:
    ending = "worked" if retry["status"] == "ok" else "got past that"
    told = f"It {ending} after {' and '.join(code(step.short) for step in remedies)}"
    key = " ".join(" ".join(step.core.split()[:3]) for step in remedies)
    return Cure(f"after {key}", failed.short, told, (*remedies.values(), retry), [*remedies][-1].short)


def _edited(failed: CommandStep, edits: Sequence[EventRow], retry: EventRow) -> Cure | None:
    files = {file for event in edits for file in lines(event["files"]) or ("",)}
    if len(files) != 1 or not (file := files.pop()):
        return None
    told = f"It worked after an edit to {code(file)}, which `hardwon show {edits[-1]['id']}` shows"
    return Cure(f"edit {file}", failed.short, told, (edits[-1], retry), needs=1 if _SETTINGS.search(file) else 2)


def _is_unconfined(call: ToolCall) -> bool:
    given = call.input
    return given.get("sandbox_permissions") == "require_escalated" or given.get("dangerouslyDisableSandbox") is True
