"""Turns the ledger's rows back into work to be traced."""

from collections.abc import Iterable, Sequence

from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.ledger import hunks
from hardwon.ledger.queries import ChangeRow, LedgerQueries
from hardwon.ledger.work import Work
from hardwon.store import Store
from hardwon.store.queries import lines


def packed(hashes: Iterable[int]) -> str:
    return " ".join(f"{hash:08x}" for hash in hashes)


def bodies(patch: str, files: Sequence[str], folder: str, root: str) -> dict[str, list[str]]:
    """By the names that the event gives its files. A patch may name them from another folder."""

    def file_named(name: str) -> str | None:
        if (full := places.relative(name, folder, root)) in files:
            return full
        end = "/" + places.normal(name.replace("\\", "/")).lstrip("./")
        return next((file for file in files if f"/{file}".endswith(end) or end.endswith(f"/{file}")), None)

    return hunks.sections(patch, file_named)


def of_project(store: Store, project: str, paths: Sequence[str] = ()) -> list[ChangeRow]:
    """The oldest first. Two sessions in one worktree see each other's changes, and only one of them made each."""
    rows = LedgerQueries(store).of_project(project, paths)
    makers: dict[tuple[str | None, ...], str] = {}
    for row in sorted(rows, key=lambda row: row["source"] != "edit"):
        makers.setdefault(_result(row), row["session"])
    return [row for row in rows if row["source"] == "edit" or makers[_result(row)] == row["session"]]


def works(store: Store, rows: Sequence[ChangeRow], orders: Sequence[int]) -> list[Work]:
    """For the rows at these places."""
    patches = EventQueries(store).patches([rows[order]["event"] for order in orders if rows[order]["source"] == "edit"])
    return [_work(rows[order], order, patches.get(rows[order]["event"])) for order in orders]


def _work(row: ChangeRow, order: int, patch: str | None) -> Work:
    body = row["patch"].split("\n")
    if row["source"] == "edit" and patch is not None:
        body = bodies(patch, lines(row["files"]), row["folder"], row["root"]).get(row["path"], [])
    prior = None if row["prior"] is None else [int(hash, 16) for hash in row["prior"].split()]
    return Work(order, row["turn"], row["kind"], hunks.parse(body), prior, row["sha_before"], row["sha_after"])


def _result(row: ChangeRow) -> tuple[str | None, ...]:
    return row["root"], row["path"], row["sha_before"], row["sha_after"]
