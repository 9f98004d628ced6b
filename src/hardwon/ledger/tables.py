"""What agents did to files, and how the files that memories name have changed."""

import json

from hardwon.store.catalogue import Table
from hardwon.store.versions import by

TABLES = [
    Table(
        "changes", merge=by("seen", own=("turn",)), derived=True, words=("path", "old_path", "patch"), forget="event"
    ),
    Table("sightings", json={"data": json.loads}, export=False),
    Table(
        "anchors",
        local=("stamp",),
        merge=lambda stored, incoming: incoming if incoming["said_at"] > stored["said_at"] else stored,
        words=("name", "path", "branch"),
    ),
]
