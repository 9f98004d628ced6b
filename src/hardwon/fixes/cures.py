"""Finds what got a session past an error, where the same would plausibly work again, and what was tried in vain.

Most errors end because the code was changed, which teaches nothing. A cure is a change to how the command was run,
another command run first, or a change to the settings.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.fixes import blame, remedies, slips, variations
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.case import Case
from hardwon.fixes.conditions import Conditions
from hardwon.fixes.retries import code
from hardwon.fixes.trials import Trial, where
from hardwon.shell.steps import CommandStep
from hardwon.store.queries import lines
from hardwon.text import failures

WINDOW = 20  # calls after the failure
_MAX_REMEDIES = 2
_MAX_SUSPECTS = 3
_MAX_LINES = 3  # of an edit that a hint spells out
_OF_PLACE = re.compile(
    r"(?i)not found|no such|No module|\bno \w+ (?:named|to)|not (?:find|read|match|a |contain|exist)"
    r"|missing|ENOENT|no \S+ found|ambiguous arg"
)
_SETTINGS = re.compile(
    r"(?:^|/)(?:\.env[\w.]*|\.\w+rc|[\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|properties|gradle)|[\w.-]*\.config\.\w+"
    r"|[jt]sconfig[\w.]*\.json|package\.json|go\.mod|requirements[\w-]*\.txt|Makefile|Dockerfile|Gemfile|pom\.xml)$"
)


class _Remedy(NamedTuple):
    step: CommandStep
    attempt: Attempt
    is_sure: bool

    @property
    def key(self) -> str:
        return "after " + " ".join(self.step.core.split()[: 2 if remedies.tidies(self.step) else 3])


def trials(failure: Attempt, later: Sequence[Attempt]) -> Iterator[Trial]:
    """`later` holds the same agent's calls after the failure, and everyone's edits and prompts."""
    if failure.event["action"] != "shell":
        yield from slips.of_tool(failure, later)
    elif failure.error and failures.was_run(failure.error):
        found = slips.of_command(failure, later)
        yield from _Search(Case(failure)).through(later) if found is None else found


class _Search:
    """Follows the calls after one failure until the error is gone, or nothing more can be told."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._remedies: dict[str, _Remedy] = {}
        self._edits: list[Attempt] = []
        self._lookup: CommandStep | None = None  # of a process
        self._was_prompted = False  # the person may have mended it
        self._is_spoilt = False  # something has happened that may be the reason, and that cannot be told
        self._is_over = len(case.suspects) > _MAX_SUSPECTS

    @property
    def _is_doubted(self) -> bool:
        return bool(self._edits or self._remedies or self._is_spoilt)

    def through(self, later: Sequence[Attempt]) -> Iterator[Trial]:
        for attempt in later:
            if self._is_over or not self._case.suspects:
                return
            if attempt.event["action"] == "edit":
                self._edits += [attempt] * attempt.worked
            elif attempt.event["kind"] == "prompt":
                self._was_prompted = True
            elif attempt.event["status"] != "rejected" and failures.was_run(attempt.error):
                yield from self._follow(attempt)

    def _follow(self, attempt: Attempt) -> Iterator[Trial]:
        case, every = self._case, attempt.steps
        again = {old for step in every for old in case.repeated(step, attempt)}
        for before, step in zip((None, *every), every, strict=False):
            if repeated := case.repeated(step, attempt):
                if attempt.event["status"] != "unknown":  # or it is still running, and a later call has its result
                    yield from self._retried(repeated[0], step, attempt, again)
                return
            if trial := variations.find(case, step, attempt, is_doubted=self._is_doubted):
                yield trial
                self._is_over = trial.worked and trial.needs == 1
                return
            is_new = all(step.words != old.words for old in case.failure.steps)
            if is_new and remedies.is_bypass(step) and not step.only_looks:
                self._is_over = True
                return
            if before and step.piped and step.core.startswith("xargs kill"):  # the step before it says what
                killing = CommandStep((*before.words, "|", *step.words))
                self._remedies["kill"] = _Remedy(killing, attempt, "in use" in case.error)
            elif step.core.startswith(("lsof ", "pgrep ", "ss ")):
                self._lookup = step
            elif is_new or step.rewrites or "files were modified" in case.error:
                yield from self._noted(step, attempt, is_retried=bool(again))

    def _noted(self, step: CommandStep, attempt: Attempt, *, is_retried: bool) -> Iterator[Trial]:
        case = self._case
        bearing = remedies.bearing(step, case.suspects, case.error, case.output)
        self._is_spoilt |= bearing == "spoils"
        if bearing not in ("sure", "maybe"):
            return
        remedy = _Remedy(remedies.reusable(step), attempt, bearing == "sure")
        # What a formatter is asked to mend, it mends, and agents seldom check again.
        if remedies.formats(step) and remedies.is_unformatted(case.error) and not attempt.shows(case.signature):
            told, when = f"It was mended with {self._shown(remedy)}", Conditions(first=(step.short,))
            yield case.cured(remedy.key, told, [attempt], when)._replace(remedy=step.short)
        elif attempt.event["status"] == "failed" and not is_retried:
            if blame.suspects(attempt) == [step] and failures.nature(attempt.error) not in ("code", "bare"):
                yield case.not_cured(remedy.key, attempt)
            return
        self._remedies.setdefault(remedy.key, remedy)

    def _retried(self, old: CommandStep, new: CommandStep, retry: Attempt, again: set[CommandStep]) -> Iterator[Trial]:
        case, self._is_over = self._case, True
        was, now = case.failure.folder(old), retry.folder(new)
        if retry.shows(case.signature):  # the retry is a failure of its own, and is followed from there
            tried = ["unconfined"] * (retry.is_unconfined > case.failure.is_unconfined) + [f"in {now}"] * (was != now)
            tried += [f"edit {file}" for file in self._edited_files() if _SETTINGS.search(file)]
            # A formatter's work may have been undone by an edit.
            tried += [one.key for one in self._remedies.values() if not (self._edits and remedies.tidies(one.step))]
            yield from (case.not_cured(key, retry) for key in tried)
        elif trial := variations.unconfined(case, new, retry, is_doubted=self._is_doubted):
            yield trial
        elif len(again) < len(case.suspects):
            if retry.worked and not self._is_doubted:  # these were not at fault
                case.suspects, self._is_over = [one for one in case.suspects if one not in again], False
        elif not (ending := case.ending(retry)):
            return
        elif was == now and not self._is_spoilt:
            yield from self._edited(retry) if self._edits else self._remedied(retry, ending)
        elif was not in (None, now) and now is not None and not self._remedies and _OF_PLACE.search(case.error):
            needs = 2 if old.only_looks or "FileNotFound" in case.error else 1  # one file is seldom missed twice
            when = Conditions(case.scope(old), folder=now)
            yield case.cured(f"in {now}", f"The same command {ending} {where(now)}", [retry], when, needs)

    def _remedied(self, retry: Attempt, ending: str) -> Iterator[Trial]:
        case, sure = self._case, [one for one in self._remedies.values() if one.is_sure]
        found = sure or ([] if self._was_prompted else list(self._remedies.values()))
        if not 0 < len(found) <= _MAX_REMEDIES:
            return
        needs = 1 if sure or (case.is_plain and case.nature != "code" and len(found) == 1) else 2
        first = tuple(one.step.short for one in found if one.key != "after git add")  # every commit has that one
        when = Conditions(() if sure else case.scope(case.suspects[-1]), first=first)
        told = f"It {ending} after {' and '.join(map(self._shown, found))}"
        trial = case.cured(found[-1].key, told, [*(one.attempt for one in found), retry], when, needs)
        yield trial._replace(remedy=found[-1].step.short)

    def _shown(self, remedy: _Remedy) -> str:
        folder = remedy.attempt.folder(remedy.step)
        moved = folder is not None and folder != self._case.failure.folder(self._case.suspects[0])
        found = f"{code(self._lookup.short)} and " if self._lookup and "<pid>" in remedy.step.words else ""
        return found + code(remedy.step.short) + (f" {where(folder or '')}" if moved else "")

    def _edited_files(self) -> set[str]:
        return {file for edit in self._edits for file in lines(edit.event["files"]) or ("",)}

    def _edited(self, retry: Attempt) -> Iterator[Trial]:
        case, (file, *others) = self._case, self._edited_files()
        if others or self._remedies or file.startswith("/") or not _SETTINGS.search(file):
            return
        if case.nature == "code" or not retry.worked or not failures.complains(case.error):
            return
        patch = re.findall(r"(?m)^[-+](?!\+\+).*\w.*", "\n".join(edit.call.patch for edit in self._edits))
        added = [line[1:].strip() for line in patch if line[0] == "+"]
        told = f"It worked after an edit to {code(file)}, which `hardwon show {self._edits[-1].event['id']}` shows"
        if 0 < len(added) <= _MAX_LINES:
            told = f"It worked after {code(file)} was given {', '.join(map(code, added))}"
        needs = 1 if ".env" in file or remedies.share_a_name(" ".join(patch), case.error) else 2
        trial = case.cured(f"edit {file}", told, [*self._edits[-_MAX_LINES:], retry], Conditions(), needs)
        yield trial._replace(files=(file,))
