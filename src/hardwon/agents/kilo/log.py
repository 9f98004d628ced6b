"""Kilo's sessions, which are in OpenCode's formats."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from hardwon.agents.fields import data_home
from hardwon.agents.kilo import NAME
from hardwon.agents.logfile import LogFile
from hardwon.agents.opencode import log as opencode
from hardwon.core.model import Event, SessionRef


def locations(environ: Mapping[str, str]) -> list[Path]:
    folder = data_home(environ) / "kilo"  # on every system
    return [*sorted(folder.glob("kilo*.db")), *sorted(folder.glob("storage/session/*/*.json"))]


def recognises(log: LogFile) -> bool:
    return opencode.has_format(log) and opencode.is_kilos(log)


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    for item in opencode.read(log):
        yield (
            replace(item, session=replace(item.session, agent=NAME))
            if isinstance(item, Event)
            else replace(item, agent=NAME)
        )
