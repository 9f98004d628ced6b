"""One request: its parameters, the project that it is about, and addresses that carry both on."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypedDict
from urllib.parse import quote, urlencode

from hardwon.capture.listing import known_projects
from hardwon.capture.records import KnownProject
from hardwon.core import config
from hardwon.core.actor import Actor
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.runtime.runtime import Runtime
from hardwon.text.plain import clean

ALL = "all"

Form = Mapping[str, str]

_PASSING = ("token", "done", "page")  # parameters that a link to the same page drops
_LARGEST = 10**6


class Press(NamedTuple):
    path: str  # such as /memory/ID/restore
    form: Form | None = None


class Outcome(NamedTuple):
    """What a button has done, in words that are put together once it has."""

    notice: str
    page: str  # of what it changed, or left in its place
    undo: Press | None = None


Button = Callable[[Runtime, Actor, str, Form], Outcome]  # it is given an id


class Stale(InvalidInput):
    """A button was pressed on a page that shows something as it no longer is."""

    def __init__(self, message: str, page: str) -> None:
        super().__init__(message)
        self.page = page


@dataclass(frozen=True, slots=True)
class Dashboard:
    reader: Runtime  # read-only
    writer: Runtime | None
    token: str
    start: str | None  # the project of the folder that it was started in
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # the latest, by the key that an address carries
    writing: threading.Lock = field(default_factory=threading.Lock)

    def follow_settings(self) -> None:
        """Those that pages show. A command may change them while the dashboard runs."""
        saved = config.load(self.reader.config.home)
        for runtime in filter(None, (self.reader, self.writer)):
            runtime.config = replace(runtime.config, exclude=saved.exclude, llm=saved.llm, team_url=saved.team_url)


class PageScope(TypedDict):
    project: KnownProject | None
    all_projects: bool


class View(NamedTuple):
    template: str
    values: dict[str, Any]


class Templates(NamedTuple):
    package: str  # it has a folder `templates`
    filters: dict[str, Callable[..., Any]]
    values: dict[str, Any]  # which every template may use


def require_saved_setting(name: str) -> None:
    """Before a button saves a setting, which would have no effect."""
    if os.environ.get(variable := f"HARDWON_{name.upper()}"):
        raise InvalidInput(f"The variable {variable} overrides this setting. Change it, and start the dashboard again.")


class Visit:
    def __init__(self, site: Dashboard, path: str, parameters: Mapping[str, str]) -> None:
        self.runtime, self.path, self.can_write = site.reader, path, site.writer is not None
        self.token, self.parameters = site.token, {name: clean(value) for name, value in parameters.items()}
        self.project_id = self.text("project") or site.start or ALL
        self.outcome = site.outcomes.get(self.text("done"))

    @cached_property
    def projects(self) -> list[KnownProject]:
        return known_projects(self.runtime.store)

    @cached_property
    def project(self) -> KnownProject | None:
        """None is all of them."""
        return None if self.project_id == ALL else self.project_with(self.project_id)

    def project_with(self, id: str) -> KnownProject:
        """Or the one that it has been merged into."""
        merged = {part.id: one for one in self.projects for part in one.merged}
        if found := next((one for one in self.projects if one.id == id), merged.get(id)):
            return found
        raise NotFound("There is no such project. It may have been forgotten.")

    @property
    def scope(self) -> PageScope:
        return {"project": self.project, "all_projects": self.project is None}

    @property
    def page(self) -> int:
        return self.number("page") or 1

    def text(self, name: str) -> str:
        return self.parameters.get(name, "").strip()

    def number(self, name: str) -> int | None:
        if not (text := self.text(name)):
            return None
        if not (text.isascii() and text.isdigit() and text.strip("0")):
            raise InvalidInput(f"`{name}` must be a whole number from 1, not {text!r}.")
        return min(int(text.lstrip("0")[:9]), _LARGEST)

    def given(self, name: str) -> str | None:
        return self.text(name) or None

    def url(self, *parts: str, **parameters: object) -> str:
        """The first part is ours, and the others are escaped. Empty parameters are left out."""
        path = "/".join([parts[0], *(quote(part, safe="") for part in parts[1:])])
        given = {"project": self.project_id, **parameters, "token": self.token}
        return f"{path}?{urlencode({name: value for name, value in given.items() if value})}"

    def here(self, **changes: object) -> str:
        """This page with other parameters, from its first page on."""
        kept = {name: value for name, value in self.parameters.items() if name not in _PASSING}
        return self.url(quote(self.path), **kept | changes)


def pages_around(page: int, pages: int) -> list[int | None]:
    """The numbers that a pager shows. None is a gap."""
    shown = sorted({1, pages, *range(max(1, page - 2), min(pages, page + 2) + 1)})
    with_gaps: list[int | None] = []
    for earlier, number in zip([0, *shown], shown, strict=False):
        with_gaps += [None, number] if number - earlier > 1 else [number]
    return with_gaps
