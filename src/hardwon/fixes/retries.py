"""Compares a command that failed with a later one, to tell a corrected retry from a command that is merely alike."""

import posixpath
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from hardwon.shell.chores import alters_the_run, chore
from hardwon.shell.steps import CommandStep
from hardwon.text import failures
from hardwon.text.plain import one_line

_RIVALS = (
    {"npm", "pnpm", "yarn", "bun"},
    {"npx", "bunx"},
    {"pip", "pip3", "uv", "poetry"},
    {"python", "python3", "py"},
)
_OTHER_JOB = re.compile(r"--(?:delete|remove|abort|continue|version|status|show|check|amend|cached)")
_SELECTS = re.compile(r"head|tail|grep|rg|sort|uniq|wc|cut|awk|sed")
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
    places: int  # at which the two differ

    @classmethod
    def between(cls, old: CommandStep, new: CommandStep) -> Self:
        before, after = old.words[:_MAX_WORDS], new.words[:_MAX_WORDS]
        changes = [one for one in SequenceMatcher(None, before, after, False).get_opcodes() if one[0] != "equal"]
        removed = [word for _, start, stop, _, _ in changes for word in before[start:stop]]
        added = [word for _, _, _, start, stop in changes for word in after[start:stop]]
        in_front = len(changes) == 1 and changes[0][1] <= len(old.launch) and len(removed) < len(before)
        return cls(old, new, removed, added, in_front, len(changes))

    @property
    def key(self) -> str:
        """The same when the same change is made to another command."""
        if self.removed and not self.in_front:
            return f"-{self.removed[0]}" if self.removed[0].startswith("-") else "without an argument"
        return f"{self.removed[:1]}{[word.partition('=')[0] for word in self.added if word != 'env'][:1]}"

    @property
    def mark(self) -> tuple[str, ...]:
        """What a command has once it is changed in this way."""
        return tuple(self.added) if not self.removed else ()

    def of_launch(self) -> Self:
        """For a program that lacked something as it started: only how it is started counts, not what it is asked."""
        old, new = (step.core.split(" ")[0].rstrip("0123456789.") for step in (self.old, self.new))
        if old != new or self.new.only_looks > self.old.only_looks:
            return self
        before, after = launcher(self.old), launcher(self.new)
        added = [word for word in after if word not in before]
        return self._replace(removed=[word for word in before if word not in after], added=added, in_front=True)

    def told(self, ending: str) -> str:
        """By the change alone where the whole command would hide it."""
        is_small = self.places == 1 and not self.in_front and len(self.removed + self.added) <= _MAX_CHANGE
        is_long = len(self.new.short) > _MAX_SHOWN * 2 // 3
        if (is_small and (is_long or not self.added)) or (self.in_front and is_long and not self.added):
            ways = (("with", self.added), ("in place of" if self.added else "without", self.removed))
            return f"The same command {ending} " + " ".join(
                f"{way} {code(' '.join(words))}" for way, words in ways if words
            )
        return f"{code(('… | ' if self.new.piped and not self.in_front else '') + self.new.short)} then {ending}"

    def bears_on(self, error: str, output: str) -> bool:
        nature, complaint = failures.nature(error), output if len(output) < _SHORT_OUTPUT else error
        if "no matches found" in error:  # zsh gives up on a pattern that was meant for the program
            pattern = error.rpartition(" ")[2]
            return pattern in self.removed and any(re.sub("['\"\\\\]", "", word) == pattern for word in self.added)
        if not (self.removed or self.added) or len(self.added) > _MAX_CHANGE:
            return False
        if not self.removed:
            return self._supplies(nature, complaint)
        if self.in_front and not self.added:
            return nature == "usage" or is_named(self.removed[:1], error)  # a wrapper that was at fault
        if self.in_front and nature != "code" and len(self.removed) == len(self.added) == 1:
            old_name, new_name = (posixpath.basename(word).rstrip("0123456789.") for word in self.removed + self.added)
            if old_name == new_name:  # another copy of the program
                return True
        if nature == "usage":
            return self._mends_usage(error.partition(" found in ")[0])  # the rest names the program, not the slip
        if nature == "code" and not is_named(self.removed[:1], error.partition(":")[0]):
            return False
        if self.in_front:  # the same work, launched another way
            old, new = chore(self.old), chore(self.new)
            rival = any({self.old.words[0], self.new.words[0]} <= tools for tools in _RIVALS)
            return rival or self.old.core == self.new.core or bool(old and new and old.purpose == new.purpose)
        # One argument that the error names is left out.
        word = self.removed[0]
        named = is_named([word, word.rpartition("/")[0]], complaint) and not (_is_check(self.old) or word[0] == "-")
        named = named and not re.search("not match|[Nn]o such", error)  # what is gone is not asked for again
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
        # Of another program's options, a letter tells too little: `git tag -d` is no way to make a tag.
        is_spelled_out = option.startswith("--") and not _OTHER_JOB.match(option)
        return is_named([option], complaint) or (altered and (is_spelled_out or bool(chore(self.new))))

    def _mends_usage(self, error: str) -> bool:
        """What the error names is the first thing to go, and the rest of the command stays."""
        if self.old.only_looks != self.new.only_looks or len(self.removed) > _MAX_CHANGE:
            return False
        if self.old.piped and self.new.piped and self.old.words[0] != self.new.words[0]:  # another filter
            has_operands = not all(word.startswith("-") for word in self.old.words[1:])
            return is_named(self.removed, error) and not has_operands and not _SELECTS.match(self.new.core)
        if self.old.only_looks and self.removed[0][0] in "'\"":
            return False  # it looks for something else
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
    return alike or old.words == new.words or (old.launch == new.launch and _committing(old) == _committing(new) != [])


def launcher(step: CommandStep) -> tuple[str, ...]:
    """The words up to the program that does the work, and that program."""
    return step.words[: len(step.words) - len(step.work) + 1]


def _committing(step: CommandStep) -> list[str]:
    """A commit's options, without its message."""
    return (
        ["commit", *(word for word in step.work if word.startswith("-"))] if step.core.startswith("git commit") else []
    )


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
