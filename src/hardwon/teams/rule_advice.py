"""Tells the user, once for each version of it, that the repository's rules file is waiting to be trusted.

Nothing in the file is quoted, and the agent is told nothing.
"""

import os
from pathlib import Path

from hardwon.agents.base import Advice
from hardwon.capture import places
from hardwon.core.errors import InvalidInput
from hardwon.core.home import Home
from hardwon.core.model import RULES_FILE, digest
from hardwon.runtime.hook_context import HookContext

_READ = 2**20


def advise(hook: HookContext) -> Advice:
    place = hook.place
    path = Path(places.on_disk(place.root), RULES_FILE)
    if not (hook.call.takes_notice and place.exists and os.path.isfile(path)):
        return Advice()
    with open(path, "rb") as file:
        content = file.read(_READ).decode("latin-1")
    seen = Home(hook.config.home).notice(digest(place.repository or place.root, content))
    if seen.is_set():
        return Advice()
    from hardwon.teams import rule_actions  # few hooks get this far

    try:
        waiting = sum(
            not one.person for one in rule_actions.team_rules(hook.host.runtime(), project=place.root).changes
        )
        changes = f"{waiting} changes that have" if waiting > 1 else "a change that has"
        notice = f"{RULES_FILE} has {changes} no effect until you run `hardwon team trust`." if waiting else ""
    except InvalidInput:
        notice = f"{RULES_FILE} cannot be read. `hardwon team status` says why."
    seen.set()
    return Advice(notice=notice and f"Hardwon: {notice}")
