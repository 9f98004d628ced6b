"""Notices when an agent goes on writing logs and we get nothing from them, as after a change of format."""

import contextlib
from pathlib import Path

from hardwon.agents.base import LogFormat
from hardwon.agents.installer import InstallTarget
from hardwon.agents.logfile import LogFile
from hardwon.capture.importer import log_id
from hardwon.capture.log_queries import LogQueries
from hardwon.core.errors import UnreadableLog
from hardwon.core.findings import Check
from hardwon.core.model import RUNNING_FOR, Event
from hardwon.store import Store

_NEWEST = 10


def check_logs(site: InstallTarget, store: Store, format: LogFormat, now: float) -> Check | None:
    """None for an agent that has no logs."""
    written = {}
    for path in format.locations(site.environ):
        with contextlib.suppress(OSError):  # agents delete their old logs
            if (status := path.stat()).st_size:
                written[path] = status.st_mtime
    newest = sorted(written, key=written.__getitem__, reverse=True)[:_NEWEST]
    unread = [path for path in newest if not ((log := LogQueries(store).get(log_id(path))) and log["events"])]
    barren = [path for path in unread if not _has_events(format, path)]
    if not newest:
        return None
    # An empty session before a good one is only an empty session.
    if newest[0] in barren:
        detail = f"Nothing can be read from {len(barren)} of the newest {len(newest)}, such as {newest[0]}."
        return Check("logs", "warning", detail, "Unless those sessions were empty, the format is new: upgrade Hardwon.")
    if missed := [path for path in unread if path not in barren and written[path] < now - RUNNING_FOR]:
        detail = f"{len(missed)} of the newest {len(newest)} never came in, such as {missed[0]}."
        return Check("logs", "warning", detail, "Run `hardwon import`.")
    return Check("logs", "ok", "The newest can be read.")


def _has_events(format: LogFormat, path: Path) -> bool:
    try:
        log = LogFile(path)
        return format.recognises(log) and any(isinstance(item, Event) for item in format.read(log))
    except (UnreadableLog, OSError):
        return False
