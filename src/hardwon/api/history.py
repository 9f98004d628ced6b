"""Getting history in, and looking through it."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hardwon import config
from hardwon.api.core import Folder, count
from hardwon.api.exchange import NOTHING, Exchanging
from hardwon.api.lessons import Lessons
from hardwon.api.notes import Notes
from hardwon.api.outputs import Outputs
from hardwon.api.projects import Projects
from hardwon.api.reflection import Reflection
from hardwon.api.session import InSession
from hardwon.api.tasks import Tasks
from hardwon.capture import accounts, clock, output_files, telemetry
from hardwon.capture.drain import drain
from hardwon.errors import ConfigError, InvalidInput, NotFound, ProviderError, StoreError
from hardwon.model import CURRENT_STATUSES
from hardwon.recall import items
from hardwon.results import (
    Checkpoint,
    Embeddings,
    Expired,
    Imported,
    Learned,
    Memory,
    Note,
    Session,
    Stats,
    StoredEvent,
    StoredOutput,
    Task,
    Thread,
    Transcript,
)
from hardwon.store import notes
from hardwon.store.events import described
from hardwon.text.plain import clean

Progress = Callable[[int, int], None]  # done, total

PAGE_SIZE = 50

_UNNAMED = "an export is merged only when you name the file itself"


class History(Notes, Tasks, Exchanging, Lessons, Reflection, Projects, Outputs, InSession):
    def import_logs(
        self,
        paths: Sequence[str | os.PathLike[str]] = (),
        *,
        project: Folder = None,
        progress: Progress | None = None,
        trust: bool = False,
        author: str = "user",
    ) -> Imported:
        """Import files and folders or, given none, the agents' own. `project` files all of it under that project.

        An export among the named files is merged, as by `import_export`, which is what `trust` and `author` are for.
        """
        from hardwon.exchange.framing import is_export

        named = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        exports = list(filter(is_export, named))
        logs = [path for path in named if path not in exports]
        imported = self._import_logs(logs, project, progress) if logs or not named else NOTHING
        # One that merely lies in a folder, perhaps a stranger's repository, must not delete or block anything.
        skipped = (replace(one, reason=_UNNAMED) if is_export(Path(one.path)) else one for one in imported.skipped)
        return self._merge_exports(exports, replace(imported, skipped=tuple(skipped)), project, trust, author)

    def _import_logs(self, named: list[Path], project: Folder, progress: Progress | None) -> Imported:
        from hardwon.capture import parallel
        from hardwon.capture.importer import known_logs

        place = self._place(project) if project is not None else None
        if place and not (place.exists or place.project):
            raise NotFound(f"There is no folder {place.root}.")
        drain(self.store, self.config, logs=False)
        files = named or known_logs()
        moves = self._watch_moves() if place else tuple
        imported = replace(parallel.import_logs(self.store, self.config, place, files, progress), moved=moves())
        clock.redate(self.store, time.time())
        if imported.files:
            self._join_vanished()
        self.refresh_snapshot()
        lesson_files, others = self._lessons_among(files if named else [])
        if others or not named:
            imported = self._import_notes(others, project, imported)
        lessons, read = self._take_lessons(lesson_files, project), set(map(os.path.realpath, lesson_files))
        skipped = [one for one in imported.skipped if not read or os.path.realpath(one.path) not in read]
        return replace(imported, lessons=len(lessons.changed), skipped=(*skipped, *lessons.skipped))

    def learn(self, progress: Progress | None = None, *, switch_model: bool = False) -> Learned:
        """Do now all that the worker would do in the background, and return when nothing is pending.

        `switch_model` embeds a shared store anew with this machine's model, although someone else chose another.
        """
        from hardwon.providers.embeddings import open_embedder
        from hardwon.recall.backfill import embed_next

        events, embedded, degraded = drain(self.store, self.config), 0, None
        self._read_notes(None, everywhere=True)
        self._try_team()
        sessions, reflected = self.study(), self._reflect_if_set()
        self._review_work()
        expired = self.expire()
        self.refresh_snapshot()
        unshared = self._try_team()
        try:
            with closing(open_embedder(self.config, threads=min(os.cpu_count() or 1, 8))) as embedder:
                if switch_model:
                    self.store.vectors.require_model(embedder.model, switch=True)
                done, total = self.store.passages.coverage(embedder.model, None)
                while step := embed_next(self.store, embedder, max(64, embedder.batch_size)):
                    embedded += step
                    if progress:
                        progress(embedded, max(embedded, total - done))
                self.store.vectors.keep_index(embedder.model)
        except ProviderError as error:
            degraded = str(error)
        return Learned(events, sessions, embedded, degraded, reflected, expired, unshared)

    def _try_team(self) -> str | None:
        """Returns why it failed."""
        try:
            self.sync_team()
        except (StoreError, ConfigError) as error:
            return str(error)
        return None

    def expire(self, *, wait: float | None = None, stop: Callable[[], bool] = lambda: False) -> Expired:
        """Remove the outputs and telemetry that are past their retention period or their cap."""
        from hardwon.upkeep.retention import Expiry

        return Expiry(self.store, self.config, clock.believed(self.store, time.time(), wait), wait, stop).run()

    def _review_work(self) -> None:
        """Files change without any session changing."""
        from hardwon.continuity.ledger import outcomes

        for project in self.store.projects.all():
            outcomes.weigh(self.store, project.id, time.time())
            if os.path.isabs(project.root):
                self.check_code(self._place(project.root), math.inf)

    def sessions(
        self, *, project: Folder = None, all_projects: bool = False, agent: str | None = None, limit: int = 20
    ) -> list[Session]:
        """The latest first."""
        scope = self._scope(project, all_projects)
        rows = self.store.sessions.recent(scope, count("limit", limit), clean(agent or "").lower())
        return self.store.sessions.described(rows, time.time())

    def show(
        self, id: str, *, page: int = 1, page_size: int = PAGE_SIZE, most_seen: int = accounts.HOST_CAP
    ) -> Memory | Note | StoredEvent | StoredOutput | Checkpoint | Transcript | Task | Thread:
        """A memory, a note, an event with all of its output, an output, a checkpoint, or a page of a transcript.

        `most_seen` is how many bytes of an output the caller will pass on, for the accounts of compaction.
        """
        if output_files.has(self.config.home, id):  # which needs no store, in a sandbox
            return self._stored_output(id, most_seen)
        self._catch_up()
        store = self.store
        kind, row = items.resolve(store, id)
        telemetry.log_opened(self.spool, row["id"])
        if kind == "memory":
            if row["files"] and (project := store.projects.get(row["project"])):
                self.check_code(self._place(project.root))
            return store.memories.described([store.memories.by_ids([row["id"]]).get(row["id"], row)])[0]
        if kind == "task":
            return self.task(row["id"])
        if kind == "thread":
            return self.thread(row["id"])
        if kind == "note":
            return notes.described(row)
        if kind == "output":
            return self._stored_output(row["id"], most_seen)
        if kind == "checkpoint":
            return self._checkpoint(row)
        if kind == "event":
            if call := store.events.call(row):
                self._fetched(row["id"], min(len(call.output.encode()), most_seen))
            return described(row, call)
        pages = max(1, math.ceil(store.events.count_in_session(row["id"]) / count("page_size", page_size)))
        if not 1 <= page <= pages:
            raise InvalidInput(f"There is no page {page}: this session has {pages}.")
        events = store.events.of_session(row["id"], page_size, (page - 1) * page_size)
        session = store.sessions.described([row], time.time())[0]
        return Transcript(session.session, session, page, pages, tuple(map(described, events)))

    def stats(self, *, project: Folder = None, all_projects: bool = False) -> Stats:
        from hardwon.providers.embeddings import model_name

        store, scope = self.store, self._scope(project, all_projects)
        found = store.projects.get(scope) if scope else None
        agents = store.sessions.count_by_agent(scope)
        try:
            model, degraded = model_name(self.config), None
            self.embedder()
        except ProviderError as error:
            model, degraded = "", str(error)
        coverage = store.passages.coverage(model, None if all_projects else found.number if found else 0)
        return Stats(
            project=found.name if found else None,
            projects=len(store.projects.all()) if all_projects else int(bool(found)),
            sessions=sum(agents.values()),
            memories=store.memories.count(scope, CURRENT_STATUSES),
            agents=agents,
            embeddings=Embeddings(model or None, *coverage, degraded),
            store=store.db.name,
            **store.events.totals(scope),
        )

    def exclude(self, pattern: str | os.PathLike[str] | None = None, *, remove: bool = False) -> tuple[str, ...]:
        """Stop capturing and recalling in a folder, a glob or a remote, or start again. Returns all exclusions."""
        if pattern is None:
            return self.config.exclude
        text = os.fspath(pattern)
        if os.path.isdir(os.path.expanduser(text)):
            place = self._place(text)
            text = place.repository or place.root
        if remove and text not in self.config.exclude:
            raise NotFound(f"{text} is not excluded. `hardwon exclude` lists what is.")
        patterns = [other for other in self.config.exclude if other != text] + ([] if remove else [text])
        config.save(self.config, "exclude", patterns)
        self.config = replace(self.config, exclude=tuple(patterns))
        self.refresh_brief_files()
        return self.config.exclude
