"""Tells the user that teammates' rules wait to be trusted, or that teammates can read their whole store."""

from hardwon.agents.base import Advice
from hardwon.core.home import Home
from hardwon.core.model import digest
from hardwon.core.times import local_day
from hardwon.runtime.hook_context import HookContext


def advise(hook: HookContext) -> Advice:
    config = hook.config
    if not (hook.call.takes_notice and (config.team_url or config.database_url)):
        return Advice()
    from hardwon.teams import trust, whole_store

    runtime, notices = hook.host.runtime(), []
    project = runtime.project_at(hook.place)
    if project and (waiting := trust.waiting(runtime.store, project.id)) and _is_news(hook, repr(waiting)):
        changes = f"{len(waiting)} changes have" if len(waiting) > 1 else "A change has"
        notices.append(f"{changes} been made to teammates' rules. Your gates follow once you run `hardwon team trust`.")
    may_be_exposed = config.database_url and config.own_database == "off"
    if may_be_exposed and _is_news(hook, local_day(hook.started)) and whole_store.has_others(runtime.store):
        notices.append("Teammates can read all of your store, private work too. `hardwon team status` has the mend.")
    return Advice(notice=" ".join(f"Hardwon: {notice}" for notice in notices))


def _is_news(hook: HookContext, what: str) -> bool:
    seen = Home(hook.config.home).notice(digest(what))
    if is_news := not seen.is_set():
        seen.set()
    return is_news
