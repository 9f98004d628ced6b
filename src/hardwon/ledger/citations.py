"""The scripts and symbols that a text cites, and where a worktree has them.

A name that is absent may be a library's, or one still to be written. It is gone only if git shows that it was there.
"""

import re
from typing import NamedTuple

from hardwon.capture.git import Git

_MOST = 4
_SCRIPT = re.compile(
    r"(?:`|&& )(?:\w+=\S+ )*(?:(?:npm|pnpm|yarn|bun) run|pnpm|yarn|(?P<runner>make|just|mise run|task))"
    r" (?P<name>\w[\w:-]*)|\b(?:npm|pnpm|yarn|bun) run (?P<bare>\w[\w:-]*\w)"
)
_PROGRAM = re.compile(r"(?:`|&& )(?:(?:ba)?sh |python3? |node )?(?:\./)?([\w-]+(?:/[\w.-]+)+|(?<=\./)[\w.-]+)(?=[` ])")
_SYMBOL = re.compile(r"(?<![\w/$-])(?:(_*[a-z\d]+(?:_[a-z\d]+)+|[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]+)+)|(\w{4,})(?=\(\)))")
_CONSTANT = re.compile(r"`([A-Z]+(?:_[A-Z\d]+)+)`")
_IN_A_PATH = re.compile(r"\S*/\S*|\w+\.[a-z]{1,4}\b(?!\()")
_CODE = (":(exclude)*.md", ":(exclude)*.rst", ":(exclude)*.txt")
# For each runner: the line that defines a task, and the files that do so.
_DEFINED = {
    "npm": ('"{}"[[:space:]]*:', ("*package.json",)),
    "make": ("(^|[[:space:]]){}([[:space:]][^=]*)?:", ("*[Mm]akefile", "*.mk")),
    "just": ("^(@|alias )?{}([[:space:]].*)?:", ("*[Jj]ustfile", "*.just")),
    "task": ("^[[:space:]]+{}:", ("*[Tt]askfile*.y*ml",)),
    "mise run": ('(tasks\\.|^)"?{}"?(]|[[:space:]]*=)', ("*mise*.toml",)),
}


class Citation(NamedTuple):
    name: str  # as a note words it
    pattern: str  # of a line that has it; '' for a file
    files: tuple[str, ...]

    def holder(self, git: Git) -> str:
        """A file of the worktree that has it, or ''."""
        return git.first_match(self.pattern or "^", self.files)

    def former_holder(self, git: Git, since: float) -> str:
        """A file from which it was taken after that time, or ''."""
        pattern = self.pattern or "^"
        return git.first_match(pattern, self.files, "HEAD") or git.last_changed(pattern, self.files, since)


def cited(text: str, *, symbols: bool = True) -> list[Citation]:
    found = []
    for script in _SCRIPT.finditer(text):
        name, (pattern, files) = script["name"] or script["bare"], _DEFINED[script["runner"] or "npm"]
        found.append(Citation(f"the script `{name}`", pattern.format(name), files))
    found += [Citation(path, "", (f":(glob)**/{path}",)) for path in _PROGRAM.findall(text) if ".." not in path]
    prose = _IN_A_PATH.sub(" ", text) if symbols else ""
    for name in [*map("".join, _SYMBOL.findall(prose)), *_CONSTANT.findall(prose)]:
        found.append(Citation(f"`{name}`", f"(^|[^[:alnum:]_]){name}($|[^[:alnum:]_])", _CODE))
    return list(dict.fromkeys(found))[:_MOST]
