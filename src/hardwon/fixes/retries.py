"""Compares a command that failed with a later one, to tell a corrected retry from a command that is merely alike."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from hardwon.claims.grammar.lexicon import RIVALS
from hardwon.shell.chores import alters_the_run, chore
from hardwon.shell.steps import CommandStep
from hardwon.text import failures
from hardwon.text.plain import one_line

_MAX_CHANGE = 4  # words
_MAX_WORDS = 200
_MAX_SHOWN = 120
_SHORT_OUTPUT = 3000  # a longer one may name anything


class CommandChange(NamedTuple):
    old: CommandStep
    new: CommandStep
    removed: list[str]
    added: list[str]
    in_front: bool  # all of it is at the start of the command

    @classmethod
    def between(cls, old: CommandStep, new: CommandStep) -> Self:
        before, after = old.words[:_MAX_WORDS], new.words[:_MAX_WORDS]
        changes = [one for one in SequenceMatcher(None, before, after, False).get_opcodes() if one[0] != "equal"]
        removed = [word for _, start, stop, _, _ in changes for word in before[start:stop]]
        added = [word for _, _, _, start, stop in changes for word in after[start:stop]]
        in_front = len(changes) == 1 and changes[0][1] <= len(old.launch) and len(removed) < len(before)
        return cls(old, new, removed, added, in_front)

    @property
    def key(self) -> str:
        """The same when the same change is made to another command."""
        return f"-{self.removed[0]}" if self.removed and not self.in_front else f"{self.removed[:1]}{self.added[:1]}"

    def told(self, ending: str) -> str:
        long = len(self.new.short) > _MAX_SHOWN * 2 // 3
        if (
            self.removed
            and not self.in_front
            and len(self.removed + self.added) <= _MAX_CHANGE
            and (long or not self.added)
        ):
            instead = f", with {code(' '.join(self.added))}" if self.added else ""
            return f"The same command {ending} without {code(' '.join(self.removed))}{instead}"
        return f"{code(('… | ' if self.new.piped and not self.in_front else '') + self.new.short)} then {ending}"

    def bears_on(self, error: str, output: str) -> bool:
        nature, complaint = failures.nature(error), output if len(output) < _SHORT_OUTPUT else error
        if "no matches found" in error:  # zsh gives up on a pattern that was meant for the program
            pattern = error.rpartition(" ")[2]
            return pattern in self.removed and any(re.sub("['\"]", "", word) == pattern for word in self.added)
        if not (self.removed or self.added) or len(self.added) > _MAX_CHANGE:
            return False
        if not self.removed:
            return self._supplies(nature, complaint)
        if self.in_front and not self.added:
            return nature == "usage"  # a wrapper that did not know the command
        if nature == "usage":
            return self._mends_usage(error)
        if nature == "code" and not is_named(self.removed[:1], error.partition(":")[0]):
            return False
        if self.in_front:  # the same work, launched another way
            old, new = chore(self.old), chore(self.new)
            rival = any({self.old.words[0], self.new.words[0]} <= tools for tools in RIVALS)
            return rival or self.old.core == self.new.core or bool(old and new and old.purpose == new.purpose)
        # One argument that the error names is left out.
        word = self.removed[0]
        named = is_named([word, word.rpartition("/")[0]], complaint) and not (nature == "code" and _is_check(self.old))
        return named and len(self.removed) == 1 and not self.added and len(self.new.words) > 2

    def _supplies(self, nature: str, complaint: str) -> bool:
        """More arguments only ask for something else. A launcher, a variable or an option may have been missing."""
        if self.in_front:
            return self.old.core == self.new.core or not self.new.only_looks
        if self.new.text in complaint or (self.old.core == "git push" and "upstream" in complaint):
            return True
        if not self.added[0].startswith("-") or len(self.added) > 2 or nature == "code" or self.new.only_looks:
            return False
        option = self.added[-1] if self.added[0] == "--" else self.added[0]
        altered = nature == "other" and option.startswith("-") and alters_the_run(option)
        return altered or is_named([option], complaint) or not (chore(self.new) or chore(self.old))

    def _mends_usage(self, error: str) -> bool:
        """What the error names is the first thing to go, and the rest of the command stays."""
        if self.old.only_looks != self.new.only_looks or len(self.removed) > _MAX_CHANGE:
            return False
        if self.old.piped and self.new.piped and not self.new.core.startswith(("head", "tail", "grep")):
            return is_named(self.removed, error) and self.removed == list(self.old.words)  # another filter
        old, new = chore(self.old), chore(self.new)
        if old and new:
            alike = new.purpose in (old.purpose, "check")
        else:
            kept = len(self.old.words) - len(self.removed)
            alike = kept >= max(1, len(self.added) - self.in_front) and not (old or (new and not self.in_front))
        return alike and is_named(self.removed[:1], error)


def is_repeat(old: CommandStep, new: CommandStep) -> bool:
    """The same command, but perhaps for how much it prints."""
    before, after = chore(old), chore(new)
    alike = bool(before and before.whole and before == after) and (old.launch, old.words[0]) == (
        new.launch,
        new.words[0],
    )
    return alike or old.words == new.words


def is_named(words: Sequence[str], text: str) -> bool:
    for word in words:
        name = word.strip("'\"").partition("=")[0]
        short = f"|-- '?{name[1]}" if re.fullmatch(r"-\w", name) else ""  # getopt's way of naming an option
        if len(name) > 1 and re.search(rf"(?<![\w-])(?:{re.escape(name)}{short})(?![\w-])", text):
            return True
    return False


def code(command: str) -> str:
    return "`" + one_line(command, _MAX_SHOWN).replace("`", "'") + "`"


def _is_check(step: CommandStep) -> bool:
    return bool((known := chore(step)) and known.purpose != "format")
