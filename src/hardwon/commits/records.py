"""A commit, as `show` gives it."""

from dataclasses import dataclass

from hardwon.commits import messages
from hardwon.commits.queries import CommitQueries, CommitRow
from hardwon.core.times import iso, local_day
from hardwon.store import Store
from hardwon.store.queries import lines
from hardwon.text.plain import verbatim


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    kind: str
    text: str
    hash: str
    files: tuple[str, ...]
    at: str
    outgrown: str | None  # that it was reverted, and why


def described(store: Store, row: CommitRow) -> Commit:
    return Commit(row["id"], "commit", row["text"], row["hash"], lines(row["files"]), iso(row["at"]), fate(store, row))


def fate(store: Store, row: CommitRow) -> str | None:
    if len(reverts := CommitQueries(store).reverts_of(row)) % 2 == 0:
        return None
    last = reverts[-1]
    why = messages.excerpt(last["text"], (), 240)
    return f"it was reverted by {last['hash'][:7]} on {local_day(last['at'])}" + (f": {verbatim(why)}" if why else "")
