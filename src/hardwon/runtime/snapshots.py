"""Local copies of what tool hooks need from the store, because they must never wait for a database."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hardwon.capture import places
from hardwon.core.files import locked, write_if_changed
from hardwon.core.home import Home
from hardwon.core.model import Json, Place

if TYPE_CHECKING:
    from hardwon.store import Store

Loaded = TypeVar("Loaded")

HEEDS_READS = "heeds_reads"  # as a snapshot's first key, it gets a line of its own, which the hook's launcher reads


class Snapshot(Generic[Loaded]):
    def __init__(self, name: str, build: Callable[["Store"], Json], load: Callable[[Json], Loaded]) -> None:
        """`load` turns what `build` made, or `{}` before the first one, into the form that is quick to use."""
        self._name, self._build, self._load = name, build, load
        self._held: tuple[object, Loaded] | None = None

    def read(self, home: Path) -> Loaded:
        """The worker loads each version once. One that is missing or damaged reads as empty."""
        held, version = self._held, self._version(home)
        if not held or held[0] != version:
            try:
                loaded = self._load({**json.loads(self._path(home).read_bytes())})
            except (OSError, ValueError, TypeError):
                loaded = self._load({})
            held = self._held = version, loaded
        return held[1]

    def write(self, store: "Store", home: Path) -> None:
        built = self._build(store)
        content = json.dumps(built).encode().replace(b", ", b",\n", next(iter(built), "") == HEEDS_READS)
        try:
            write_if_changed(self._path(home), content)
        except OSError:  # an old copy would be believed, where a missing one is made again
            self._path(home).unlink(missing_ok=True)
            raise

    def hold(self, store: "Store", home: Path) -> None:
        """For this process alone, until the file changes."""
        self._held = self._version(home), self._load(self._build(store))

    def _version(self, home: Path) -> object:
        path = self._path(home)
        try:
            status = path.stat()
        except OSError:
            return path
        return path, status.st_ino, status.st_mtime_ns, status.st_size

    def _path(self, home: Path) -> Path:
        return Home(home).snapshots / f"{self._name}.json"


def _project_keys(store: "Store") -> Json:
    from hardwon.capture.project_queries import ProjectQueries  # it loads the store, which tool hooks must not

    return ProjectQueries(store).keys()


_PROJECTS: Snapshot[Json] = Snapshot("projects", _project_keys, dict)


def refresh(store: "Store", home: Path, snapshots: Iterable[Snapshot[Any]]) -> None:
    with locked(Home(home).snapshots_lock):  # or an older reading could be the last one written
        for snapshot in (_PROJECTS, *snapshots):
            snapshot.write(store, home)


def restore(store: "Store", home: Path, lost: Snapshot[Any]) -> None:
    try:
        refresh(store, home, [lost])
    except OSError:
        for snapshot in (_PROJECTS, lost):
            snapshot.hold(store, home)


def knows_projects(home: Path) -> bool:
    return bool(_PROJECTS.read(home))


def project_at(home: Path, place: Place) -> str:
    """The id of a place's project, or '' if it has none yet."""
    if place.project:
        return place.project
    known = _PROJECTS.read(home)
    if found := next((known[key] for key in places.keys(place) if key in known), ""):
        return found
    above = (folder for folder in places.ancestors(place.root) if places.folder_key(folder) in known)
    enclosing = () if place.repository else filter(places.holds_work, above)
    return next((known[places.folder_key(folder)] for folder in enclosing), "")
