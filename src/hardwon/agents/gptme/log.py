"""gptme's conversations, `logs/<name>/conversation.jsonl`, and their branches.

The client rewrites these files whole, so each is always read from the start. Messages have no ids, and branches and
forks copy them, so keys rest on their times.
"""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import paths
from hardwon.agents.fields import data_home, mapping, string, user_home
from hardwon.agents.gptme import NAME, events
from hardwon.agents.logfile import LogFile
from hardwon.core.errors import NOT_TOML
from hardwon.core.model import Event, SessionRef

_MAIN = "conversation"


def locations(environ: Mapping[str, str]) -> list[Path]:
    roots = [data_home(environ) / "gptme/logs", user_home(environ) / "Library/Application Support/gptme/logs"]
    roots += [Path(local, "gptme/gptme/logs") for local in [environ.get("LOCALAPPDATA")] if local]
    if moved := environ.get("GPTME_LOGS_HOME"):
        roots = [Path(moved)]
    return sorted(
        path for root in roots for name in (f"*/{_MAIN}.jsonl", "*/branches/*.jsonl") for path in root.glob(name)
    )


def companions(path: Path) -> list[Path]:
    if path.name != f"{_MAIN}.jsonl" or not path.with_name("config.toml").exists():
        return []
    beside = [path.with_name(name) for name in ("config.toml", "events.jsonl", "lossless.jsonl", ".lock")]
    return [*beside, *path.parent.glob("views/*.jsonl"), *path.parent.glob("branches/*/events.jsonl")]


def recognises(log: LogFile) -> bool:
    return any(
        row.get("role") in ("system", "user", "assistant")
        and isinstance(row.get("content"), str)
        and "timestamp" in row
        and not {"type", "kind", "sessionId"} & row.keys()
        for row in log.head
    )


def read(log: LogFile) -> Iterator[Event | SessionRef]:
    session = _session(log)
    yield from events.of_rows(session, log.records(), headless=events.is_headless(log.path.parent))
    yield session


def _session(log: LogFile) -> SessionRef:
    folder = log.path.absolute().parent
    if folder.name == "branches":
        folder = folder.parent
    elif log.name != _MAIN:
        return SessionRef(NAME, log.name)
    try:
        chat = mapping(tomllib.loads(paths.side_file(folder / "config.toml")).get("chat"))
    except NOT_TOML as error:
        log.problem(f"config.toml, which names the project: not valid TOML ({error})")
        chat = {}
    link = folder / "workspace"
    workspace = string(chat.get("workspace")) or (str(link.readlink()) if link.is_symlink() else "")
    if workspace.startswith("~/"):
        workspace = str(Path(workspace).expanduser())
    return events.session_in(folder, workspace, string(chat.get("name"))) if folder.name else SessionRef(NAME, log.name)
