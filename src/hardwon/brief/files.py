"""Keeps the brief files fresh. Only those that someone has asked for exist."""

import os
import time
from pathlib import Path

from hardwon.agents import brief_file
from hardwon.brief.composing import compose
from hardwon.capture import places, projects
from hardwon.core import config, pauses
from hardwon.core.files import locked, write_atomically, write_if_changed
from hardwon.core.home import Home
from hardwon.core.model import Place
from hardwon.runtime.sections import Audience
from hardwon.store import Store

_ROOT = ".root"  # beside a worktree's brief, names that worktree


def add(home: Path, place: Place) -> Path:
    path = brief_file.of_worktree(home, place.root)
    write_atomically(path.with_suffix(_ROOT), os.fsencode(place.root))
    return path


def refresh(store: Store, home: Path) -> None:
    folder = Home(home).briefs
    with locked(Home(home).briefs_lock):  # or an older reading could be the last one written
        if pauses.since(home) is not None:
            return
        settings = config.load(home)  # afresh: a process that has run for long must honour a new exclusion
        if (path := Home(home).global_brief).exists():  # nothing can keep this one from an excluded project
            _write(path, "" if settings.exclude else _text(store, Place(""), "", settings.brief_tokens))
        for note in folder.glob("*" + _ROOT):
            root = os.fsdecode(note.read_bytes())
            place, text = places.locate(root), ""
            if place.exists and place.root == root and not places.is_excluded(place, "", settings.exclude):
                project = projects.find(store, place)
                text = _text(store, place, project.id if project else "", settings.brief_tokens)
            _write(note.with_suffix(".md"), text)


def blank(home: Path) -> None:
    if (folder := Home(home).briefs).is_dir():
        with locked(Home(home).briefs_lock):
            for path in folder.glob("*.md"):
                _write(path, "")


def _text(store: Store, place: Place, project: str, budget: int) -> str:
    return compose(store, Audience(place, project), budget, time.time()).text


def _write(path: Path, text: str) -> None:
    write_if_changed(path, f"{text}\n".encode() if text else b"")
