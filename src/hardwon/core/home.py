"""The home folder: every path in it, and the two kinds of small file that hooks keep there.

No other module names a path in the home, except `hook/client.py` and the launcher, which may import nothing. A home
is passed around as a plain `Path`, and `Home(path)` costs nothing, so make one where it is needed.
"""

import contextlib
import os
import time
from functools import lru_cache
from pathlib import Path

from hardwon.core.files import DRAFTS, open_private, private_folder, write_atomically

_SESSION_SECONDS = 30 * 86_400
_DRAFT_SECONDS = 3600


class Marker:
    """A file that says something by being there. A `hint` only saves time, so a disk that refuses it is no error."""

    def __init__(self, path: Path, *, hint: bool = False) -> None:
        self.path = path
        self._ignored = (OSError,) if hint else ()

    def set(self, content: bytes = b"") -> None:
        with contextlib.suppress(*self._ignored):
            write_atomically(self.path, content)

    def clear(self) -> None:
        with contextlib.suppress(FileNotFoundError, *self._ignored):
            self.path.unlink()

    def is_set(self) -> bool:
        return self.age() is not None

    def age(self) -> float | None:
        """Seconds since it was set, or None. A clock that was put back makes it old, not new."""
        try:
            return abs(time.time() - self.path.stat().st_mtime)
        except OSError:
            return None


class SessionFile:
    """Lines that a session's hooks leave for its later ones. Each is appended whole, so parallel hooks need no lock.

    A line starts with its line break, so that one which a full disk cut short does not spoil the next.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def append(self, line: bytes, *, look_back: int = 0) -> list[bytes]:
        """Returns the whole lines in the last `look_back` bytes, ending with this one whatever other hooks add."""
        with open_private(self.path, "a+b", buffering=0) as file:
            file.write(b"\n" + line)
            if not look_back:
                return []
            end = file.tell()
            return file.read(end - file.seek(max(0, end - look_back))).split(b"\n")[1:]

    def replace(self, line: bytes) -> None:
        """In place: on ext4, to empty or replace a file is to wait for the disk."""
        private_folder(self.path.parent)
        with open(os.open(self.path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "wb") as file:
            file.truncate(file.write(line))

    def lines(self, *, remove: bool = False) -> list[bytes]:
        """Of two hooks that remove the file at once, only one gets its lines."""
        try:
            data = self.path.read_bytes()
            if remove:
                self.path.unlink()
        except FileNotFoundError:
            return []
        return [line for line in data.split(b"\n") if line]


class Entry:
    """A file or folder in the home. Read from a `Home`, it is that home's path."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, home: "Home", owner: type) -> Path:
        return _joined(home.root, self.name)


class MarkerEntry:
    """Likewise, for a `Marker`."""

    def __init__(self, name: str, *, hint: bool = False) -> None:
        self.name, self._hint = name, hint

    def __get__(self, home: "Home", owner: type) -> Marker:
        return Marker(_joined(home.root, self.name), hint=self._hint)


@lru_cache(maxsize=512)
def _joined(folder: Path, name: str) -> Path:
    """A tool hook names the same twenty paths each time, and to build them took an eighth of it."""
    return folder / name


class Home:
    """The manual's table of the home is tested against these entries."""

    store = Entry("hardwon.db")
    settings = Entry("config.toml")
    person = Entry("person")
    log = Entry("hook.log")
    older_log = Entry("hook.log.1")
    spool = Entry("spool")
    rejected = Entry("spool/rejected")  # records that could not be read, kept for the user
    outputs = Entry("outputs")
    programs = Entry("bin")
    plugins = Entry("plugins")
    models = Entry("models")
    backups = Entry("backups")
    damaged = Entry("damaged")
    lifts = Entry("lifts")
    past_pauses = Entry("pauses")
    sync_keys = Entry("sync-keys")
    dashboard = Entry("dashboard")

    cache = Entry("cache")
    index = Entry("cache/index")
    snapshots = Entry("snapshots")
    ready_briefs = Entry("snapshots/briefs")
    briefs = Entry("briefs")
    global_brief = Entry("briefs/hardwon-global.md")  # holds no project's memories

    sessions = Entry("sessions")
    callers = Entry("sessions/callers")
    notices = Entry("sessions/rules")
    heeding = Entry("sessions/heeding")
    run = Entry("run")
    model_call = Entry("run/model")  # where an agent's command runs when it is asked as a model

    setup_lock = Entry("setup.lock")
    learning_lock = Entry("run/learning.lock")
    reflection_lock = Entry("run/reflection.lock")
    model_lock = Entry("run/model.lock")
    team_lock = Entry("run/team.lock")
    sync_lock = Entry("run/sync.lock")
    worker_lock = Entry("run/worker.lock")
    worker_address = Entry("run/worker")  # on Windows, its port and passwords
    repair_lock = Entry("run/repair.lock")  # while it is held, no transaction may write
    snapshots_lock = Entry("snapshots/lock")
    briefs_lock = Entry("briefs/.lock")
    ready_briefs_lock = Entry("snapshots/briefs/.lock")

    paused = MarkerEntry("paused")
    reflection_offered = MarkerEntry("reflection-offered")
    store_outage = MarkerEntry("run/outage", hint=True)  # its server has been too slow, so hooks do not wait for it
    team_outage = MarkerEntry("run/team-outage", hint=True)
    sync_outage = MarkerEntry("run/sync-outage", hint=True)
    sync_state = MarkerEntry("run/sync.json", hint=True)  # holds how the last sync went
    worker_starting = MarkerEntry("run/worker.starting")  # from the moment that one is launched until it listens
    worker_late = MarkerEntry("run/worker.late", hint=True)  # set by a hook that it kept waiting, cleared when it runs
    stale_backups = MarkerEntry("backups/stale")  # the copies of the store hold secrets that have since been masked

    def __init__(self, root: Path) -> None:
        self.root = root

    def notice(self, key: str) -> Marker:
        """Set once the user has been told."""
        return Marker(self.notices / key)

    def heeds_reads(self, session: str) -> Marker:
        """The session has a gate of its own on reading, so the launcher must not pass over reads."""
        return Marker(self.heeding / session)

    def session(self, key: str, topic: str = "") -> SessionFile:
        """Without a topic, the session's state."""
        return SessionFile(_joined(self.sessions, f"{key}.{topic}" if topic else key))

    def remove_session(self, key: str, *, keep_state: bool = False) -> None:
        for path in list(self.sessions.glob(key + (".*" if keep_state else "*"))):
            path.unlink(missing_ok=True)

    def logs(self) -> list[Path]:
        return [path for path in (self.log, self.older_log) if path.exists()]

    def store_backups(self) -> list[Path]:
        return sorted(self.backups.glob("store-*"))

    def drafts(self) -> list[Path]:
        """Files that are being written, or whose writer was killed."""
        folders = (self.spool, self.snapshots, self.ready_briefs, self.briefs)
        return [path for folder in folders for path in folder.glob(DRAFTS)]

    def remove_cache(self) -> None:
        import shutil  # slow to import, and no hook needs it

        shutil.rmtree(self.cache, ignore_errors=True)

    def sweep(self) -> None:
        """Remove the files of sessions long over, and the drafts of killed writers."""
        of_sessions = [*self.sessions.glob("s*"), *self.heeding.glob("s*")]
        for paths, seconds in ((of_sessions, _SESSION_SECONDS), (self.drafts(), _DRAFT_SECONDS)):
            for path in paths:
                with contextlib.suppress(OSError):
                    if path.stat().st_mtime < time.time() - seconds:
                        path.unlink()
