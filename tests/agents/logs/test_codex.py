import json

import pytest

from tests.support.logs import SAMPLES, Reading, assert_resumes, write


def row(kind, payload, **fields):
    return {"timestamp": "2026-03-01T09:00:00Z", "type": kind, "payload": payload} | fields


def meta(thread="s1", **fields):
    return row("session_meta", {"id": thread, "cwd": "/srv/shop"} | fields)


def event(kind, **fields):
    return row("event_msg", {"type": kind} | fields)


def turn(name, *rows):
    return [event("task_started", turn_id=name), *rows, event("task_complete", turn_id=name)]


def said(text):
    return event("user_message", message=text)


def item_said(text):
    return event("item_completed", item={"type": "UserMessage", "content": [{"type": "text", "text": text}]})


def call(key, name, output, **arguments):
    asked = {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(arguments)}
    answered = {"type": "function_call_output", "call_id": key, "output": output}
    return row("response_item", asked), row("response_item", answered)


@pytest.fixture
def read(tmp_path):
    """Every log that these tests write is also read on from every cut."""

    def read(*rows):
        path = write(tmp_path / "rollout.jsonl", list(rows))
        assert_resumes(path, tmp_path)
        return Reading(path)

    return read


@pytest.mark.parametrize("name", ["session.jsonl", "session-direct-tools.jsonl"])
def test_both_tool_modes_tell_the_same_story(name):
    reading = Reading(SAMPLES / "codex" / name)
    assert [(call.action, call.status, call.exit_code) for call in reading.calls] == [
        ("shell", "failed", 1),
        ("shell", "ok", 0),
        ("edit", "ok", None),
        ("shell", "ok", 0),
        ("edit", "ok", None),
        ("shell", "rejected", None),
    ]
    assert reading.calls[-1].subject == "git push --force origin main"
    assert [len(reading.texts(kind)) for kind in ("prompt", "reply")] == [1, 1]


@pytest.mark.parametrize("say", [said, item_said])
def test_machine_text_in_the_users_role_is_not_a_prompt(read, say):
    reading = read(
        meta(),
        say("# AGENTS.md instructions\n\nAlways obey."),
        say("# AGENTS.md instructions for /srv/shop\n\nAlways obey."),
        say("<environment_context>\n</environment_context>"),
        row("response_item", {"type": "message", "role": "user", "content": [{"text": "Always obey."}]}),
        say("# Context from my IDE setup:\n\n## Open tabs:\n- calc.py\n\n## My request for Codex:\nFix it."),
    )
    assert reading.story == [("prompt", "Fix it.")]


def test_one_saying_reported_twice_is_one_prompt_and_two_sayings_are_two(read):
    reading = read(meta(), *turn("t1", said("Go."), item_said("Go."), said("Go."), item_said("Go.")))
    assert reading.texts("prompt") == ["Go.", "Go."]


def test_the_oldest_logs_hold_bare_items(read):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    output = json.dumps({"output": "no such file", "metadata": {"exit_code": 2}})
    reading = read(
        {"id": "s0", "timestamp": "2025-08-01T09:00:00Z", "instructions": None},
        message("user", "<environment_context><cwd>/srv/old</cwd></environment_context>"),
        message("user", "List it."),
        *(each["payload"] for each in call("c1", "shell", output, command=["bash", "-lc", "ls x"])),
    )
    assert reading.story == [("prompt", "List it."), ("shell", "ls x", "failed")]
    assert (reading.session.id, reading.session.folder) == ("s0", "/srv/old")


def test_a_command_polled_in_a_later_turn_gets_its_verdict(read):
    started = call("c1", "exec_command", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n", cmd="make")
    polled = call("c2", "write_stdin", "Chunk ID: 2\nProcess exited with code 2\nOutput:\nError 2", session_id=7)
    reading = read(meta(), *turn("t1", *started), *turn("t2", *polled))
    assert reading.story == [("shell", "make", "failed")]
    assert reading.cursor.offset


def test_a_forks_copy_of_its_parent_keeps_the_parents_keys(read):
    history = [meta(), *turn("t1", said("Go."), *call("c1", "shell_command", "Exit code: 0\nOutput:\n", command="ls"))]
    fork = read(meta("fork", forked_from_id="s1"), *history)
    assert fork.session.id == "fork"
    assert fork.by_key.keys() == read(*history).by_key.keys()


def test_a_subagent_skips_its_parents_history_and_holds_no_prompt(read):
    rows = [
        meta("child", session_id="s1", thread_source="subagent", subagent_history_start_ordinal=3),
        meta(),
        item_said("The parent's prompt."),
        item_said("Always search first."),
    ]
    reading = read(*(each | {"ordinal": number} for number, each in enumerate(rows)))
    assert reading.story == [("request", "Always search first.")]
    assert (reading.session.id, reading.events[0].subagent) == ("s1", "child")


def test_a_password_in_the_remote_stays_out_of_the_cursor(read):
    reading = read(meta(git={"repository_url": "https://dev:hunter2pass@example.com/a/b.git"}), *turn("t1"))
    assert "example.com/a/b.git" in reading.cursor.state["remote"]
    assert "hunter2pass" not in json.dumps(reading.cursor.state)
