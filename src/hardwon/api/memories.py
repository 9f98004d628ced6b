"""Writing, listing and retiring memories."""

import time
from collections.abc import Sequence
from dataclasses import replace

from hardwon.api.core import Core, Folder, count, one_of
from hardwon.capture import memories, places, projects
from hardwon.errors import InvalidInput
from hardwon.gates import arming
from hardwon.learning import standing
from hardwon.model import CURRENT_STATUSES, LEARNED_KINDS, MEMORY_KINDS, MEMORY_STATUSES
from hardwon.recall import items
from hardwon.results import Memory, Triggers
from hardwon.store.database import Row
from hardwon.store.table import lines
from hardwon.text.plain import clean

MemoryList = list[Memory]  # inside the class, `list` is a method


class Memories(Core):
    def remember(
        self,
        text: str,
        *,
        kind: str = "fact",
        project: Folder = None,
        is_global: bool = False,
        tags: Sequence[str] = (),
        files: Sequence[str] = (),
        triggers: Triggers | None = None,
        author: str = "user",
        session: str | None = None,
    ) -> Memory:
        """Store a memory. It is tied to `files`, and to any file that its text names."""
        text, kind = memories.checked_text(text), one_of("kind", kind, MEMORY_KINDS)
        place, now = self._place(project), time.time()
        triggers = memories.checked_triggers(triggers) if triggers else None
        folder = self._folder(project)
        with self.store.transaction():
            row = memories.write(
                self.store,
                project="" if is_global else self._own_project(project),
                kind=kind,
                text=text,
                author=one_of("author", author, ("user", "agent")),
                evidence=[{"event": "", "session": clean(session or ""), "at": now, "quote": text}],
                now=now,
                tags=[tags] if isinstance(tags, str) else tags,
                files=[places.relative(clean(file), folder, place.root) for file in files],
            )
            projects.note_written(self.store, row["project"], place, [row["id"]])
            if triggers and row["updated_at"] == now:  # an agent that repeats the user's words changes nothing
                self.store.triggers.save(row["id"], triggers)
            if row["updated_at"] == now and row["author"] == "user":
                standing.withdraw_warning(self.store, row, now)
        if row["files"]:
            self.check_code(place)  # which anchors it to the files as they are now
        gate = arming.after_writing(self.store, row, now, by_user=author == "user")
        memory = replace(self.store.memories.described([row])[0], gate=gate)
        if gate or row["files"] or memory.triggers or kind != "fact":
            self.refresh_snapshot()
        else:
            self.refresh_brief_files()
        return memory

    def correct(self, id: str, text: str, *, author: str = "user", session: str | None = None) -> Memory:
        """Replace a memory with new words. The old one is kept as superseded, and no longer recalled."""
        text, now = memories.checked_text(text), time.time()
        with self.store.transaction():
            old = self._spare_teammates_rule(self._memory(id))
            if one_of("author", author, ("user", "agent")) == "agent" and self._is_beyond_agents(old):
                raise InvalidInput(f"{old['id']} is the user's word, or has a gate: an agent cannot replace it.")
            new = memories.write(
                self.store,
                project=old["project"],
                kind=old["kind"],
                text=text,
                author=one_of("author", author, ("user", "agent")),
                evidence=[{"event": "", "session": clean(session or ""), "at": now, "quote": text}],
                now=now,
                tags=lines(old["tags"]),
                files=[file for file in lines(old["files"]) if file not in old["text"]],
            )
            if new["id"] != old["id"]:
                memories.set_status(self.store, old, "superseded", now, new["id"])
        gate = arming.after_writing(self.store, new, now, by_user=author == "user")
        self.refresh_snapshot()
        return replace(self.store.memories.described([new])[0], gate=gate)

    def archive(self, id: str) -> Memory:
        """Retire a memory without deleting it. Remembering the same words again brings it back."""
        with self.store.transaction():
            row = memories.set_status(self.store, self._spare_teammates_rule(self._memory(id)), "archived", time.time())
        self.refresh_snapshot()
        return self.store.memories.described([row])[0]

    def revise(
        self, id: str, text: str = "", *, retire: bool = False, session: str | None = None
    ) -> tuple[Memory, Memory | None]:
        """An agent's `correct` or `archive`. Returns the memory as it now stands, and any new one.

        The user's own word stays as it is. The new memory is then a candidate that puts the suggestion to them.
        """
        if not (retire or text.strip()):
            raise InvalidInput("Give the new `text`, or set `retire`.")
        store, now = self.store, time.time()
        with store.transaction():
            old = self._memory(id)
            if old["status"] not in CURRENT_STATUSES:
                successor = f" by {old['superseded_by']}" if old["superseded_by"] else ""
                raise InvalidInput(f"{old['id']} is already {old['status']}{successor}.")
            if self._is_beyond_agents(old):
                wish = f"Suggested to the user, and not in force: {'retire' if retire else 'reword'} {old['id']}."
                words = memories.checked_text(f"{wish} {text}")
                evidence = [{"event": "", "session": clean(session or ""), "at": now, "quote": words}]
                suggestion = memories.write(
                    store,
                    project=old["project"],
                    kind="fact",
                    text=words,
                    author="agent",
                    evidence=evidence,
                    now=now,
                    status="candidate",
                )
                return store.memories.described([old])[0], store.memories.described([suggestion])[0]
        new = None if retire else self.correct(old["id"], text, author="agent", session=session)
        return self.archive(old["id"]) if retire else store.memories.described([self._memory(old["id"])])[0], new

    def list(
        self,
        *,
        project: Folder = None,
        all_projects: bool = False,
        kind: str | None = None,
        status: str | None = None,
        tag: str | None = None,
        limit: int | None = None,
    ) -> MemoryList:
        """The project's and the global memories, the newest first. By default, candidate and active ones."""
        self._catch_up_learning()
        rows = self.store.memories.listed(
            self._scope(project, all_projects),
            [one_of("status", status, MEMORY_STATUSES)] if status else CURRENT_STATUSES,
            [one_of("kind", kind, (*MEMORY_KINDS, *LEARNED_KINDS))] if kind else (),
            clean(tag or "").strip().lower(),
            count("limit", 2**31 if limit is None else limit),
        )
        return self.store.memories.described(rows)

    def _is_beyond_agents(self, row: Row) -> bool:
        return memories.is_users(row) or arming.is_guarding(self.store, row["id"])

    def _memory(self, id: str) -> Row:
        kind, row = items.resolve(self.store, id)
        if kind != "memory":
            raise InvalidInput(f"{id} is not a memory, but a recorded {kind}. It can only be forgotten.")
        return row
