"""Where briefs are kept as files, for an agent that has no hooks and can only be told to read one."""

import re
from pathlib import Path

from hardwon.core.model import digest

_EVERYWHERE = "briefs/hardwon-global.md"


def folder(home: Path) -> Path:
    return everywhere(home).parent


def everywhere(home: Path) -> Path:
    """The file that holds no project's memories."""
    return home / _EVERYWHERE


def is_for_everywhere(path: object) -> bool:
    """For any home."""
    return isinstance(path, str) and path.replace("\\", "/").endswith("/" + _EVERYWHERE)


def of_worktree(home: Path, root: str) -> Path:
    name = re.sub(r"[^\w-]+", "-", root.rpartition("/")[2])[:40]
    return folder(home) / f"{name}-{digest(root)}.md"
