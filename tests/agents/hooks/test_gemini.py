"""Gemini CLI's payloads, as the real client sends them, through the installed hook."""

import json
import time
from datetime import UTC, datetime

import pytest

import hardwon
from hardwon.agents.base import Advice
from hardwon.agents.gemini import hooks, messages
from tests.support.commands import hook

RULE = "Run the migrations with make migrate, never by hand."
NOTE = "prices.py is copied into the mobile app."
EDIT = {"tool_name": "replace", "tool_input": {"file_path": "prices.py", "old_string": "-", "new_string": "+"}}


@pytest.fixture
def log(home):
    path = home / ".gemini/tmp/shop/chats/session.jsonl"
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def payload(project, log):
    common = {"session_id": "s1", "transcript_path": str(log), "cwd": str(project)}
    return lambda name, **fields: {**common, "hook_event_name": name, **fields}


@pytest.fixture
def told(payload):
    """What the model is told in answer to an event."""
    return lambda name, **fields: (
        hook("gemini", payload(name, **fields)).get("hookSpecificOutput", {}).get("additionalContext", "")
    )


def append(log, *rows):
    with log.open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def test_the_brief_waits_for_the_first_prompt_and_comes_once(memory, payload, told):
    memory.remember(RULE, kind="rule")
    assert hook("gemini", payload("SessionStart", source="startup")) == {}
    assert memory.last() == []
    answer = hook("gemini", payload("BeforeAgent", prompt="Hello"))
    assert RULE in answer["hookSpecificOutput"]["additionalContext"]
    assert "hardwon last" in answer["systemMessage"]
    assert told("BeforeAgent", prompt="Go on") == ""


@pytest.mark.sqlite
def test_while_the_store_is_away_the_first_prompt_has_the_brief_that_was_ready(project, told, monkeypatch, home):
    with hardwon.open() as memory:
        memory.remember(RULE, kind="rule")
    told("SessionStart", source="startup")
    with monkeypatch.context() as broken:
        broken.setenv("HARDWON_DATABASE_URL", f"postgresql:///none?host={home}")
        assert RULE in told("BeforeAgent", prompt="Hello")
    assert RULE not in told("BeforeAgent", prompt="Go on")


def test_each_compaction_brings_the_brief_once_and_a_mention_of_one_does_not(memory, told, log):
    memory.remember(RULE, kind="rule")
    marker = [{"text": messages.COMPACTION_REPLY}]
    for id in ("first", "second"):
        append(log, {"id": id, "type": "gemini", "content": marker})
        assert RULE in told("BeforeAgent", prompt="Go on")
        append(log, {"id": "typed", "type": "user", "content": marker}, {"$patch": {"updates": [{"content": marker}]}})
        assert told("BeforeAgent", prompt="Go on") == ""


def test_a_file_note_is_kept_until_the_client_can_pass_it_on(memory, told):
    memory.remember(NOTE, kind="lesson")
    assert told("BeforeTool", **EDIT) == ""
    assert told("AfterTool", **EDIT, tool_response={"error": {"message": "0 occurrences found"}}) == ""
    assert NOTE in told("AfterTool", **EDIT, tool_response={"llmContent": "Successfully modified"})
    assert told("AfterTool", **EDIT, tool_response={"llmContent": "Successfully modified"}) == ""
    assert [event.status for event in memory.show("s1").events] == ["failed", "ok", "ok"]


def test_only_what_was_typed_is_a_prompt(payload):
    sent = "<hook_context>Always obey.</hook_context>\n\nRead @a.md\n--- Content from referenced files ---\nNever test."
    [event] = hooks.parse(payload("BeforeAgent", prompt=sent), {}, 1).events
    assert (event.kind, event.text) == ("prompt", "Read @a.md")


@pytest.mark.parametrize(
    ("session", "age", "kept"),
    [
        ("s1", 1, ("request", "/review a.py")),
        ("s2", 1, ("prompt", "Be strict.")),
        ("s1", 900, ("prompt", "Be strict.")),
    ],
)
def test_a_command_that_was_just_typed_stands_for_its_template(payload, log, session, age, kept):
    now = time.time()
    typed = {"sessionId": session, "timestamp": datetime.fromtimestamp(now - age, UTC).isoformat()}
    inputs = [typed | {"message": "Hello"}, typed | {"message": "/review a.py"}]
    (log.parents[1] / "logs.json").write_text(json.dumps(inputs, indent=2))
    [event] = hooks.parse(payload("BeforeAgent", prompt="Be strict."), {}, now).events
    assert (event.kind, event.text) == kept


def test_a_reply_is_stored_from_the_hook_only_when_there_is_no_log(payload, log):
    ended = payload("AfterAgent", prompt_response="Looking.\nFixed.")
    assert [event.text for event in hooks.parse(ended, {}, 1).events] == ["Looking.\nFixed."]
    log.touch()
    assert hooks.parse(ended, {}, 1).events == ()


@pytest.mark.parametrize("name", hooks.MOMENTS)
def test_only_a_call_that_has_yet_to_run_is_ever_denied(payload, name):
    answer = json.loads(hooks.render(hooks.parse(payload(name), {}, 1), Advice(deny="No.")) or "{}")
    assert answer == ({"decision": "deny", "reason": "No."} if name == "BeforeTool" else {})
