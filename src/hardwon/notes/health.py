"""Whether the followed notes can be read, for `doctor`."""

import os

from hardwon.core.config import Config
from hardwon.core.findings import Check
from hardwon.notes.finding import Base
from hardwon.notes.queries import NoteQueries
from hardwon.store import Store


def check_notes(settings: Config, store: Store) -> Check:
    files = NoteQueries(store).counted_files(None)
    paths = (Base.parse(entry, settings.home).path for entry in settings.notes)
    if missing := [path for path in paths if not os.path.exists(path)]:
        mend = "Put it back, or run `hardwon notes remove` on it."
        return Check("notes", "warning", f"A knowledge base is missing: {', '.join(missing)}.", mend)
    if unread := [file for file in files if file["problem"]]:
        detail = f"Files not read: {len(unread)}, such as {unread[0]['path']} ({unread[0]['problem']})."
        return Check("notes", "warning", detail, "`hardwon notes list --all-projects` names them all.")
    return Check("notes", "ok", f"Files followed: {len(files):,}.")
