"""The offer to have one of the user's agents read their past prompts."""

from hardwon import agents
from hardwon.core.actor import Actor
from hardwon.core.home import Home
from hardwon.providers.llm import installed_agents
from hardwon.reflection import render
from hardwon.reflection.actions import answer_offer, offer_to_reflect
from hardwon.reflection.health import check_model
from hardwon.runtime.arguments import one_of
from hardwon.runtime.page import Form, Outcome, View, Visit, require_saved_setting
from hardwon.runtime.runtime import Runtime
from hardwon.worker import control as worker


def history(visit: Visit) -> View:
    runtime = visit.runtime
    offer = offer_to_reflect(runtime)
    check = check_model(runtime.config, runtime.store) if runtime.config.llm != "off" else None
    values = {"offer": offer, "terms": offer and render.offer(offer), "check": check, "agents": installed_agents()}
    return View("history.html", values)


def is_on_offer(visit: Visit) -> bool:
    """Quick, unlike working out the cost."""
    settings = visit.runtime.config
    is_open = settings.llm == "off" and not Home(settings.home).reflection_offered.is_set()
    return is_open and any(one.sessions for one in visit.projects) and bool(installed_agents())


def agree(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    require_saved_setting("llm")
    answer_offer(runtime, actor, agent := one_of("agent", id, installed_agents()))
    if not worker.may_run(runtime.config):
        then = "The worker is off or paused, so nothing is read until you run `hardwon reflect --all-projects`."
        return Outcome(f"{agents.title(agent)} may read your history. {then}", "/history")
    worker.stop(runtime.config.home)  # one that is running has put its reading off for good
    worker.revive(runtime.config)
    later = "A project with only a few recent prompts waits up to three days."
    return Outcome(f"{agents.title(agent)} will read your history in the background. {later}", "/history")


def decline(runtime: Runtime, actor: Actor, id: str, form: Form) -> Outcome:
    answer_offer(runtime, actor, None)
    return Outcome("You will not be asked again. The offer stays under Playbook.", "/")
