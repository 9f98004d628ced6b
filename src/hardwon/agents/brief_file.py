"""Where briefs are kept as files, for an agent that has no hooks and can only be told to read one."""

import re
from pathlib import Path

from hardwon.core.home import Home
from hardwon.core.model import digest


def is_for_everywhere(path: object) -> bool:
    """For any home."""
    return isinstance(path, str) and path.replace("\\", "/").endswith(Home(Path("/")).global_brief.as_posix())


def of_worktree(home: Path, root: str) -> Path:
    name = re.sub(r"[^\w-]+", "-", root.rpartition("/")[2])[:40]
    return Home(home).briefs / f"{name}-{digest(root)}.md"
