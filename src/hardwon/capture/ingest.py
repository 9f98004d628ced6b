"""The one way in. Whatever is added twice, or seen both live and in a log, is stored once."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hardwon import wiring
from hardwon.capture import places, projects, revising, rows, untyped
from hardwon.capture.event_queries import EventQueries, TwinRow
from hardwon.capture.project_queries import ProjectQueries
from hardwon.capture.revision_queries import RevisionQueries
from hardwon.capture.row_types import BareEventRow, CallRow, SessionRow
from hardwon.capture.rows import SEEN_IN_LOG, SEEN_LIVE, Prepared
from hardwon.capture.sanitise import formerly_safe
from hardwon.capture.session_queries import SessionQueries, blank_session
from hardwon.capture.tally_queries import NO_EVENT, TallyQueries
from hardwon.core.loading import load
from hardwon.core.model import Event, Place, SessionRef, digest
from hardwon.index.queries import PassageQueries, passage_rows
from hardwon.index.turn_queries import TurnQueries
from hardwon.store import Store, tombstones
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text.digests import EXPIRED_FLAG

_FAILED = ("failed", "rejected")
_SESSIONS_COMPARED = 1000  # the latest, among which a job's earlier runs are looked for


class Site(NamedTuple):
    """What a session's rows depend on, besides its events."""

    folder: str
    root: str
    is_heard: bool = False  # by a hook, whose events may have been stored under an older masking


@dataclass(slots=True)
class _Activity:
    """What is waiting to be written about one session."""

    ref: SessionRef
    place: Place
    filed_under: Place | None
    site: Site
    events: dict[str, Prepared] = field(default_factory=dict)
    former_prints: dict[str, str] = field(default_factory=dict)  # by event
    announced_at: float = 0
    live_at: float = 0
    ended_at: float = 0
    afresh: bool = False  # an earlier version has read the same log
    tasks: list[str] = field(default_factory=list)  # of headless runs
    new: list[BareEventRow] = field(default_factory=list)  # once it is written, as is the next
    repeats: list[BareEventRow] = field(default_factory=list)


