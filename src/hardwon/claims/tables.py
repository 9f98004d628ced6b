"""Statements found in events."""

from hardwon.store.catalogue import Table
from hardwon.store.versions import least, ranked

TABLES = [
    Table(
        "claims",
        needs={"event": "events"},
        merge=ranked(lambda row: bool(row["model"]), ("wording",), memory=least),
        derived=True,
        words=("text", "quote"),
    ),
    Table("prompts_read", merge=lambda stored, incoming: stored, derived=True, words=()),
]
