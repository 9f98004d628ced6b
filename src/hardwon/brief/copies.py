"""Copies of the briefs of a person's current projects, for hooks to serve while a shared store is away."""

import contextlib
import json
import time
from dataclasses import asdict
from pathlib import Path

from hardwon.brief.records import Brief
from hardwon.core.config import Config
from hardwon.core.files import locked, write_if_changed
from hardwon.core.home import Home
from hardwon.core.model import Json, Place
from hardwon.runtime.sections import Audience
from hardwon.store import Store

_KEPT = 4  # projects of each kind: those served a brief, those worked in, and those remembered for
_CONSIDERED = 50


def keep(home: Path, project: str, place: Place, brief: Brief, served_at: float) -> None:
    kept = {"text": brief.text, "ids": brief.ids, "place": asdict(place), "served_at": served_at}
    with contextlib.suppress(OSError):  # a full disk must not cost the brief itself
        write_if_changed(_path(home, project), json.dumps(kept).encode())


def read(home: Path, project: str) -> Json:
    """The project's, or else the one for a folder that is no project, or else nothing."""
    return _load(_path(home, project)) or _load(_path(home, ""))


def refresh(store: Store, config: Config) -> None:
    """Every copy is made anew or deleted, so none outlasts what it quotes."""
    from hardwon.brief.composing import compose
    from hardwon.capture.session_queries import SessionQueries
    from hardwon.memories.queries import MemoryQueries

    home = Home(config.home)
    with locked(home.last_briefs_lock):  # or an older reading could be the last one written
        old = {path.stem.removeprefix("_"): _load(path) for path in home.last_briefs.glob("_*.json")}
        served = sorted((id for id in old if old[id].get("served_at")), key=lambda id: -old[id]["served_at"])
        sessions = SessionQueries(store).recent(None, _CONSIDERED, mine=True)
        memories = MemoryQueries(store).listed(None, ["active"], limit=_CONSIDERED)
        groups = [
            served,
            *([row["project"] for row in rows if row["person"] == store.person] for rows in (sessions, memories)),
        ]
        wanted = {"", *(id for group in groups for id in list(dict.fromkeys(group))[:_KEPT])}
        for project in old.keys() - wanted:
            _path(config.home, project).unlink(missing_ok=True)
        for project in wanted:
            kept = old.get(project, {})
            place = Place(**kept["place"]) if kept else Place("")
            brief = compose(store, Audience(place, project), config.brief_tokens, time.time())
            keep(config.home, project, place, brief, kept.get("served_at", 0))


def discard(home: Path) -> None:
    """For `forget`. A copy also names its folder and branch, which `refresh` would carry over."""
    if (folder := Home(home).last_briefs).is_dir():
        with locked(Home(home).last_briefs_lock):
            for path in list(folder.glob("_*.json")):
                path.unlink(missing_ok=True)


def _load(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return {}


def _path(home: Path, project: str) -> Path:
    return Home(home).last_briefs / f"_{project}.json"