class Ingest:
    """Collects safe events, doing the slow work outside any transaction, and writes them together on `commit`."""

    def __init__(self, store: Store, *, live: bool) -> None:
        self.counts: Counter[str] = Counter()  # of what was new
        self.pending_size = 0
        self._store = store
        self._seen = SEEN_LIVE if live else SEEN_IN_LOG
        self._pending: dict[tuple[str, str], _Activity] = {}

    def add_session(
        self,
        ref: SessionRef,
        place: Place,
        at: float,
        *,
        filed_under: Place | None = None,
        ended: bool = False,
        afresh: bool = False,
    ) -> None:
        """Report a session before its events. `filed_under` overrides the project that `place` implies."""
        site = self.site(ref, place, afresh=afresh)
        activity = self._pending.setdefault((ref.agent, ref.id), _Activity(ref, place, filed_under, site))
        if site != activity.site:
            activity.place, activity.site = place, site
        activity.ref = replace(ref, title=ref.title or activity.ref.title, branch=place.branch or activity.ref.branch)
        activity.announced_at, activity.afresh = at, afresh or activity.afresh
        if self._seen == SEEN_LIVE:
            activity.live_at = max(activity.live_at, at)
            activity.ended_at = at if ended else activity.ended_at

    def site(self, ref: SessionRef, place: Place, *, afresh: bool) -> Site:
        """The one that a session has once it is reported so. The first with a root stays."""
        if activity := self._pending.get((ref.agent, ref.id)):
            if activity.site.root or not place.root:
                return activity.site
            return Site(places.normal(ref.folder), place.root, activity.site.is_heard)
        stored = SessionQueries(self._store).get(ref.key)
        if afresh and stored and place.root and ref.agent == "cursor" and not stored["live_at"]:
            stored = None  # its folder was a guess
        if stored and stored["root"]:
            return Site(stored["folder"], stored["root"], bool(stored["live_at"]))
        return Site(places.normal(ref.folder), place.root, bool(stored and stored["live_at"]))

    def add_event(self, event: Event, *, is_undated: bool = False, raw: Event | None = None) -> None:
        """`raw` is the event as its log has it."""
        activity = self._pending[event.session.agent, event.session.id]
        key, (folder, root, is_heard) = activity.ref.key, activity.site
        if prepared := rows.prepare(event, key, folder, root, self._seen, is_undated=is_undated):
            if raw and is_heard and not (raw.call and raw.call.action in ("read", "edit")):
                former = formerly_safe(raw.call.subject if raw.call else raw.text)
                activity.former_prints[prepared.row["id"]] = rows.fingerprint_of(event, key, former)
            self.add_prepared(event.session, prepared)

    def add_prepared(self, session: SessionRef, prepared: Prepared) -> None:
        activity = self._pending[session.agent, session.id]
        if prepared.is_headless:
            activity.tasks.append(prepared.row["text"])
        earlier = activity.events.get(prepared.row["id"])
        if earlier and (old := earlier.call) and (new := prepared.call):
            both = rows.with_call(earlier.row, rows.merged(old, new, new_is_log=True))
            prepared = prepared._replace(row=both.row, passages=both.passages, reported=both.reported)
        activity.events[prepared.row["id"]] = prepared
        self.pending_size += prepared.size

    def only_project(self) -> str:
        """That of all the pending sessions, if each is stored already and stays where it is. Otherwise ''."""
        found = set()
        for activity in self._pending.values():
            row = None if activity.filed_under else SessionQueries(self._store).get(activity.ref.key)
            found.add(row["project"] if row and activity.site.root in ("", row["root"]) else "")
        return found.pop() if len(found) == 1 else ""

    def commit(self) -> None:
        pending, self._pending, self.pending_size = self._pending, {}, 0
        counts: Counter[str] = Counter()
        with self._store.transaction():
            for activity in pending.values():
                self._write(activity, counts)
            counts["prompts"] -= self._disown_untyped(list(pending.values()))
        self.counts += counts

    def _disown_untyped(self, written: list[_Activity]) -> int:
        """Returns how many of the new prompts were nobody's typing."""
        store, latest = self._store, _SESSIONS_COMPARED + len(written)
        found = untyped.disown_sent(store, [row for one in written for row in (*one.new, *one.repeats)])
        headless = {one.ref.key: one.tasks for one in written if one.tasks}
        tasks = [task for own in headless.values() for task in own]
        found += untyped.disown_jobs(store, tasks, untyped.HEADLESS_RUNS, headless, latest)
        prompts = {row["id"]: (row, one.ref) for one in written for row in one.new if row["kind"] == "prompt"}
        tasks = [row["text"] for row, ref in prompts.values() if ref.agent in untyped.UNMARKED_AGENTS]
        found += untyped.disown_jobs(store, tasks, untyped.UNMARKED_RUNS, (), latest)
        disowned = prompts.keys() & found
        untyped.take_over(store, {ref.key for id, (_, ref) in prompts.items() if id not in disowned and not ref.parent})
        return len(disowned)

    def _write(self, activity: _Activity, counts: Counter[str]) -> None:
        store, events = self._store, list(activity.events.values())
        self._use_former_prints(activity)
        prints = [event.row["fingerprint"] for event in events if event.row["fingerprint"]]
        stored = EventQueries(store).matching(list(activity.events), prints, self._seen)
        if renamed := self._rename_namesakes(activity, stored):
            stored = EventQueries(store).matching([*activity.events, *renamed], prints, self._seen)
        forgotten = TombstoneQueries(store).among([activity.ref.key, *activity.events, *renamed, *prints])
        session = SessionQueries(store).get(activity.ref.key)
        if activity.ref.key in forgotten or not (session or events or self._seen == SEEN_IN_LOG):
            return
        events = [event for event in events if not forgotten & {event.row["id"], event.row["fingerprint"]}]
        events = list(filter(None, map(self._checked, events)))
        stored_at = {row["id"]: row["at"] for row in stored}
        new, repeats = self._match(events, stored)
        counts["sessions"] += session is None
        # One that was stored before its first event has only its log's date, which may be that of a copy.
        may_be_misdated = session and session["started_at"] == session["last_at"] and not session["live_at"]
        session = self._save_session(activity, session, [event.row["at"] for event in new])
        if not activity.afresh:  # which may change any event
            self._note_change(session["id"], new, [(old, stored_at[old["id"]]) for old, _ in repeats])
        project = ProjectQueries(store).get(session["project"])
        assert project
        improved = [better for old, event in repeats if (better := self._improved(old, event, counts))]
        EventQueries(store).mark_seen([old for old, _ in repeats])
        EventQueries(store).add([event.row for event in new])
        if may_be_misdated and new:
            RevisionQueries(store).span(session["id"])
        PassageQueries(store).delete([event.row["id"] for event in improved])
        PassageQueries(store).add(
            [
                passage
                for row, found, *_ in new + improved
                for passage in passage_rows(row["id"], found, project.number, session["number"], row["at"])
            ]
        )
        if said := [event.row["at"] for event in events if not event.row["detail"]]:
            TurnQueries(store).mark_narration(activity.ref.key, min(said))
        if requests := [event.row["id"] for event in events if event.row["kind"] == "request"]:
            revising.disown(store, requests)  # of two reports, either may lack the sign that nobody typed it
        for event in events:
            if event.polls:
                revising.absorb(store, event.row["id"], event.polls)
        if activity.afresh:
            revising.follow(store, events)
        activity.new = [event.row for event in new]
        activity.repeats = [event.row | {"id": old["id"]} for old, event in repeats]
        for row, *_ in new:
            counts["events"] += 1
            counts["prompts"] += row["kind"] == "prompt"
            counts["rejection_notes"] += bool(row["rejects"])
            counts["tool_calls"] += row["kind"] == "tool"
            counts["failed_tool_calls"] += row["status"] in _FAILED
            counts["hidden_failures"] += row["hidden_failure"]

    def _note_change(self, session: str, new: list[Prepared], repeated: list[tuple[TwinRow, float]]) -> None:
        """A new event follows all others of its time, unless it takes their place. A repeat may be a fork's."""
        times = (event.row["at"] if event.polls else math.nextafter(event.row["at"], math.inf) for event in new)
        since = {session: min(times, default=NO_EVENT)}
        for old, former_at in repeated:
            since[old["session"]] = min(since.get(old["session"], NO_EVENT), old["at"], former_at)
        for id, at in since.items():
            TallyQueries(self._store).note_change(id, at, revisions=int(id == session))

    def _checked(self, event: Prepared) -> Prepared | None:
        """A poll that was stored apart, and then forgotten or let expire, must not come back inside its run."""
        if not event.polls or not (call := event.call):
            return event
        store = self._store
        apart = EventQueries(store).by_ids(event.polls).values()
        if not (TombstoneQueries(store).among(event.polls) or any(revising.has_expired(store, row) for row in apart)):
            return event
        # The upgrade makes the run from the rows that are left.
        return None if apart else rows.with_call(event.row, replace(call, output=""))

    def _use_former_prints(self, activity: _Activity) -> None:
        """Where a hook's report of an event is stored or forgotten under the hash that an older masking gave it."""
        rows = {id: activity.events[id].row for id in activity.former_prints}
        former = {id: one for id, one in activity.former_prints.items() if one != rows[id]["fingerprint"]}
        if prints := list(former.values()):
            known = {row["fingerprint"] for row in EventQueries(self._store).matching([], prints, self._seen)}
            known |= TombstoneQueries(self._store).among(prints)
            for id, one in former.items():
                rows[id]["fingerprint"] = one if one in known else rows[id]["fingerprint"]

    def _rename_namesakes(self, activity: _Activity, stored: list[TwinRow]) -> list[str]:
        """A fork repeats an event's id and its words. Some model servers repeat only the id, in every session."""
        elsewhere = [row["id"] for row in stored if row["session"] != activity.ref.key and row["id"] in activity.events]
        renamed = []
        for id, other in EventQueries(self._store).by_ids(elsewhere).items():
            row = activity.events[id].row
            if row["at"] != other["at"] and _gist(row) != _gist(other):
                row["id"] = "e" + digest(activity.ref.key, id)[:15]
                renamed.append(row["id"])
        return renamed

    def _match(
        self, events: list[Prepared], stored: list[TwinRow]
    ) -> tuple[list[Prepared], list[tuple[TwinRow, Prepared]]]:
        """Part the new events from those that repeat a stored row and may add to it."""
        by_id = {id: row for row in stored for id in (row["id"], row["alias"]) if id}
        named = {by_id[event.row["id"]]["id"] for event in events if event.row["id"] in by_id}
        twins: dict[str, list[TwinRow]] = {}
        for row in stored:
            if row["fingerprint"] and not row["seen"] & self._seen and row["id"] not in named:
                twins.setdefault(row["fingerprint"], []).append(row)
        new, repeats = [], []
        for event in events:
            old = by_id.get(event.row["id"])
            waiting = twins.get(event.row["fingerprint"] or "", [])
            if not old and (alike := [row for row in waiting if not _ended_differently(row, event.row)]):
                old = min(alike, key=lambda row: abs(row["at"] - event.row["at"]))
                waiting.remove(old)
                old["alias"] = event.row["id"]
            if not old:
                new.append(event)
            elif not old["seen"] & self._seen or event.polls or (old["status"] == "unknown" != event.row["status"]):
                old["seen"] |= self._seen
                old["at"] = event.row["at"] if self._seen == SEEN_IN_LOG and not event.is_undated else old["at"]
                repeats.append((old, event))
        return new, repeats

    def _improved(self, old: TwinRow, event: Prepared, counts: Counter[str]) -> Prepared | None:
        """Store what a second report of a call adds to the first, if anything."""
        if not (call := event.call):
            return None
        row = EventQueries(self._store).by_ids([old["id"]])[old["id"]]
        if not (before := EventQueries(self._store).call(row)):
            return None
        if EXPIRED_FLAG in before.input:  # its verdict was drawn from an output that must not come back
            return None
        if row["hidden_failure"]:
            before = replace(before, status="ok" if before.exit_code == 0 else "unknown")
        after = rows.merged(before, call, new_is_log=self._seen == SEEN_IN_LOG)
        if after == before:
            return None
        better = rows.with_call(row | {"at": old["at"], "model": row["model"] or event.row["model"]}, after)
        EventQueries(self._store).update(better.row)
        counts["failed_tool_calls"] += better.row["status"] in _FAILED and row["status"] not in _FAILED
        return better

    def _is_unchosen(self, session: SessionRow) -> bool:
        """Whether it is where its folder, or the lack of one, put it, and not where a person did."""
        project = ProjectQueries(self._store).get(session["project"])
        if not project or not project.root:
            return True
        return projects.find(self._store, places.of_session(SessionRef("", "", session["folder"]))) == project

    def _save_session(self, activity: _Activity, stored: SessionRow | None, times: list[float]) -> SessionRow:
        ref = activity.ref
        if stored and stored["branch"] and not times and self._seen == SEEN_IN_LOG:
            ref = replace(ref, branch="")  # old news, which `forget` had no chance to see
        project = None
        is_refiled = stored and activity.site.root not in ("", stored["root"]) and self._is_unchosen(stored)
        if not stored or activity.filed_under or is_refiled:
            project = projects.ensure(self._store, activity.filed_under or activity.place)
            stored = SessionQueries(self._store).get(ref.key)  # a merge of projects may have changed it
        times += [stored["started_at"], stored["last_at"]] if stored else []
        row = stored or blank_session(ref.key)
        moved = stored and project and stored["project"] != project.id
        if moved:
            load(wiring.UNLEARN_SESSION)(self._store, row)

        row |= {
            "branch": ref.branch or row["branch"],
            "title": ref.title or row["title"],
            "parent": ref.parent or row["parent"],
        }

        labels = tombstones.of_labels(ref.key, row["branch"], row["title"])
        forgotten = {labels[tombstone] for tombstone in TombstoneQueries(self._store).among(list(labels))}

        row |= {
            "agent": ref.agent,  # a salvage may have had to make these two up
            "native_id": ref.id,
            "branch": "" if "branch" in forgotten else row["branch"],
            "title": "" if "title" in forgotten else row["title"],
            "project": project.id if project else row["project"],
            "folder": activity.site.folder,
            "root": activity.site.root,
            "started_at": min(times, default=activity.announced_at),
            "last_at": max(times, default=activity.announced_at),
            "live_at": max(row["live_at"], activity.live_at),
            "ended_at": max(row["ended_at"], activity.ended_at),
        }
        if not stored:
            return SessionQueries(self._store).add(row)
        SessionQueries(self._store).update(row)
        if moved and project:
            PassageQueries(self._store).move_session(row["number"], project.number)
        return row


def _ended_differently(*reports: TwinRow | BareEventRow) -> bool:
    """Some hosts tell a hook of no call that failed or was refused, so its report is of another run of the command."""
    verdicts = {row["status"] for row in reports if not row["hidden_failure"]}
    return "ok" in verdicts and not verdicts.isdisjoint(_FAILED)


def _gist(row: CallRow) -> list[str]:
    """A fork in another worktree spells a file's path differently."""
    text = row["text"]
    return (text.rpartition("/")[2] if row["files"] else text).split()
