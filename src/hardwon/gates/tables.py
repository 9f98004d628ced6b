"""Gates, what they did, and whose rules a person trusts."""

import json
from collections.abc import Callable
from typing import Any

from hardwon.capture.tables import NAMED_SESSION_HAS_MOVED, PERSON_OF_NAMED_SESSION
from hardwon.core.model import Json
from hardwon.gates.gate import Form
from hardwon.memories.tables import PERSON_OF_MEMORY
from hardwon.store.catalogue import Table
from hardwon.store.queries import own
from hardwon.store.versions import by, later


def _gate(stored: Json, incoming: Json) -> Json:
    def columns(names: tuple[str, ...], rank: Callable[[Json], Any]) -> Json:
        one, other = ({name: row[name] for name in names} for row in (stored, incoming))
        return later(one, other, rank)

    row = stored | {"announced": max(stored["announced"], incoming["announced"])}
    row |= columns(("switch", "switched_at"), lambda row: row["switched_at"])
    row |= columns(("since", "author"), lambda row: -row["since"])
    row |= columns(
        ("source", "form", "words", "version", "formed_at"), lambda row: (row["source"] != "words", row["formed_at"])
    )
    return row if (row["form"], row["since"]) == (stored["form"], stored["since"]) else row | {"replayed": -1}


def _shorter(one: str, other: str) -> str:
    """Forgetting blanks it."""
    return min(one, other, key=lambda text: (len(text), text))


TABLES = [
    Table(
        "gates",
        json={"form": lambda text: str(Form.from_json(json.loads(text)))},
        times=("since", "formed_at", "switched_at"),
        merge=_gate,
        words=("words", "form"),
        forget="memory",
        copied=True,
    ),
    Table(
        "gate_log",
        needs={"gate": "memories", "project": "projects"},
        merge=by(own=("project", "gate"), subject=_shorter, at=min),
        words=("subject",),
        forget="blank",
        person=PERSON_OF_NAMED_SESSION,
        follows=f"gate IN (:items) OR gate IS NULL AND {NAMED_SESSION_HAS_MOVED}",
        # What people ruled about a gate is its standing, and no mere log.
        expires=f"""action IN ('warned', 'blocked', 'asked', 'stopped', 'let through')
                    AND session NOT IN (SELECT s.native_id FROM sessions s WHERE NOT {own("s")})""",
    ),
    Table("typed_thumbs"),
    Table("trusts", export=False, forget="blank", person=PERSON_OF_MEMORY),
]
