"""What hooks remember about one session: its folder, and what its agent has been told. It holds no user's text."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from hardwon.core.home import Home
from hardwon.core.model import SessionRef, digest


class SessionState:
    """An append-only file, so that a session's parallel hooks need no lock."""

    def __init__(self, home: Path, session: SessionRef, sent_at: float = 0) -> None:
        """`sent_at` is the hook call's time. What another process noted for the same call is left out: that was a
        worker which answered too late, so the agent has had none of its briefs, warnings or refusals."""
        self._file, self.sent_at = Home(home).session(session.key), sent_at
        self.folder = ""
        self.spent = 0  # tokens of ambient recall
        self.brief_is_due = False
        self.compaction = ""  # the latest that we know of
        self.marks: dict[str, Any] = {}  # advisers' own small facts; the latest value wins
        self._told: dict[str, set[str]] = {}  # by subagent, since each has a context of its own
        self.before_change: Callable[[], None] = lambda: None  # which may refuse it
        with contextlib.suppress(OSError):
            for line in self._file.lines():
                if line.startswith(b"{"):  # the others are claims
                    with contextlib.suppress(ValueError, TypeError):
                        change = json.loads(line)
                        call, process = change.pop("by", (None, None))
                        if not sent_at or call != sent_at or process == os.getpid():
                            self._apply(**change)
        if not self.folder and session.folder:
            self._append(folder=session.folder)

    def told(self, subagent: str = "") -> set[str]:
        return self._told.setdefault(subagent, set())

    def tell(self, ids: Iterable[str], subagent: str = "", tokens: int = 0) -> None:
        self._append(ids=list(ids), subagent=subagent, tokens=tokens)

    def forget_told(self, compaction: str = "") -> None:
        """The host has compacted or cleared the model's context."""
        self._append(reset=True, compaction=compaction)

    def mark(self, **marks: Any) -> None:
        self._append(marks=marks)

    def set_brief_due(self, due: bool) -> None:
        if due != self.brief_is_due:
            self._append(due=due)

    def claim(self, identity: str, hook: str) -> bool:
        """Whether this hook is the one to act on an event. The first to append wins, and may try again."""
        if not identity:
            return True
        start = f"{digest(identity)} ".encode()
        self._write(start + hook.encode())
        with contextlib.suppress(OSError):
            first = next((line.removeprefix(start) for line in self._file.lines() if line.startswith(start)), b"")
            return first in (hook.encode(), b"")
        return True

    def _apply(
        self,
        folder: str = "",
        ids: Iterable[str] = (),
        subagent: str = "",
        tokens: int = 0,
        reset: bool = False,
        compaction: str = "",
        due: bool | None = None,
        marks: dict[str, Any] | None = None,
    ) -> None:
        if reset:
            self._told[""], self.spent = set(), 0
        self.brief_is_due = self.brief_is_due if due is None else due
        self.compaction = compaction or self.compaction
        self.folder = self.folder or folder
        self.told(subagent).update(ids)
        self.spent += tokens
        self.marks.update(marks or {})

    def _append(self, **change: Any) -> None:
        self.before_change()
        self._apply(**change)
        self._write(json.dumps(change | {"by": [self.sent_at, os.getpid()]}).encode())

    def _write(self, line: bytes) -> None:
        with contextlib.suppress(OSError):  # on a full or read-only disk, the agent still gets its brief
            self._file.append(line)
