"""Finds whatever has an id."""

from typing import Any

from hardwon import wiring
from hardwon.capture.session_queries import SessionQueries
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.loading import load
from hardwon.store import Store
from hardwon.text.plain import clean

_MIN_PREFIX = 4


def resolve(store: Store, id: str) -> tuple[str, Any]:
    """What it is ("memory", "event", "session", "task" and so on) and its row, from an id or the start of one.

    The row's type is that of the kind's queries, which only the caller can name.
    """
    id = clean(id).strip().strip("[]")
    found: list[tuple[str, Any]] = [("session", row) for row in SessionQueries(store).named(id)]
    if len(id) >= _MIN_PREFIX and id.isascii() and id.isalnum():
        for kind, queries in wiring.IDS.items():
            found += [(kind, row) for row in load(queries)(store).starting_with(id.lower())]
        found += [("session", row) for row in [SessionQueries(store).get(id)] if row]
    exact = [entry for entry in found if id in (entry[1]["id"], entry[0] == "session" and entry[1]["native_id"])]
    if len(found := exact or found) == 1:
        return found[0]
    if not found:
        raise NotFound(f"Nothing has the id {id!r}. Ids come from `search`, `list` and `sessions`.")
    names = [row["native_id"] if kind == "session" and not exact else row["id"] for kind, row in found]
    raise InvalidInput(f"{id!r} could be any of {', '.join(names)}. Give one of them in full.")
