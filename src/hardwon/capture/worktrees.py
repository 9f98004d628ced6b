"""What the path of a worktree says about its repository, once the worktree is gone and git cannot be asked."""

import os
import re
from typing import NamedTuple

_HOME_OR_ABOVE = r"(?i)(?:\w:)?/?(?:(?:home|users)(?:/[^/]+)?|root|(?:private/)?tmp|private)?"
# Each matches up to the top of the worktree, and the first that fits counts.
_LAYOUTS = (
    r"(?P<inside>.+?)/(?:\.[\w-]+/worktrees|\.worktrees|\.conductor|\.trees|\.wt)/[^/]+",
    r"(?P<pool>.*?/(?:\.codex|\.?vibe-kanban(?:-dev)?)/worktrees)/[^/]+(?:/(?P<name>[^/]+))?",
    r".*?/\.claude-squad/worktrees/.+",
    r"(?P<pool>(?P<beside>.*?/(?P<name>[^/.][^/]*?))[._-]+(?:worktrees?|trees|wt))/[^/]+",
    r"(?P<pool>.*?/(?:conductor|\.[\w-]+)/workspaces)/(?P<name>[^/]+)/[^/]+",
    r"(?P<pool>.*?/(?:\.?worktrees?|[\w.-]+-worktrees|\.wt))/(?P<name>[^/]+)/[^/]+",
    r".*?/(?:\.?worktrees?|[\w.-]+-worktrees|\.wt)/[^/]+",
)
# Where a repository's name is expected, these are the start of a branch's, or say whose worktrees they are.
_NO_NAMES = {"feature", "features", "feat", "fix", "bugfix", "hotfix", "chore", "release", "pr", "issue", "task"}
_NO_NAMES |= {"git", "my", "agent", "agents", "claude", "codex", "cursor"}


class Worktree(NamedTuple):
    top: str
    inside: str = ""  # the repository that it lies in
    beside: str = ""  # the repository that its folder is named after
    name: str = ""  # the repository's, as the path gives it
    pool: str = ""  # the same for all worktrees that one tool keeps under that name


def at(folder: str) -> Worktree | None:
    """None unless the path is of a kind that people and their tools give to worktrees."""
    for layout in _LAYOUTS if re.search(r"trees?/|workspaces/|wt/|\.conductor/", folder) else ():
        if not (match := re.match(layout, folder)):
            continue
        parts = match.groupdict("")
        if inside := parts.get("inside"):
            if is_home_or_above(inside) or (os.path.isdir(inside) and not os.path.exists(f"{inside}/.git")):
                continue
            return Worktree(match[0], inside)
        if (name := parts.get("name", "")).lower() in _NO_NAMES:
            if parts.get("beside"):
                continue
            name = ""
        pool = name and f"{parts['pool']}/{name}"
        return Worktree(
            match[0], "", parts.get("beside", ""), "" if re.fullmatch("[0-9a-f]{12,}", name) else name, pool
        )
    return None


def is_home_or_above(folder: str) -> bool:
    return bool(re.fullmatch(_HOME_OR_ABOVE, folder)) or f"{os.path.expanduser('~')}/".startswith(f"{folder}/")


def is_named_after(folder: str, repository: str, branch: str = "") -> bool:
    """As `shop-login` is, beside `shop`. Given a `branch`, the rest of the name must be that branch's."""
    rest = folder.removeprefix(repository)
    if not (repository and folder.startswith(repository) and re.fullmatch(r"[-_.@+][^/]+", rest)):
        return False
    spellings = {re.sub(r"[\W_]", "", one).lower() for one in (branch, branch.rpartition("/")[2])}
    return not branch or re.sub(r"^\W*(?:wt|worktree)\W|[\W_]", "", rest).lower() in spellings
