"""Tells the user that teammates' rules wait to be trusted, or that teammates can read their whole store."""

from hardwon.agents.base import Advice
from hardwon.files import write_atomically
from hardwon.hook.occasion import Occasion
from hardwon.model import digest
from hardwon.results import local_day


def advise(occasion: Occasion) -> Advice:
    config = occasion.config
    if not (occasion.call.takes_notice and (config.team_url or config.database_url)):
        return Advice()
    from hardwon.teams import trust, whole_store

    memory, notices = occasion.runtime.memory(), []
    project = memory.project_at(occasion.place)
    if project and (waiting := trust.waiting(memory.store, project.id)) and _is_news(occasion, repr(waiting)):
        changes = f"{len(waiting)} changes have" if len(waiting) > 1 else "A change has"
        notices.append(f"{changes} been made to teammates' rules. Your gates follow once you run `hardwon team trust`.")
    may_be_exposed = config.database_url and config.own_database == "off"
    if may_be_exposed and _is_news(occasion, local_day(occasion.started)) and whole_store.has_others(memory.store.db):
        notices.append("Teammates can read all of your store, private work too. `hardwon team status` has the mend.")
    return Advice(notice=" ".join(f"Hardwon: {notice}" for notice in notices))


def _is_news(occasion: Occasion, what: str) -> bool:
    seen = occasion.config.home / "sessions" / "rules" / digest(what)
    if is_news := not seen.exists():
        write_atomically(seen, b"")
    return is_news
