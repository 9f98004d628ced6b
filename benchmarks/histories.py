"""The three whole project histories, as sessions in the order in which they began."""

from dataclasses import dataclass
from pathlib import Path

from hardwon import agents
from hardwon.agents.logfile import LogFile
from hardwon.capture import places
from hardwon.core.model import Event

PROJECTS = ("context-evaluator", "git-sync", "session-bridge")


@dataclass
class Logged:
    path: Path
    events: list[Event]

    @property
    def session(self):
        return self.events[0].session

    @property
    def asked(self):
        return [event.text for event in self.events if event.kind in ("prompt", "request") and not event.subagent]

    @property
    def edited(self):
        folder = places.normal(self.session.folder)
        calls = [event.call for event in self.events if event.call and event.call.action == "edit"]
        files = {places.relative(file, folder, folder) for call in calls if call.status == "ok" for file in call.files}
        return {file for file in files if not file.startswith("/")}


def in_order(logs, project):
    found = []
    for agent, reader in agents.log_formats().items():
        for path in sorted((logs / agent / project).rglob("*.json*")):
            events = [item for item in reader.read(LogFile(path)) if isinstance(item, Event)]
            if any(event.at for event in events):  # some of Cursor's have no times
                found.append(Logged(path, events))
    return sorted(found, key=lambda logged: min(event.at for event in logged.events if event.at))
