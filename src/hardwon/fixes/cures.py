"""Finds what got a session past an error, where the same would plausibly work again, and what was tried in vain.

Most errors end because the code was changed, which teaches nothing. A cure is a change to how the command was run,
another command run first, or a change to the settings.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.fixes import blame, remedies, slips
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.conditions import Conditions, has_words
from hardwon.fixes.retries import CommandChange, code, is_repeat, launcher
from hardwon.fixes.trials import Trial, where
from hardwon.shell.chores import chore
from hardwon.shell.steps import CommandStep
from hardwon.store.queries import lines
from hardwon.text import failures

WINDOW = 20  # calls after the failure
_MAX_REMEDIES = 2
_MAX_SUSPECTS = 3
_MAX_LINES = 3  # of an edit that a hint spells out
_CONFINED = re.compile(r"(?i)not permitted|denied|read-only|connect|no such host|resolve host|network|ENOTFOUND|EPERM")
# These end by themselves, so whatever was done meanwhile proves little.
_TRANSIENT = re.compile(
    r"(?i)time[d ]*out|interrupt|rate limit|\b(?:429|50\d)\b|temporar|reset by|try again|killed|EOF"
)
_OF_PLACE = re.compile(
    r"(?i)not found|no such|No module|\bno \w+ (?:named|to)|not (?:find|read|match|a |contain|exist)"
    r"|missing|ENOENT|no \S+ found|ambiguous arg"
)
_INLINE = re.compile(r"(?:python[\d.]*|node|ruby)(?: -[ce] | -$| - |$)")
_LACKED = re.compile(r"(?:No module named|Cannot find (?:module|package)) '([^']+)'")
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
        words = self.step.core.split()
        return "after " + " ".join(words[: 2 if remedies.tidies(self.step) else 3])


def trials(failure: Attempt, later: Sequence[Attempt]) -> Iterator[Trial]:
    """`later` holds the same agent's calls after the failure, and everyone's edits and prompts."""
    if failure.event["action"] != "shell":
        yield from slips.of_tool(failure, later)
    elif failure.error and failures.was_run(failure.error):
        found = slips.of_command(failure, later)
        yield from _Search(failure).through(later) if found is None else found


def cause(failure: Attempt) -> str:
    """A failed test or a bare verdict says less than the refused connection beside it."""
    if failures.nature(failure.error) in ("code", "bare"):
        return next(iter(failures.other_causes(failure.call.output)), failure.error)
    return failure.error


class _Search:
    """Follows the calls after one failure until the error is gone, or nothing more can be told."""

    def __init__(self, failure: Attempt) -> None:
        self._failure, self._error = failure, cause(failure)
        self._nature, self._signature = failures.nature(self._error), failures.signature(self._error)
        self._suspects = blame.suspects(failure) if self._nature != "bare" else []
        self._remedies: dict[str, _Remedy] = {}
        self._edits: list[Attempt] = []
        self._is_spoilt = False  # something has happened that may be the reason, and that cannot be told
        self._is_over = len(self._suspects) > _MAX_SUSPECTS
        # Otherwise one success may be chance.
        says_why = failures.complains(self._error) or failure.call.output.strip().count("\n") < _MAX_LINES
        self._is_plain = says_why and not _TRANSIENT.search(self._error)
        self._lookup: CommandStep | None = None

    def through(self, later: Sequence[Attempt]) -> Iterator[Trial]:
        for attempt in later:
            event = attempt.event
            if self._is_over or not self._suspects:
                return
            if event["action"] == "edit":
                self._edits += [attempt] * attempt.worked
            elif event["kind"] == "prompt":  # the person may have mended it
                self._is_spoilt = True
            elif event["status"] != "rejected" and failures.was_run(attempt.error):
                yield from self._follow(attempt)

    def _follow(self, attempt: Attempt) -> Iterator[Trial]:
        every = attempt.steps
        retried = [step for step in every if any(self._repeats(old, step, attempt) for old in self._suspects)]
        for before, step in zip((None, *every), every, strict=False):
            if step in retried:
                yield from self._retried(step, attempt, retried)
                return
            if trial := self._varied(step, attempt) or self._unconfined(step, attempt) or self._adopted(step, attempt):
                yield trial
                self._is_over = trial.worked and trial.needs == 1
                return
            if remedies.is_bypass(step) and not step.only_looks and step not in self._failure.steps:
                self._is_over = True
                return
            if before and step.piped and step.core.startswith("xargs kill"):  # the step before it says what
                remedy = _Remedy(CommandStep((*before.words, "|", *step.words)), attempt, "in use" in self._error)
                self._remedies["after kill"] = remedy
            elif step.core.startswith(("lsof ", "pgrep ", "ss ")):
                self._lookup = step
            else:
                yield from self._noted(step, attempt, is_retried=bool(retried))

    def _noted(self, step: CommandStep, attempt: Attempt, *, is_retried: bool) -> Iterator[Trial]:
        is_old = (
            any(step.words == old.words for old in self._failure.steps) and "files were modified" not in self._error
        )
        found = (
            "none"
            if is_old and not step.rewrites
            else remedies.bearing(step, self._suspects, self._error, self._failure.call.output)
        )
        self._is_spoilt |= found == "spoils"
        if found not in ("sure", "maybe"):
            return
        remedy = _Remedy(remedies.reusable(step), attempt, found == "sure")
        if (
            attempt.event["status"] == "failed"
            and not is_retried
            and (attempt.shows(self._signature) or not remedies.tidies(step))
        ):
            if blame.suspects(attempt) == [step] and failures.nature(attempt.error) not in ("code", "bare"):
                yield self._trial(remedy.key, "", [attempt], worked=False)
            return
        self._remedies.setdefault(remedy.key, remedy)
        # What a formatter is asked to mend, it mends, and agents seldom check again.
        if remedy.is_sure and remedies.tidies(step) and remedies.is_unformatted(self._error):
            told, when = f"It was mended with {self._shown(remedy)}", Conditions(first=(step.short,))
            yield self._trial(remedy.key, told, [attempt], when, step.short, worked=not attempt.shows(self._signature))

    def _repeats(self, old: CommandStep, new: CommandStep, retry: Attempt) -> bool:
        if _INLINE.match(old.core) and self._nature != "usage":  # a script that is typed in is seldom typed in twice
            return launcher(old) == launcher(new) and self._asks_again(retry)
        return old.words == new.words if self._nature == "usage" else is_repeat(old, new)

    def _asks_again(self, retry: Attempt) -> bool:
        """Whether a later script needs what this one lacked."""
        lacked = _LACKED.search(self._error)
        return self._failure.event["text"] in retry.event["text"] or bool(
            lacked and has_words(retry.event["text"], lacked[1])
        )

    def _retried(self, new: CommandStep, retry: Attempt, retried: Sequence[CommandStep]) -> Iterator[Trial]:
        if retry.event["status"] == "unknown":  # it is still running, and a later call has its result
            return
        old = next(old for old in self._suspects if self._repeats(old, new, retry))
        was, now = self._failure.folder(old), retry.folder(new)
        unconfined = retry.is_unconfined and not self._failure.is_unconfined
        if retry.shows(self._signature):
            changed = [*(["unconfined"] if unconfined else ()), *([f"in {now}"] if was != now else ())]
            edited = [f"edit {file}" for edit in self._edits for file in lines(edit.event["files"])]
            tried = [*changed, *(self._remedies if not edited else filter(_SETTINGS.search, edited))]
            yield from (self._trial(key, "", [retry], worked=False) for key in tried)
            self._is_over = True  # the retry is a failure of its own, and is followed from there
            return
        if retry.worked and len(retried) < len(self._suspects) and not (self._remedies or self._edits or unconfined):
            self._suspects = [
                one for one in self._suspects if not any(self._repeats(one, new, retry) for new in retried)
            ]
            return  # these were not at fault
        self._is_over = True
        if trial := self._unconfined(new, retry):
            yield trial
        elif len(retried) >= len(self._suspects) and (ending := self._ending(retry)):
            moved = None not in (was, now) and was != now and _OF_PLACE.search(self._error)
            if moved and not self._remedies and now is not None:
                when = Conditions(has=self._scope(old), folder=now)
                needs = 2 if old.only_looks or "FileNotFound" in self._error else 1  # one file is seldom missed twice
                yield self._trial(f"in {now}", f"The same command {ending} {where(now)}", [retry], when, needs=needs)
            elif was == now and not self._is_spoilt:
                yield from self._edited(retry) if self._edits else self._remedied(retry, ending)

    def _unconfined(self, new: CommandStep, retry: Attempt) -> Trial | None:
        alike = any(remedies.job(new) == remedies.job(old) for old in self._suspects)
        is_same = retry.worked and new.words in (old.words for old in self._suspects)
        is_sure = _CONFINED.search(self._error) or (is_same and not (self._edits or self._remedies or self._is_spoilt))
        if not (alike and is_sure and retry.is_unconfined > self._failure.is_unconfined) or retry.shows(
            self._signature
        ):
            return None
        told = "It got past that after asking to run outside the sandbox"
        return self._trial("unconfined", told, [retry], Conditions(confined=True))

    def _adopted(self, new: CommandStep, retry: Attempt) -> Trial | None:
        """The same check on other files, which has gained a variable or an option and no longer meets the error."""
        old, family = self._suspects[-1], (known := chore(new)) and known.family
        is_alike = (
            len(self._suspects) == 1
            and (was := chore(old))
            and was.family == family
            and launcher(old)[-1] == launcher(new)[-1]
        )
        if not is_alike or self._nature != "other" or not self._is_plain or remedies.is_bypass(new):
            return None
        names = {word.partition("=")[0] for word in old.words}
        gained = [word for word in new.words if word.partition("=")[0] not in names and word != "env"]
        named = [word for word in gained if word.startswith("--") and remedies.share_a_name(word, self._error)]
        settings = named or [word for word in gained if word in new.launch]
        if len(settings) != 1 or remedies.is_for_the_moment(settings[0]) or retry.event["status"] == "unknown":
            return None
        name, when = settings[0].partition("=")[0], self._scope(old)
        if not named and (self._edits or self._remedies):
            return None
        told, worked = f"It did not recur with {code(settings[0])}", not retry.shows(self._signature)
        key = " ".join([*when, f"[]{[name]}"])
        return self._trial(key, told, [retry], Conditions(when, (name,)), needs=1 if named else 2, worked=worked)

    def _remedied(self, retry: Attempt, ending: str) -> Iterator[Trial]:
        sure = [one for one in self._remedies.values() if one.is_sure]
        if not 0 < len(found := sure or list(self._remedies.values())) <= _MAX_REMEDIES:
            return
        needs = 1 if sure or (self._is_plain and self._nature != "code" and len(found) == 1) else 2
        has = () if sure else self._scope(self._suspects[-1])
        when, last = (
            Conditions(has, first=tuple(one.step.short for one in found if one.key != "after git add")),
            found[-1],
        )
        told = f"It {ending} after {' and '.join(map(self._shown, found))}"
        yield self._trial(last.key, told, [*(one.attempt for one in found), retry], when, last.step.short, needs)

    def _shown(self, remedy: _Remedy) -> str:
        folder = remedy.attempt.folder(remedy.step)
        moved = folder is not None and folder != self._failure.folder(self._suspects[0])
        found = f"{code(self._lookup.short)} and " if self._lookup and "<pid>" in remedy.step.words else ""
        return found + code(remedy.step.short) + (f" {where(folder or '')}" if moved else "")

    def _edited(self, retry: Attempt) -> Iterator[Trial]:
        files = {file for edit in self._edits for file in lines(edit.event["files"]) or ("",)}
        if len(files) != 1 or self._remedies or self._nature == "code" or not _SETTINGS.search(file := files.pop()):
            return
        patch = [
            line for edit in self._edits for line in edit.call.patch.split("\n") if re.match(r"[-+](?!\+\+).*\w", line)
        ]
        added = [line[1:].strip() for line in patch if line[0] == "+"]
        told = f"It worked after an edit to {code(file)}, which `hardwon show {self._edits[-1].event['id']}` shows"
        if 0 < len(added) <= _MAX_LINES:
            told = f"It worked after {code(file)} was given {', '.join(map(code, added))}"
        is_sure = ".env" in file or remedies.share_a_name(" ".join(patch), self._error)
        if not file.startswith("/") and retry.worked and failures.complains(self._error):
            trial = self._trial(f"edit {file}", told, [*self._edits[-_MAX_LINES:], retry], needs=1 if is_sure else 2)
            yield trial._replace(files=(file,))

    def _varied(self, new: CommandStep, retry: Attempt) -> Trial | None:
        for old in self._suspects:
            change = CommandChange.between(old, new)
            if _INLINE.match(old.core) and self._nature != "usage":
                if not self._asks_again(retry):
                    continue
                change = change.of_launch()
            elif self._signature == f"command not found: {old.core.split(' ')[0]}":
                change = change.of_launch()
            if not change.bears_on(self._error, self._failure.call.output) or remedies.is_bypass(
                new
            ) > remedies.is_bypass(old):
                continue
            is_general = failures.is_the_shells(self._error) or (change.in_front and self._nature != "code")
            when = Conditions(() if is_general else self._scope(old), change.mark)
            key = " ".join([*when.has, change.key])
            if retry.shows(self._signature):
                return self._trial(key, "", [retry], worked=False)
            # Edits or other commands in between may be the real reason, unless the command itself was at fault.
            doubted = (
                self._edits or self._remedies or self._is_spoilt or retry.is_unconfined > self._failure.is_unconfined
            )
            rest = all(any(is_repeat(one, step) for step in retry.steps) for one in self._suspects if one != old)
            if not (ending := self._ending(retry)) or (self._nature != "usage" and (doubted or not rest)):
                continue
            if remedies.is_for_the_moment(" ".join(change.added)):
                continue
            folder = retry.folder(new)
            moved = f" {where(folder)}" if folder is not None and folder != self._failure.folder(old) else ""
            is_sure = self._nature == "usage" or self._is_plain
            trial = self._trial(key, change.told(ending) + moved, [retry], when, needs=1 if is_sure else 2)
            return trial._replace(failed=code(old.short))
        return None

    def _scope(self, step: CommandStep) -> tuple[str, ...]:
        """The words by which a command is known to be of the same kind."""
        job = remedies.job(step)
        return (job if self._nature == "usage" or chore(step) else job.partition(" ")[0],)

    def _ending(self, retry: Attempt) -> str:
        if retry.worked:
            return "worked"
        # A command that could not even start has got past that once it complains of the code instead.
        started = failures.nature(retry.error) in ("code", "bare") and bool(retry.error)
        return "got past it" if started and (self._nature == "usage" or failures.other_causes(self._error)) else ""

    def _trial(
        self,
        key: str,
        told: str,
        attempts: Sequence[Attempt],
        when: Conditions = Conditions(),  # noqa: B008
        remedy: str = "",
        needs: int = 1,
        *,
        worked: bool = True,
    ) -> Trial:
        failed = code(" && ".join(step.short for step in self._suspects))
        folder = self._failure.folder(self._suspects[0])
        failed += f" {where(folder)}" if folder or (folder == "" and when.folder) else ""
        return Trial(self._error, key, failed, told, attempts, when, remedy, needs, worked)
