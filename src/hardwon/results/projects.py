"""Projects, and changes to how work is grouped into them."""

from dataclasses import dataclass

__all__ = ["KnownProject", "MergedProject", "Moved", "Regrouped"]


@dataclass(frozen=True, slots=True)
class MergedProject:
    """A project as it was before it became part of another. `split_project` takes its id."""

    id: str
    name: str
    root: str
    reason: str


@dataclass(frozen=True, slots=True)
class KnownProject:
    """It serves as the `project` of any method, even where its folder is gone or now holds another project."""

    id: str
    name: str
    root: str
    sessions: int
    last_at: str | None
    remote: str | None = None
    merged: tuple[MergedProject, ...] = ()

    def __fspath__(self) -> str:
        return self.root


@dataclass(frozen=True, slots=True)
class Regrouped:
    project: KnownProject  # the one that the sessions are in now
    sessions: int  # that moved
    sources: tuple[str, ...]  # the ids of the projects that they came from


@dataclass(frozen=True, slots=True)
class Moved:
    """Sessions that an import took from one project to another."""

    sessions: int
    source: str
    source_id: str
    target: str
