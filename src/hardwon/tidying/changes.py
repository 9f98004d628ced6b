"""Carries out what `tidy` found, and undoes it. Nothing is deleted."""

from collections.abc import Sequence

from hardwon.capture import reindex
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.model import CURRENT_STATUSES
from hardwon.memories import writing
from hardwon.memories.queries import MemoryQueries
from hardwon.memories.rows import MemoryRow
from hardwon.store import Store
from hardwon.tidying.finding import REVIEW, Problem
from hardwon.tidying.queries import TICK, TidyingQueries, TidyingRow


def apply(store: Store, problems: Sequence[Problem], now: float) -> list[Problem]:
    """Returns those that were acted on. One whose memories have changed since they were read is not."""
    done = []
    with store.transaction():
        for one in (one for one in problems if one.action != REVIEW):
            read = [row for row in (one.memory, one.other) if row]
            fresh = MemoryQueries(store).by_ids([row["id"] for row in read])
            if any(row["id"] not in fresh or fresh[row["id"]]["text"] != row["text"] for row in read):
                continue
            if (row := fresh[one.memory["id"]])["status"] not in CURRENT_STATUSES:
                continue
            kept = one.other["id"] if one.other else ""
            handed = TidyingQueries(store).hand_on(row, fresh[kept]) if one.action == "merge" else ""
            left = _set_status(store, row, "superseded" if kept else "archived", kept)
            TidyingQueries(store).add(
                {
                    "memory": row["id"],
                    "at": now,
                    "problem": one.problem,
                    "old_status": row["status"],
                    "left_at": left,
                    "kept": kept,
                    "handed": handed,
                    "undone": 0,
                }
            )
            reindex.items(store, [kept] if handed else [])
            done.append(one)
    return done


def undo(store: Store, records: Sequence[TidyingRow], now: float) -> list[Problem]:
    """A memory that someone has changed since stays as they left it, and comes back as one to review."""
    found = []
    with store.transaction():
        for record in records:
            row = MemoryQueries(store).by_ids([record["memory"]])[record["memory"]]
            if row["updated_at"] == record["left_at"]:
                reindex.items(store, TidyingQueries(store).take_back(row["id"], now))
                _set_status(store, row, record["old_status"], "")
                SessionQueries(store).unsettle(row["project"])
                restored = MemoryQueries(store).by_ids([row["id"]])[row["id"]]
                found.append(Problem(restored, record["problem"], "restore", f"it is {record['old_status']} again"))
            else:
                found.append(Problem(row, record["problem"], REVIEW, f"it has changed since, and is {row['status']}"))
            TidyingQueries(store).mark_undone(record)
    return found


def _set_status(store: Store, row: MemoryRow, status: str, successor: str) -> float:
    at = row["updated_at"] + TICK
    writing.save(store, row | {"status": status, "superseded_by": successor, "updated_at": at}, ())
    TidyingQueries(store).keep_anchors(row["id"], row["updated_at"], at)
    return at
