"""Where Cline keeps a session: `<session>/<session>.messages.json`, with a manifest and subagents' logs beside it."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.agents.cline import data_folder
from hardwon.agents.fields import embedded
from hardwon.agents.paths import side_file
from hardwon.core.model import Json

ENDING = ".messages.json"


def sessions_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CLINE_SESSION_DATA_DIR") or data_folder(environ) / "sessions")


def log_of(environ: Mapping[str, str], session: str) -> Path:
    return sessions_folder(environ) / session / (session + ENDING)


def manifest(log: Path) -> Json:
    return embedded(side_file(log.parent / f"{log.parent.name}.json"))


def is_headless(about: Json) -> bool:
    return about.get("interactive") is False
