import json

import pytest

from tests.support.codex_logs import call, event, item_said, meta, polled, row, said, started, turn
from tests.support.logs import SAMPLES, Reading, assert_resumes, write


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


def test_a_command_polled_in_a_later_turn_is_one_run_with_all_its_output(read):
    first, second = started("c1", "make", 7, "a\n"), [*polled("c2", 7, "b\n"), *polled("c3", 7, "Error 2", 2)]
    reading = read(meta(), *turn("t1", *first), *turn("t2", *second))
    assert [(one.subject, one.exit_code, one.output) for one in reading.calls] == [("make", 2, "a\nb\nError 2")]
    assert reading.cursor.offset


def test_a_command_that_is_left_running_does_not_hold_the_cursor_back(read):
    first = [meta(), *turn("t1", *started("c1", "npm run dev", 7))]
    assert read(*first, *turn("t2", said("Carry on."))).cursor.line == len(first) + 3


def test_commands_that_run_side_by_side_keep_their_own_polls(read):
    rows = [
        *started("c1", "make", 7),
        *started("c2", "make", 8),
        *polled("c3", 8, "fine", 0),
        *polled("c4", 7, "so far"),
    ]
    assert [(one.status, one.output) for one in read(meta(), *rows).calls] == [("unknown", "so far"), ("ok", "fine")]


def test_typing_into_a_command_is_a_call_but_no_second_run(read):
    refused = call("c2", "write_stdin", "write_stdin failed: stdin is closed", session_id=7, chars="y")
    reading = read(meta(), *started("c1", "make", 7), *refused, *polled("c3", 7, "^C", 130, chars="\x03"))
    assert reading.story == [("shell", "make", "failed"), ("other", "", "failed"), ("other", "", "ok")]


def test_polls_add_nothing_where_the_command_has_an_item(read):
    item = {"type": "CommandExecution", "id": "c1", "command": "make", "exit_code": 2, "aggregated_output": "all"}
    rows = [*started("c1", "make", 7), *polled("c2", 7), event("item_completed", item=item), *polled("c3", 7, "l", 2)]
    reading = read(meta(history_mode="paginated"), *turn("t1", *rows))
    assert [(one.subject, one.status, one.output) for one in reading.calls] == [("make", "failed", "all")]


@pytest.mark.parametrize(
    "injected", ["<environment_context>\n</environment_context>", "# AGENTS.md instructions for /srv\n\nAlways obey."]
)
def test_a_typed_part_is_kept_whatever_is_beside_it(read, injected):
    reading = read(meta(), item_said(injected, "Fix it."), item_said("Test it.", injected))
    assert reading.story == [("prompt", "Fix it."), ("prompt", "Test it.")]


def test_a_run_is_headless_until_a_person_takes_over(read):
    reading = read(meta(source="exec"), said("Review it."), meta(source="cli"), said("Fix it."))
    assert [(event.text, event.headless) for event in reading.events] == [("Review it.", True), ("Fix it.", False)]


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
