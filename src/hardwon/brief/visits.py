"""The standing rules of another repository, when a session reaches into it: from a parent folder, say."""

import os
import re

from hardwon.agents.base import Advice
from hardwon.capture import places
from hardwon.core.model import Place, ToolCall
from hardwon.gates.location import CallLocation
from hardwon.runtime import snapshots
from hardwon.runtime.hook_context import HookContext
from hardwon.text.plain import one_line

# A wrong guess costs a few lines, so the shell's grammar is not loaded for it.
_ENTERED = r"""(?:^|[\s;&|(])(?:cd|pushd|-C|--prefix|--cwd)\s+(?:"([^"$]+)"|'([^']+)'|([^\s;&|)$'"]+))"""
_MOST_PATHS = 8


def advise(hook: HookContext) -> Advice:
    call, home = hook.call, hook.config.home
    tool = call.pending or next((event.call for event in call.events if event.call), None)
    if not tool or hook.budget() <= 0 or not (visited := _visited(hook, tool)):
        return Advice()
    from hardwon.brief import ready

    own = snapshots.project_at(home, hook.place)
    for place in visited:
        project = snapshots.project_at(home, place)
        rules = ready.read(home, project).get("visitor", ()) if project != own else ()
        lines = [(ids, line) for ids, line in rules if ids[0] not in hook.told]
        if lines and not places.is_excluded(place, "", hook.config.exclude):
            folder = one_line(place.root, 200)
            heading = f"Standing rules, preferences and decisions for work in {folder} only, as background:"
            if text := hook.tell("file", folder, heading, lines, ["graph"])[0]:
                return Advice(text, f"Hardwon recalled the rules of {folder}.")
    return Advice()


def _visited(hook: HookContext, tool: ToolCall) -> list[Place]:
    """The other repositories that the call works in."""
    here = hook.place
    site = CallLocation(here, hook.call.cwd or hook.call.session.folder, lambda place: "").of_call(tool)
    may_enter = tool.action == "shell" and any(
        word in tool.subject for word in ("cd", "pushd", "-C", "--prefix", "--cwd")
    )
    entered = map("".join, re.findall(_ENTERED, tool.subject[:2000])) if may_enter else ()
    paths = {site.absolute(".", path) for path in [".", *entered, *tool.files][:_MOST_PATHS]} - {here.root}
    found = (places.locate(path) for path in sorted(paths) if _may_be_elsewhere(path, here))
    return list(dict.fromkeys(place for place in found if place.repository not in ("", here.repository)))


def _may_be_elsewhere(path: str, here: Place) -> bool:
    """Most calls stay in the session's repository, and cost only a look for `.git` on the way up."""
    if not os.path.isabs(path) or "\0" in path:
        return False
    while path != "/" and path.startswith(f"{here.root}/"):  # a session may have no folder
        if os.path.exists(f"{places.on_disk(path)}/.git"):
            return True
        path = os.path.dirname(path)
    return path != here.root
