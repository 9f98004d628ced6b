"""Gates as memories and feedback come and go, through the API and the commands."""

import itertools
import json
import time
from dataclasses import replace
from random import Random

import pytest

from hardwon.capture import places
from hardwon.capture.ingest import Ingest
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import Event, SessionRef, ToolCall
from hardwon.gates import typed
from hardwon.gates.gate import CompiledGate, Form, session_random
from tests.support import mcp, outside
from tests.support.actors import as_agent
from tests.support.commands import git, hardwon, hardwon_json

RULE = "Never force-push to main"
FORCE = "git push -f origin main"
WIPE = "docker compose down -v"

_keys = itertools.count()


def happen(memory, project, session, *steps, ago=0.0):
    """Each step is `$ command`, a typed prompt, or (a refused command, the reason typed)."""
    ref, ingest = SessionRef("claude-code", session, str(project)), Ingest(memory.store, live=False)
    ingest.add_session(ref, places.locate(project), time.time() - ago)
    for step in steps:
        key, at = f"{next(_keys):020}", time.time() - ago
        if isinstance(step, tuple):
            ingest.add_event(Event(ref, "tool", key, at, call=ToolCall("Bash", "shell", step[0], status="rejected")))
            ingest.add_event(Event(ref, "prompt", key + ":note", at, step[1], rejects=key))
        elif step.startswith("$ "):
            ingest.add_event(Event(ref, "tool", key, at, call=ToolCall("Bash", "shell", step[2:], status="ok")))
        else:
            ingest.add_event(Event(ref, "prompt", key, at, step))
    ingest.commit()
    memory.learn()


def decision(memory, command=FORCE):
    return memory.check(command).decision


def test_the_force_push_cases(memory, project):
    memory.remember(RULE, kind="rule")
    cases = [json.loads(line) for line in outside.shared("data", "force_push_cases.jsonl").read_text().splitlines()]
    assert len(cases) == 44
    for case in cases:
        git(project, "checkout", "-B", case["branch"])
        assert decision(memory, case["command"]) == ("block" if case["should_block"] else "allow"), case


def test_the_commands_show_what_was_understood(database, project):
    assert "Blocks `git push --force` on main." in hardwon("remember", "--kind", "rule", RULE).stdout
    vague = hardwon_json("remember", "--kind", "rule", "Keep functions short")["gate"]
    assert (vague["state"], vague["understood"]) == ("advice", None)
    assert "stays advice" in hardwon("remember", "--kind", "rule", "Keep functions short").stdout
    blocked, allowed = hardwon_json("gate", "check", FORCE), hardwon_json("gate", "check", "-", stdin="\ufeffls\r\n")
    assert (blocked["decision"], blocked["rule"], allowed["decision"], allowed["rule"]) == (
        "block",
        RULE,
        "allow",
        None,
    )
    assert [gate["state"] for gate in hardwon_json("gate", "list")["gates"]] == ["block", "advice"]
    hardwon("gate", "off", blocked["gate"])
    assert "turned off" in hardwon("gate", "log").stdout


def test_a_gate_goes_with_its_memory(memory, project):
    id = memory.remember(RULE, kind="rule").id
    memory.archive(id)
    assert decision(memory) == "allow"
    memory.remember(RULE, kind="rule")
    assert (memory.gate_off(id).state, decision(memory)) == ("off", "allow")
    assert memory.remember(RULE, kind="rule").gate.state == "block"
    new = memory.correct(id, "Never force-push to develop")
    assert [decision(memory), decision(memory, "git push -f origin develop")] == ["allow", "block"]
    memory.forget(new.id)
    assert (decision(memory, "git push -f origin develop"), memory.gates()) == ("allow", [])


def test_an_agent_can_only_warn_and_can_take_nothing_back(memory, project):
    id = as_agent(memory).remember(RULE, kind="rule").id
    memory.revise(id, retire=True)
    memory.revise(id, "Force-pushing is fine")
    for session in "abcde":
        as_agent(memory, session).feedback("down", id)
    as_agent(memory).add_gate("git push --mirror", rule=RULE)
    assert decision(memory) == "warn"
    assert (memory.confirm_gate(id).state, decision(memory)) == ("block", "block")


def test_a_noted_preference_warns_and_a_fact_has_no_gate(memory, project):
    assert memory.remember("Use pnpm, never npm", kind="preference").gate.state == "warn"
    assert memory.remember(RULE, kind="fact").gate is None
    assert [decision(memory, "npm i"), decision(memory)] == ["warn", "allow"]


def test_exact_gates(memory, project):
    memory.add_gate("git push -f", branches=["release/*"], unless=["--force-with-lease"], instead="open a PR")
    memory.add_gate(paths=["*.pem"], access=["read"])
    assert "open a PR" in memory.check("git push origin +release/1").reason
    assert decision(memory, "head keys/a.pem") == "block"
    for command in (FORCE, "git push --force-with-lease origin release/1", "ls keys/a.pem"):
        assert decision(memory, command) == "allow"


@pytest.mark.parametrize(
    "arguments",
    [[], ["a && b"], ["--tool", "Bash", "--branch", "main"], ["--path", " "], ["--path", "a", "--access", "eat"]],
)
def test_a_bad_gate_is_refused_and_stores_nothing(project, arguments):
    assert hardwon_json("gate", "add", *arguments, code=1)["error"]["code"] == "invalid_input"
    assert hardwon_json("list")["memories"] == []


