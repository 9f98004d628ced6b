"""What tool hooks note down: each edited file before and after, and when shell calls ended.

It holds hashes and file names, and no file's text. The files lie beside the session's state, and are swept with it.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from hardwon.capture import places
from hardwon.capture.spool import Spool
from hardwon.capture.withholding import Viewpoint
from hardwon.core.home import Home, SessionFile
from hardwon.core.model import Event, Json, Place, SessionRef, ToolCall, digest
from hardwon.ledger import content

_MAX_FILES = 20  # of one call
_GIT_SECONDS = 0.5


class Journal:
    def __init__(self, home: Path, session: SessionRef, place: Place, exclude: tuple[str, ...] = ()) -> None:
        self.home, self.session, self.place = home, session, place
        self._view = Viewpoint(place.root, exclude)

    def before_edit(self, call: ToolCall, key: str) -> None:
        for file in self._edited(call):
            self.put(digest(file, key), content.of_file(os.path.join(places.on_disk(self.place.root), file)))

    def after_edit(self, event: Event, call: ToolCall) -> None:
        seen = []
        for file in self._edited(call):
            before = next(iter(self.take(digest(file, event.key)) or self.take(digest(file, ""))), None)
            if call.status in ("ok", "unknown"):
                after = content.of_file(os.path.join(places.on_disk(self.place.root), file))
                self.add("calls", {"file": file, "before": before, "after": after})
                # A patch with line numbers is a true diff. Any other may be a write that hides what it replaced.
                is_bare = "\n@@ -" not in call.patch and "\n-" not in call.patch
                prior = (before[1] if before else self._staged(file, after)) if is_bare else None
                shas = {"sha_before": before and before[0], "sha_after": after and after.sha}
                seen.append({"source": "edit", "path": file, "calls": [[event.key, event.at]], "prior": prior, **shas})
        self.report(seen)

    def after_shell(self, event: Event) -> None:
        self.add("calls", {"key": event.key, "at": event.at})

    def report(self, sightings: list[Json]) -> None:
        for sighting in sightings:
            if self._view.objection([sighting["path"]]) or self._view.objection(
                filter(None, [sighting.get("old_path")])
            ):
                sighting |= {name: blank for name, blank in (("patch", ""), ("prior", None)) if name in sighting}
        if sightings:
            Spool(self.home).put("files", session=self.session.key, sightings=sightings)

    def put(self, name: str, value: object) -> None:
        self._file(name).replace(json.dumps(value).encode())

    def add(self, name: str, value: object) -> None:
        self._file(name).append(json.dumps(value).encode())

    def has(self, name: str) -> bool:
        return self._file(name).path.exists()

    def take(self, name: str, *, keep: bool = False) -> list[Any]:
        """Read and remove. A line that a killed hook left half written is skipped."""
        values = []
        for line in self._file(name).lines(remove=not keep):
            with contextlib.suppress(ValueError):
                values.append(json.loads(line))
        return values

    def _file(self, name: str) -> SessionFile:
        return Home(self.home).session(self.session.key, name)

    def _staged(self, file: str, after: content.Content | None) -> list[int] | None:
        """Where no hook saw a file before it was written over, git's copy is the best guess at what was there."""
        from hardwon.capture.git import Git, Unanswered

        name, data = f":0:{file}", None
        with contextlib.suppress(Unanswered):
            git = Git(self.place.root, _GIT_SECONDS)
            data = git.blobs([name] if self.place.repository else [], content.MAX_BYTES).get(name)
        lines = content.of_bytes(data).lines if data else None
        return lines if after and lines != after.lines else None

    def _edited(self, call: ToolCall) -> list[str]:
        """Those inside the worktree."""
        folder = places.normal(self.session.folder)
        files = (places.relative(file, folder, self.place.root) for file in call.files[:_MAX_FILES])
        return [file for file in dict.fromkeys(files) if is_inside(file)] if self.place.exists else []


def is_inside(file: str) -> bool:
    return bool(file) and not (file.startswith(("/", "../")) or places.is_windows(file))
