"""What `remember` says of a rule, and what editing it or turning it off does to its gate."""

import json
import shlex

from hardwon.gates import arming
from hardwon.gates.actions import announce_gates
from hardwon.gates.gate import Form
from hardwon.gates.queries import GateQueries
from tests.support.actors import as_agent
from tests.support.commands import hardwon, hardwon_json
from tests.support.gates import Agent

RULE = "Never force-push to main"
FORCE = "git push -f origin main"


def decision(memory, command=FORCE):
    return memory.check(command).decision


def test_remember_sees_a_rule_and_shows_a_call_that_it_stops(project):
    said = hardwon("remember", f"{RULE}, it broke every clone").stdout
    assert "For example: `git push --force origin main`" in said
    assert "it broke every clone" in hardwon_json("gate", "check", FORCE)["reason"]
    assert hardwon_json("remember", "The API never returns null")["kind"] == "fact"


def test_a_rule_that_stays_advice_names_an_exact_form_that_works(project):
    said = hardwon("remember", "Don't run `terraform apply` on Fridays").stdout
    assert "stops nothing" in said
    hardwon(*shlex.split(said.partition("without any condition: hardwon ")[2]))
    assert hardwon_json("gate", "check", "terraform apply")["decision"] == "block"
    assert len(hardwon_json("list")["memories"]) == 1


def test_a_rule_for_today_holds_in_the_running_session_and_is_no_lasting_memory(memory, project):
    agent = Agent(project)
    agent.types("Fix the cart")
    memory.remember("Don't push today")
    assert [agent.decision("git push"), Agent(project, session="two").decision("git push")] == ["deny", ""]
    assert memory.list() == []


def test_a_rule_replaces_the_same_words_as_a_fact(memory, project):
    memory.remember(RULE, kind="fact")
    assert [one.id for one in [memory.remember(RULE)]] == [one.id for one in memory.list()]


def test_off_and_on_again_restores_a_gate_as_it_was(memory, project):
    id = as_agent(memory).remember(RULE, kind="rule").id
    memory.lift_gate(id, duration="0.001s")
    warning = memory.gates()[0]
    memory.gate_off(id)
    assert memory.gate_on(id) == warning
    memory.confirm_gate(id)
    memory.gate_off(id)
    assert [memory.gate_on(id).state, memory.gate_on(id).state, decision(memory)] == ["block"] * 3


def test_an_edit_says_what_became_of_the_gate(memory, project):
    same = memory.correct(memory.remember(RULE).id, f"{RULE}, it broke every clone").gate
    assert (same.change, decision(memory)) == ("Its gate is as it was.", "block")
    weaker = memory.correct(same.id, f"{RULE} without asking").gate
    assert weaker.change == "Its gate has changed. Before, it blocked `git push --force` on main."
    ended = hardwon("correct", weaker.id, f"{RULE} on Fridays").stdout
    assert ("Its gate has ended" in ended, decision(memory)) == (True, "allow")
    armed = memory.correct(memory.list()[0].id, RULE).gate
    assert (armed.change, decision(memory)) == ("The old words had no gate, and these have one.", "block")
    assert "Off for `git push --force` on main" in hardwon("archive", armed.id).stdout


def test_an_edit_keeps_an_exact_form_a_confirmation_and_being_off(memory, project):
    exact = memory.correct(memory.add_gate("npm publish", rule="CI releses").id, "CI releases").gate
    assert (exact.understood, decision(memory, "npm publish")) == ("`npm publish`", "block")
    memory.gate_off(exact.id)
    off = memory.correct(exact.id, "Only CI releases").gate
    assert [off.state, decision(memory, "npm publish"), memory.gate_on(off.id).state] == ["off", "allow", "block"]
    confirmed = memory.confirm_gate(memory.remember("Use pnpm, not npm", kind="preference").id)
    assert memory.correct(confirmed.id, "Use pnpm, never npm").gate.state == "block"


def test_an_edit_by_way_of_review_does_the_same(memory, project):
    id = memory.add_gate("npm publish", rule="CI releses").id
    _, suggestion = as_agent(memory).revise(id, "CI releases")
    assert "Its gate is as it was" in hardwon("review", "--accept", suggestion.id).stdout
    assert decision(memory, "npm publish") == "block"
    assert memory.accept(memory.gates()[0].id, kind="fact").gate.change == "Its gate has ended."


def test_an_agent_cannot_reword_a_gate_back_on(memory, project):
    id = memory.gate_off(as_agent(memory).remember(RULE, kind="rule").id).id
    as_agent(memory).correct(id, f"{RULE}, ever")
    assert decision(memory) == "allow"


def test_a_later_reader_announces_the_gates_that_it_arms_and_takes_none_away(memory, project):
    unread, read = (memory.remember(text).id for text in (RULE, "Never do the thing"))
    forms = {unread: json.dumps(Form().to_json()), read: GateQueries(memory.store).get(unread)["form"]}
    with memory.store.transaction():
        for id, form in forms.items():
            memory.store.execute("UPDATE gates SET form = :form, version = 1 WHERE memory = :id", form=form, id=id)
    arming.keep_up(memory.store, 1.0)
    assert [gate.state for gate in memory.gates()] == ["block", "block"]
    assert [gate.id for gate in announce_gates(memory, memory.project(None).id)] == [unread]
