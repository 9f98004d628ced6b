"""One failed command, and what is known of it before any cure is sought."""

import re
from collections.abc import Sequence

from hardwon.fixes import blame, remedies
from hardwon.fixes.attempts import Attempt
from hardwon.fixes.conditions import Conditions, has_words
from hardwon.fixes.retries import code, is_repeat, launcher
from hardwon.fixes.trials import Trial, where
from hardwon.shell.chores import chore
from hardwon.shell.steps import CommandStep
from hardwon.text import failures

_FEW_LINES = 3
# These end by themselves, so whatever was done meanwhile proves little.
_TRANSIENT = re.compile(r"(?i)time[d ]*out|interrupt|rate limit|\b(?:429|50\d)\b|temporar|reset by|try again|killed")
_INLINE = re.compile(r"(?:python[\d.]*|node|ruby)(?: -[ce] | -$| - |$)")
_LACKED = re.compile(r"(?:No module named|Cannot find (?:module|package)) '([^']+)'")


class Case:
    def __init__(self, failure: Attempt) -> None:
        self.failure, self.error, self.output = failure, failure.error, failure.call.output
        if failures.nature(self.error) in ("code", "bare"):  # it says less than a refused connection beside it
            self.error = next(iter(failures.other_causes(self.output)), self.error)
        self.nature, self.signature = failures.nature(self.error), failures.signature(self.error)
        self.suspects = blame.suspects(failure) if self.nature != "bare" else []
        says_why = failures.complains(self.error) or self.output.strip().count("\n") < _FEW_LINES
        self.is_plain = says_why and not _TRANSIENT.search(self.error)  # otherwise one success may be chance

    def is_inline(self, step: CommandStep) -> bool:
        """A script that is typed in is seldom typed in twice."""
        return self.nature != "usage" and bool(_INLINE.match(step.core))

    def is_asked_again(self, retry: Attempt) -> bool:
        """Whether a later script needs what this one lacked."""
        lacked, line = _LACKED.search(self.error), retry.event["text"]
        return self.failure.event["text"] in line or bool(lacked and has_words(line, lacked[1]))

    def repeated(self, new: CommandStep, retry: Attempt) -> list[CommandStep]:
        """The suspects that a later step runs again."""

        def is_same(old: CommandStep) -> bool:
            if self.is_inline(old):
                return launcher(old) == launcher(new) and self.is_asked_again(retry)
            return old.words == new.words if self.nature == "usage" else is_repeat(old, new)

        return list(filter(is_same, self.suspects))

    def scope(self, step: CommandStep) -> tuple[str, ...]:
        """The words by which a command is known to be of the same kind."""
        job = remedies.job(step)
        return (job if self.nature == "usage" or chore(step) else job.partition(" ")[0],)

    def ending(self, retry: Attempt) -> str:
        if retry.worked:
            return "worked"
        # A command that could not even start has got past that once it complains of the code instead.
        started = bool(retry.error) and failures.nature(retry.error) in ("code", "bare")
        return "got further" if started and (self.nature == "usage" or failures.other_causes(self.error)) else ""

    def cured(self, key: str, told: str, attempts: Sequence[Attempt], when: Conditions, needs: int = 1) -> Trial:
        failed = code(" && ".join(step.short for step in self.suspects))
        folder = self.failure.folder(self.suspects[0])
        failed += f" {where(folder)}" if folder or (folder == "" and when.folder) else ""
        return Trial(self.error, key, failed, told, attempts, when, needs=needs)

    def not_cured(self, key: str, retry: Attempt) -> Trial:
        return Trial(self.error, key, "", "", [retry], worked=False)
