"""Each project's brief, ready on disk, for a hook that must not open the store or cannot wait for it.

A copy holds what each section offers to any worktree and any agent. The hook chooses from that as from the store.
"""

import json
from pathlib import Path

from hardwon.core.files import locked
from hardwon.core.home import Home
from hardwon.core.model import RUNNING_FOR, Json


def read(home: Path, project: str) -> Json:
    """Empty if there is none."""
    try:
        return dict(json.loads(path(home, project).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def is_any_running(home: Path, copy: Json, now: float) -> bool:
    """Of the sessions that the copy says are. Hooks know of this machine's before the store does."""
    for key, live_at in copy["running"].items():
        if Home(home).session(key).path.exists():
            pulse = Home(home).session(key, "pulse").path
            live_at = pulse.stat().st_mtime if pulse.exists() else 0
        if live_at > now - RUNNING_FOR:
            return True
    return False


def discard(home: Path) -> None:
    """For a change that a copy's version would not show, such as words that were forgotten."""
    for name in ("standing.json", "loops.json"):  # which an earlier release kept
        (Home(home).snapshots / name).unlink(missing_ok=True)
    if Home(home).ready_briefs.is_dir():
        with locked(Home(home).ready_briefs_lock):
            for one in files(home):
                one.unlink(missing_ok=True)


def files(home: Path) -> list[Path]:
    return list(Home(home).ready_briefs.glob("_*.json"))


def path(home: Path, project: str) -> Path:
    return Home(home).ready_briefs / f"_{project}.json"
