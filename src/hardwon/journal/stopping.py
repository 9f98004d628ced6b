"""Where a project's sessions stopped, and how much of that still holds after the work that came later."""

from collections.abc import Sequence
from functools import cached_property

from hardwon.capture.event_queries import EventQueries
from hardwon.capture.finding_queries import FindingQueries
from hardwon.capture.row_types import EventRow, SessionRow
from hardwon.commits.queries import CommitQueries
from hardwon.core.model import DIARY, Json
from hardwon.journal import account, progress
from hardwon.journal.errors import name_of
from hardwon.memories.queries import MemoryQueries
from hardwon.store import Store
from hardwon.store.queries import lines

_MAX_ENTRIES, _MAX_COMMITS = 20, 50
_PASSED_BY = 3  # later sessions on the same code that did not take it up
_CARRIED_OVER = (account.ASKED, account.LAST_ASKED, account.EDITED, account.MILESTONE)
_ENDING = (account.OPEN, account.OUTCOME, account.CUT_SHORT)


class Stop:
    """One session. It is read from its diary entries, or from its events while those are not written."""

    def __init__(self, store: Store, session: SessionRow, others: Sequence["Stop"]) -> None:
        self.session, self._store, self._others = session, store, others
        self.todos: dict[str, str] = {}  # titles by id, for whoever knows the tasks to fill in

    @cached_property
    def progress(self) -> Json:
        found = FindingQueries(self._store).of_session(self.session["id"], progress.KIND) if self._is_learned else {}
        return found.get(progress.KIND) or progress.of(self._events)

    @cached_property
    def lines(self) -> list[str]:
        said: dict[str, list[str]] = {label: [] for label in (*_CARRIED_OVER, *_ENDING)}
        for entry in self._account[0]:
            said |= {label: [] for label in _ENDING}
            for label, words, _ in entry:
                label = account.LAST_ASKED if label == account.ASKED and said[label] else label
                if label != account.OPEN or not self._is_resolved(words):
                    said.get(label, []).append(words)
        kept = {label: words[-2 if label == account.OPEN else -1 :] for label, words in said.items()}
        return [f"{label}: {one}" for label, words in kept.items() for one in words]

    @property
    def summary(self) -> str:
        """What it was for, and what it came to."""
        return " ".join(line for line in self.lines if line.startswith((f"{account.ASKED}:", f"{account.MILESTONE}:")))

    @property
    def quoted(self) -> list[str]:
        """The ids of the events that `lines` may quote."""
        return self._account[1]

    @property
    def is_trivial(self) -> bool:
        """A greeting or a chore, which would take the place of real work."""
        did_work = any(self.progress[sign] for sign in ("has_subject", "edited", "failing")) and self.lines
        return not (did_work or self.todos)

    @property
    def has_loose_ends(self) -> bool:
        """Otherwise it only answered questions."""
        return self._is_unfinished or any(self.progress[sign] for sign in ("edited", "failing"))

    @property
    def is_cut_off(self) -> bool:
        return bool(self.progress["mid_turn"]) and not self._was_taken_up

    @property
    def is_settled(self) -> bool:
        """Its work is in git, where the next agent can see it, or was passed by. And nothing of it still fails."""
        if not all(map(self._has_passed, self.progress["failing"].values())):
            return False
        later, edited = self._beside(self.session["last_at"]), set(self.progress["edited"])
        if self.todos:  # a commit shows that some work was done, and not that the list was
            is_carried_on = self._was_taken_up and any(edited & set(one.progress["edited"]) for one in later)
            anywhere = (one for one in self._others if one.session["last_at"] > self.session["last_at"])
            return is_carried_on or sum(one.has_loose_ends for one in anywhere) >= _PASSED_BY
        is_done = (self._has_committed and not self.progress["mid_turn"]) or self._was_taken_up
        is_half_done = self.progress["mid_turn"] and edited and not self._has_committed
        has_moved_on = not is_half_done and any(one.progress["edited_at"] > self.session["last_at"] for one in later)
        passers = (one.has_loose_ends if is_half_done else not one.is_trivial for one in later)
        return is_done or has_moved_on or sum(passers) >= _PASSED_BY

    @property
    def _is_unfinished(self) -> bool:
        return bool(self.progress["mid_turn"] or self.todos)

    @property
    def _has_committed(self) -> bool:
        return bool(self.progress["committed_at"] and self.progress["committed_at"] >= self.progress["edited_at"])

    @property
    def _was_taken_up(self) -> bool:
        """A later session committed, and worked on the same files if this one was cut off among them."""
        if self._is_in_git:
            return True
        files = set(self.progress["edited"]) if self._is_unfinished and not self._has_committed else set()
        later = [one.progress for one in self._beside(self.session["last_at"])]
        return any(one["committed_at"] > self.session["last_at"] for one in later) and (
            not files or any(files & set(one["edited"]) for one in later)
        )

    @cached_property
    def _is_in_git(self) -> bool:
        """People also commit by hand, or in a session that was not seen."""
        if not (edited := set(self.progress["edited"])):
            return False
        commits = CommitQueries(self._store).since(self.session["project"], self.session["last_at"], _MAX_COMMITS)
        committed = edited & {name_of(file) for row in commits for file in lines(row["files"])}
        return len(committed) > len(edited) / 2

    def _is_resolved(self, words: str) -> bool:
        failure = self.progress["failing"].get(name_of(words))
        return self._has_passed(failure) if failure else self._was_taken_up

    def _has_passed(self, failure: Json) -> bool:
        passes = (one.progress["passed"] for one in self._beside(failure["at"]))
        return any(passed.get(work, 0) > failure["at"] for passed in passes for work in failure["cleared_by"])

    def _beside(self, since: float) -> list["Stop"]:
        """The other sessions that have worked on the same code since then."""
        own = self.session
        return [
            one
            for one in self._others
            if one is not self
            and one.session["last_at"] > since
            and (one.session["root"] == own["root"] or (own["branch"] and one.session["branch"] == own["branch"]))
            and (one.session["branch"] == own["branch"] or "" in (one.session["branch"], own["branch"]))
        ]

    @cached_property
    def _account(self) -> tuple[list[list[account.AccountLine]], list[str]]:
        findings = FindingQueries(self._store)
        if self._is_learned and findings.of_session(self.session["id"], DIARY):
            rows = MemoryQueries(self._store).diary(None, [self.session["id"]], _MAX_ENTRIES)[::-1]
            evidence = findings.evidence([row["id"] for row in rows])
            return [account.stored(row) for row in rows], [id for ids in evidence.values() for id in ids]
        told = account.of(self.session, self._events)
        return [told], [id for line in told for id in line.events]

    @property
    def _is_learned(self) -> bool:
        return self.session["learned"] == self.session["revision"]

    @cached_property
    def _events(self) -> list[EventRow]:
        return EventQueries(self._store).of_session(self.session["id"])


def stops(store: Store, sessions: Sequence[SessionRow]) -> list[Stop]:
    """Each is seen in the light of the others. Nothing is read until it is asked for."""
    found: list[Stop] = []
    found += [Stop(store, session, found) for session in sessions]
    return found
