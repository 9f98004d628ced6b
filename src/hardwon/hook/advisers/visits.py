"""The standing rules of another repository, when a session reaches into it: from a parent folder, say."""

import os
import re

from hardwon.agents.base import Advice
from hardwon.capture import places, snapshots
from hardwon.gates.site import Site
from hardwon.hook.occasion import Occasion
from hardwon.model import Place, ToolCall
from hardwon.text.plain import one_line

# A wrong guess costs a few lines, so the shell's grammar is not loaded for it.
_ENTERED = r"""(?:^|[\s;&|(])(?:cd|pushd|-C|--prefix|--cwd)\s+(?:"([^"$]+)"|'([^']+)'|([^\s;&|)$'"]+))"""
_MOST_PATHS = 8


def advise(occasion: Occasion) -> Advice:
    call, home = occasion.call, occasion.config.home
    tool = call.pending or next((event.call for event in call.events if event.call), None)
    if not tool or occasion.budget() <= 0 or not (visited := _visited(occasion, tool)):
        return Advice()
    from hardwon.recall.standing import SNAPSHOT

    own = snapshots.project_at(home, occasion.place)
    for place in visited:
        project = snapshots.project_at(home, place)
        rules = SNAPSHOT.read(home).get(project, ()) if project != own else ()
        lines = [((id,), line) for id, line in rules if id not in occasion.told]
        if lines and not places.is_excluded(place, "", occasion.config.exclude):
            folder = one_line(place.root, 200)
            heading = f"Standing rules, preferences and decisions for work in {folder} only, as background:"
            if text := occasion.tell("file", folder, heading, lines, ["graph"])[0]:
                return Advice(text, f"Hardwon recalled the rules of {folder}.")
    return Advice()


def _visited(occasion: Occasion, tool: ToolCall) -> list[Place]:
    """The other repositories that the call works in."""
    here = occasion.place
    site = Site(here, occasion.call.cwd or occasion.call.session.folder, lambda place: "").of_call(tool)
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
    while path.startswith(f"{here.root}/"):
        if os.path.exists(f"{places.on_disk(path)}/.git"):
            return True
        path = os.path.dirname(path)
    return path != here.root
