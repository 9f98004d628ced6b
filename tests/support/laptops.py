"""Several homes in one test, each with its own clone, and what their stores hold."""

import copy
import io
import json
from dataclasses import replace

from hardwon.api import Hardwon
from hardwon.core import config
from hardwon.exchange import framing
from tests.support import specimen
from tests.support.actors import as_agent
from tests.support.commands import make_repository
from tests.support.work import Work


class Laptop:
    def __init__(self, top, name, *, person="dev@example.com", url="", remote=True):
        self.folder = top / name / "shop"
        specimen.clone(self.folder) if remote else make_repository(self.folder)
        self.memory = Hardwon(replace(config.load(top / name / "home"), person=person, machine=name, database_url=url))
        self.here, self.work = {"project": self.folder}, Work(self.memory, self.folder)

    def as_agent(self, session=""):
        acting = copy.copy(self)
        acting.memory = as_agent(self.memory, session)
        return acting

    def export(self, **options):
        stream = io.BytesIO()
        self.memory.export(stream, **options)
        return stream.getvalue()

    def take(self, other, **options):
        return self.memory.import_export(io.BytesIO(other if isinstance(other, bytes) else other.export()), **options)

    def sync(self, other):
        self.take(other)
        other.take(self)

    def remember(self, text, **options):
        return self.memory.remember(text, **self.here, **options).id

    def texts(self, **filters):
        return sorted(one.text for one in self.memory.list(**self.here, **filters))

    def decision(self, command):
        return self.memory.check(command, **self.here).decision


def rows(export):
    """(table, row), without the header and the end."""
    return [(line["table"], line["row"]) for line in map(json.loads, export.splitlines()[1:-1])]


def rewritten(export, change=lambda table, row: row, **header):
    """With other rows or another header, and checksums that fit."""
    first = json.loads(export.splitlines()[0])
    del first["check"]
    writer = framing.ExportWriter(stream := io.BytesIO(), first | header)
    for table, row in rows(export):
        writer.add(table, change(table, row))
    writer.end()
    return stream.getvalue()


# What each store works out for itself.
_OWN = {
    "projects": ("root", "name", "project_keys"),
    "forgotten": ("at",),
    "gates": ("since", "formed_at", "replayed", "ordinary"),
    "anchors": ("root",),
}


def state(laptop):
    """All that must be the same in two stores that have converged."""
    found = [(table, row | dict.fromkeys(_OWN.get(table, ()))) for table, row in rows(laptop.export())]
    return sorted(json.dumps(one, sort_keys=True) for one in found)
