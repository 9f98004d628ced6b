"""The `hooks` table that Claude Code defined and others adopted: event, then groups, then handlers.

Our handlers go at the end, each in a group of its own. Once there, only their command is ever corrected: a
timeout or matcher that the user has tuned is theirs.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hardwon.agents.fields import mapping
from hardwon.agents.installer import InstallTarget, PlannedEdit, Probe, is_hook_command
from hardwon.agents.settings.file import read
from hardwon.agents.settings.json_edit import JsonDocument
from hardwon.core.findings import Check
from hardwon.core.model import Json


@dataclass(frozen=True, slots=True)
class Handler:
    root: tuple[str, ...]
    event: str
    group: int
    index: int
    definition: Json
    matcher: object

    @property
    def keys(self) -> tuple[str | int, ...]:
        return (*self.root, self.event, self.group, "hooks", self.index)


def group(command: str, timeout: int, matcher: str = "", **fields: object) -> Json:
    handler = {"type": "command", "command": command, "timeout": timeout, **fields}
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}


class HookTable:
    """One agent's table, read once. With `positional`, the host knows a hook by its indexes, so none may move."""

    def __init__(self, path: Path, agent: str, root: tuple[str, ...] = ("hooks",), *, positional: bool = False) -> None:
        self.file = read(path)
        self.document = JsonDocument(self.file.text, str(path))
        self._agent, self._root, self._positional = agent, root, positional
        self._steps: list[str] = []

    def handlers(self) -> list[Handler]:
        return [
            Handler(self._root, event, group_index, index, mapping(definition), group.get("matcher"))
            for event, groups in (self.document.get(self._root, dict) or {}).items()
            if isinstance(groups, list)
            for group_index, group in enumerate(groups)
            if isinstance(mapping(group).get("hooks"), list)
            for index, definition in enumerate(group["hooks"])
        ]

    def has(self, event: str) -> bool:
        return self.document.get([*self._root, event]) is not None

    def ours(self, event: str | None = None) -> list[Handler]:
        return [
            handler
            for handler in self.handlers()
            if event in (None, handler.event) and is_hook_command(handler.definition.get("command"), self._agent)
        ]

    def install(self, site: InstallTarget, timeouts: Mapping[str, int], **fields: str) -> list[PlannedEdit]:
        """`fields` are what else this host wants in a new handler."""
        command = site.hook_command(self._agent)
        return self.install_groups(site, {name: [group(command, one, **fields)] for name, one in timeouts.items()})

    def install_groups(self, site: InstallTarget, table: Mapping[str, Sequence[Json]]) -> list[PlannedEdit]:
        """An event may have several groups, whose matchers share out the tools between them."""
        touched = []
        for event, groups in table.items():
            before, present = self.document.text, self.ours(event)
            kept = [*present[:1], *(one for one in present[1:] if present[0].matcher != one.matcher)][: len(groups)]
            for handler, wanted in zip(kept, groups, strict=False):
                # A host that knows a hook by its place also trusts it by its spelling, so one that works stays.
                if not (self._positional and handler.definition["command"] in site.own_commands(self._agent)):
                    self.document.set([*handler.keys, "command"], wanted["hooks"][0]["command"])
            missing = groups[len(kept) :]
            if kept and missing and kept[0].matcher != groups[0]["matcher"]:
                is_shared = len(self.document.get(kept[0].keys[:-1])) > 1
                if kept[0].matcher or is_shared:  # the user has chosen its tools, or has a hook beside it
                    missing = []
                else:
                    self.document.set([*kept[0].keys[:-2], "matcher"], groups[0]["matcher"])
            for repeat in reversed([one for one in present if one not in kept]):
                self._remove(repeat)
            for one in missing:
                self.document.append([*self._root, event], one)
            if self.document.text != before:
                touched.append(event)
        return self._changes(f"run {site.launcher} on {', '.join(touched)}")

    def uninstall(self) -> list[PlannedEdit]:
        ours = self.ours()
        for handler in reversed(ours):
            self._remove(handler)
            self.document.prune([*self._root, handler.event])
            if self._root:
                self.document.prune(self._root)
        return self._changes(f"remove Hardwon's hooks ({len(ours)})")

    def probe(self, event: str, payload: Json) -> Probe | None:
        ours = self.ours(event)
        return Probe(ours[0].definition["command"], {"hook_event_name": event, **payload}) if ours else None

    def strictness(self, *, mark_allowed: bool) -> list[Check]:
        """We read comments, trailing commas and byte order marks. A host that does not will ignore the whole file."""
        problem = ""
        if self.file.has_mark and not mark_allowed:
            problem = "starts with a byte order mark"
        else:
            try:
                json.loads(self.file.text)
            except json.JSONDecodeError as error:
                problem = f"has a comment or a trailing comma near line {error.lineno}"
        detail = f"{self.file.path} {problem}, so the agent ignores all of it."
        mend = f"Save {self.file.path} as plain JSON, in UTF-8 without a byte order mark."
        return [Check("settings", "broken", detail, mend)] if problem else []

    def _remove(self, handler: Handler) -> None:
        groups = self.document.get([*self._root, handler.event])
        neighbours = groups[handler.group]["hooks"]
        holds_a_place = self._positional and handler.group < len(groups) - 1
        # An empty group is valid, and keeps the groups after it where they were.
        self.document.remove(handler.keys if len(neighbours) > 1 or holds_a_place else handler.keys[:-2])
        if self._positional and handler.index < len(neighbours) - 1:
            self._steps.append(
                f"Your own {handler.event} hook in {self.file.path} shared a group with Hardwon's and has moved up. "
                "Review it again with /hooks, or it will not run."
            )

    def _changes(self, description: str) -> list[PlannedEdit]:
        return self.file.changed_to(self.document.text, description, tuple(self._steps))