def test_bad_lifts_are_refused(memory, project):
    with pytest.raises(InvalidInput, match="30m"):
        memory.lift_gate(memory.remember(RULE, kind="rule").id, duration="soon")
    with pytest.raises(NotFound, match="has no gate"):
        memory.gate_off(memory.remember("The sky is blue").id)


def test_the_starter_set(memory, project):
    assert {gate.state for gate in memory.add_starter_gates(is_global=True)} == {"block"}
    assert [decision(memory, line) for line in ("rm -rf ~/*", "dropdb shop", "rm -rf build")] == ["block"] * 2 + [
        "allow"
    ]


def test_a_thumb_warns_confirmations_block_and_overrides_weaken(memory, project):
    happen(memory, project, "one", *[f"$ {WIPE}"] * 5)  # a habit, but the thumb is a person's
    gate = memory.feedback("down", note="it wiped the seed data").gate
    assert (gate.state, gate.undo) == ("warn", f"hardwon gate off {gate.id}")
    assert [(one.id, one.kind) for one in memory.list(kind="lesson")] == [(gate.id, "lesson")]
    happen(memory, project, "two", "$ docker-compose down --volumes")
    assert (memory.feedback("down").gate.id, decision(memory, WIPE)) == (gate.id, "block")
    memory.feedback("up")
    assert decision(memory, WIPE) == "warn"
    for _ in range(12):
        memory.lift_gate(gate.id, duration="0.001s")
    assert (memory.gates()[0].state, decision(memory, WIPE)) == ("advice", "allow")
    assert memory.feedback("down").gate.state in ("warn", "block")


def test_a_learned_gate_that_would_have_stopped_ordinary_work_stays_advice(memory, project):
    happen(memory, project, "late", *["$ yarn add a"] * 4, "From now on, never use yarn.", "Never use npm.", ago=60)
    assert [decision(memory, "yarn add b"), decision(memory, "npm i")] == ["warn", "warn"]
    happen(memory, project, "early", *["$ npm test"] * 3, ago=86_400)
    assert [decision(memory, "yarn add b"), decision(memory, "npm i")] == ["warn", "allow"]
    assert any("3 ordinary calls" in gate.reason for gate in memory.gates())


def test_an_import_alone_never_blocks(memory, project):
    for number in range(4):
        happen(memory, project, f"s{number}", "Restart", f"$ {WIPE}", "👎 that wiped it", ago=9000 - number)
    assert [(gate.state, gate.confirmations) for gate in memory.gates()] == [("warn", 0)]


def test_a_refusal_is_evidence_and_makes_a_gate_if_dangerous_or_repeated(memory, project):
    happen(memory, project, "one", ("git reset --hard", "my work is in there"), ("make docs", "that is slow"), ago=60)
    assert [decision(memory, "git reset --hard HEAD"), decision(memory, "make docs")] == ["warn", "allow"]
    happen(memory, project, "two", ("make docs", "too slow"))
    assert decision(memory, "make docs") == "warn"
    assert [mark.tags for mark in memory.feedback_log()] == [("refused",)] * 3


def test_a_forgotten_lesson_is_not_learned_again(memory, project):
    happen(memory, project, "one", "Restart", f"$ {WIPE}", "👎 that wiped it")
    memory.forget(memory.gates()[0].id)
    happen(memory, project, "one", "$ ls")
    assert decision(memory, WIPE) == "allow"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("👎", ("down", "")),
        (" 👎🏽 - it broke", ("down", "it broke")),
        ("THUMBS-DOWN: --force is bad", ("down", "--force is bad")),
        ("thumbs up!", ("up", "")),
        ("thumbs down buttons are broken", None),
        ("Add a 👎 button", None),
    ],
)
def test_typed_thumbs(text, meant):
    assert typed.thumb(text) == meant


def test_sampling_follows_the_posterior_and_is_fixed_for_a_session():
    def blocked(**votes):
        gate, chance = replace(new, **votes), Random(6)
        return sum(gate.decide(chance) == "block" for _ in range(1000))

    new = CompiledGate("m1", "p", Form())
    assert blocked() == 0
    assert blocked(confirmations=1) == 1000 > blocked(confirmations=2, overrides=1) > 800
    assert 550 > blocked(confirmations=1, overrides=1) > 450 > 50 > blocked(confirmations=1, overrides=3)
    torn = replace(new, confirmations=1, overrides=1)
    draws = [{torn.decide(session_random(torn, f"s{number}")) for _ in range(5)} for number in range(30)]
    assert {frozenset(draw) for draw in draws} == {frozenset(["warn"]), frozenset(["block"])}


def test_over_mcp_an_agent_can_raise_a_warning_and_cannot_lower_it(memory, project):
    happen(memory, project, "one", f"$ {WIPE}")
    with mcp.connect(project) as server:
        assert "Warns about `docker compose down --volumes`" in server.call("feedback", verdict="down", note="it wiped")
        (gate,) = memory.gates()
        server.call("feedback", verdict="down")
        server.call("feedback", verdict="up")
        server.call("feedback", verdict="down", id=gate.id)
        assert "Not changed" in server.call("revise", id=gate.id, retire=True)
    assert memory.gates() == [gate]
    assert (gate.state, gate.origin.startswith("written by an agent")) == ("warn", True)
