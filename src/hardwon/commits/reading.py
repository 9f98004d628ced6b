"""Keeps the store true to the latest commits of a worktree. When nothing is new, a look costs one call of git."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

from hardwon.capture import places, projects
from hardwon.capture.git import Git, LoggedCommit, Unanswered
from hardwon.capture.sanitise import safe_text
from hardwon.capture.withholding import Viewpoint
from hardwon.commits import messages
from hardwon.commits.queries import BareCommitRow, CommitQueries
from hardwon.core.errors import StoreError
from hardwon.core.identity import host_key
from hardwon.core.model import Place, digest
from hardwon.index.queries import PassageQueries, passage_rows
from hardwon.runtime.deadlines import BRIEF_WAIT, until
from hardwon.runtime.runtime import Runtime
from hardwon.store.queries import lines
from hardwon.store.tombstones import TombstoneQueries
from hardwon.text import passages
from hardwon.text.passages import Passage, Role
from hardwon.text.plain import clean
from hardwon.text.prompts import is_substantial

_AT_ONCE = 100
_MOST_GIT_SECONDS = 300.0
_MAX_MESSAGE = 8000
_MAX_FILES = 30
_SMALL = 8  # files. The message of a larger commit is seldom about any one of them


def read_commits(runtime: Runtime, where: Iterable[Place], seconds: float = 2.0) -> bool:
    """The newest first, for about `seconds`. Returns whether any are left. A reader can do without it."""
    stop, changed = until(seconds), False
    for place in () if runtime.read_only else where:
        if place.exists and place.repository:
            with suppress(StoreError, Unanswered):
                for _ in _Reader(runtime, place, seconds).steps():
                    changed = True
                    if stop():
                        break
    if changed:
        runtime.publish()
    return changed and stop()


def passages_of(row: BareCommitRow) -> list[Passage]:
    names = " ".join(file.rpartition("/")[2] for file in lines(row["files"])[:_SMALL])
    return passages.of_prose(Role.COMMIT, row["text"], f"{messages.subject(row['text'])} {names}")


class _Reader:
    def __init__(self, runtime: Runtime, place: Place, seconds: float) -> None:
        self._store, self._config, self._place = runtime.store, runtime.config, place
        self._wait = runtime.wait if math.isinf(seconds) else min(runtime.wait, BRIEF_WAIT)
        self._git = Git(place.root, min(2 * seconds + 0.5, _MOST_GIT_SECONDS))  # so that a step once begun can end
        self._clone = digest(host_key(), place.checkout or place.repository, size=4)
        self._project = projects.find(self._store, place)
        self._viewpoint = Viewpoint(place.root, self._config.exclude)

    def steps(self) -> Iterator[None]:
        """Yields after each change to the store."""
        stored = CommitQueries(self._store).clones(self._project.id) if self._project else {}
        most = 0 if places.is_excluded(self._place, "", self._config.exclude) else self._config.git_commits
        wanted = dict.fromkeys(self._git.history(most) if most else ())
        forgotten = TombstoneQueries(self._store).among([_lasting_id(hash) for hash in wanted if hash not in stored])
        new = [hash for hash in wanted if hash not in stored and _lasting_id(hash) not in forgotten]
        # Those of other branches stay, up to the same number again. Those that were amended or rebased go.
        others = [hash for hash, clone in stored.items() if clone == self._clone and hash not in wanted]
        rewritten = self._git.on_no_branch(others[:most]) if new and others else set()
        dropped = self._drop([*others[most:], *rewritten.intersection(others)])
        for start in range(0, len(new), _AT_ONCE):
            if self._add(self._git.logged(new[start : start + _AT_ONCE])):
                yield
        if dropped:
            yield

    def _add(self, commits: list[LoggedCommit]) -> bool:
        store, rows = self._store, list(map(self._row, commits))
        if not self._project and not any(row["text"] for row in rows):
            return False
        made = [passages_of(row) for row in rows]
        with store.transaction(self._wait):
            project = self._project = projects.ensure(store, self._place)
            for row in rows:
                row |= {"project": project.id, "id": messages.id_of(row["hash"], project.id)}
            taken = {*CommitQueries(store).by_ids([row["id"] for row in rows])}  # by another process, meanwhile
            new = [(row, own) for row, own in zip(rows, made, strict=True) if row["id"] not in taken]
            CommitQueries(store).add([row for row, _ in new])
            PassageQueries(store).add(
                [one for row, own in new for one in passage_rows(row["id"], own, project.number, 0, row["at"])]
            )
        return True

    def _row(self, commit: LoggedCommit) -> BareCommitRow:
        text = messages.essence(safe_text(clean(commit.message)))[:_MAX_MESSAGE]
        is_bare_merge = commit.is_merge and len(text.split("\n")) <= 3  # its last line repeats a commit's subject
        if is_bare_merge or "[bot]" in commit.author or not is_substantial(text):
            text = ""
        if any(map(self._viewpoint.is_excluded, commit.files)):
            text = ""
        reverts = messages.reverted_by(commit.message)
        return {
            "id": "",
            "project": "",
            "clone": self._clone,
            "hash": commit.hash,
            "at": commit.at,
            "text": text,
            "files": safe_text(clean("\n".join(commit.files[:_MAX_FILES]))) if text else "",
            "reverts": reverts,
            "explains": int(bool(text and len(commit.files) <= _SMALL and (reverts or messages.gives_reason(text)))),
        }

    def _drop(self, hashes: list[str]) -> bool:
        if hashes and self._project:
            with self._store.transaction(self._wait):
                CommitQueries(self._store).delete([messages.id_of(hash, self._project.id) for hash in hashes])
        return bool(hashes)


def _lasting_id(hash: str) -> str:
    return messages.lasting_id(messages.id_of(hash, ""))
