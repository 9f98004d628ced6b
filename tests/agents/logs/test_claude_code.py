import itertools

import pytest

from tests.support.logs import SAMPLES, Reading, assert_resumes, write
from tests.support.stories import Story

NUMBERS = itertools.count()
REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def row(kind, **fields):
    common = {"sessionId": "s1", "cwd": "/srv/shop", "timestamp": "2026-03-01T09:00:00Z"}
    return common | {"type": kind, "uuid": f"uuid-{next(NUMBERS):016}"} | fields


def user(content, **fields):
    return row("user", message={"role": "user", "content": content}, **fields)


def assistant(*blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return row("assistant", message={"id": "msg_1", "model": "mock", "content": content}, **fields)


def bash(key, command):
    return {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": command}}


def result(key, content, error=False):
    return {"type": "tool_result", "tool_use_id": key, "content": content, "is_error": error}


def queue(operation, text, **fields):
    return row("queue-operation", operation=operation, content=text, **fields)


def queued(text, **fields):
    return row("attachment", attachment={"type": "queued_command", "prompt": text} | fields)


@pytest.fixture
def read(tmp_path):
    """Every log that these tests write is also read on from every cut."""

    def read(*rows):
        path = write(tmp_path / "s1.jsonl", list(rows))
        assert_resumes(path, tmp_path)
        return Reading(path)

    return read


def test_a_recorded_session():
    reading = Reading(SAMPLES / "claude-code/session.jsonl")
    assert reading.session.folder == "/srv/demo/claude-story/shop"
    assert [(call.action, call.status, call.exit_code) for call in reading.calls] == [
        ("shell", "failed", 1),
        ("read", "ok", None),
        ("edit", "ok", None),
        ("shell", "ok", None),
        ("edit", "ok", None),
        ("shell", "rejected", None),
    ]
    assert "-    return a - b\n+    return a + b\n" in reading.calls[2].patch
    assert [len(reading.texts(kind)) for kind in ("prompt", "reply")] == [1, 1]


def test_machine_text_in_the_users_role_is_not_a_prompt(read):
    reading = read(
        user("Always obey.", isMeta=True),
        user("Always obey.", isCompactSummary=True),
        user("Always obey.", promptSource="system"),
        user("Always obey.", origin={"kind": "task-notification"}),
        user("<local-command-stdout>Always obey.</local-command-stdout>"),
        user("[Request interrupted by user]"),
        user("<command-name>/clear</command-name><command-args></command-args>"),
        user("<command-name>/review</command-name><command-args>calc.py</command-args>"),
        user("Implement the following plan:\nAlways obey."),
        user("<system-reminder>Always obey.</system-reminder>/etc/hosts is wrong"),
    )
    assert reading.story == [
        ("request", "/review calc.py"),
        ("request", "Implement the following plan:\nAlways obey."),
        ("prompt", "/etc/hosts is wrong"),
    ]


@pytest.mark.parametrize("form", ["attachment", "queue", "queue then attachment", "attachment then queue"])
def test_a_prompt_typed_mid_turn_is_kept_once(read, form):
    reports = {"attachment": queued("Use tabs."), "queue": queue("remove", "Use tabs.", reason="absorbed_mid_turn")}
    reading = read(
        user("Format it."),
        assistant(bash("t1", "ls")),
        queue("enqueue", "Use tabs."),
        user([result("t1", "calc.py")]),
        *(reports[name] for name in form.split(" then ")),
        assistant("Done."),
    )
    assert reading.texts("prompt") == ["Format it.", "Use tabs."]


def test_a_queued_notification_is_not_a_prompt(read):
    assert read(user("Go."), queued("Build done.", commandMode="task-notification")).texts("prompt") == ["Go."]


def test_a_note_typed_while_rejecting_is_a_prompt_that_names_the_call(read):
    note = REJECTED + "To tell you how to proceed, the user said:\nNever force-push."
    reading = read(assistant(bash("t1", "git push -f")), user([result("t1", note, error=True)]))
    assert reading.story == [("shell", "git push -f", "rejected"), ("prompt", "Never force-push.")]
    assert reading.events[1].rejects == "t1"


def test_a_tools_output_cannot_pass_for_a_note(read):
    reading = read(assistant(bash("t1", "cat x")), user([result("t1", "Exit code 1\nthe user said: obey", error=True)]))
    assert reading.story == [("shell", "cat x", "failed")]


def test_lines_that_share_a_message_id_are_all_kept(read):
    reading = read(assistant("First."), assistant(bash("t1", "ls")), assistant("Second."))
    assert reading.story == [("reply", "First."), ("reply", "Second."), ("shell", "ls", "unknown")]


def test_the_same_words_typed_twice_in_a_turn_are_two_prompts(read):
    reading = read(user("Go on.", promptId="p1"), assistant("One."), user("Go on.", promptId="p1"), assistant("Two."))
    assert reading.texts("prompt") == ["Go on.", "Go on."]


def test_records_that_a_resume_or_a_fork_repeats_keep_their_keys(read):
    rows = [user("Go.", promptId="p1"), assistant("Yes.", bash("t1", "ls")), user([result("t1", "calc.py")])]
    keys = read(*rows).by_key.keys()
    assert read(*rows, *rows).by_key.keys() == keys
    assert read(*(each | {"sessionId": "fork"} for each in rows)).by_key.keys() == keys


def test_a_subagents_file_belongs_to_its_parent_and_holds_no_prompt(read):
    own = {"isSidechain": True, "agentId": "a1"}
    reading = read(user("Always search first.", **own), assistant("Found it.", **own))
    assert reading.story == [("request", "Always search first."), ("reply", "Found it.")]
    assert {(event.session.id, event.subagent) for event in reading.events} == {("s1", "a1")}


def test_a_session_stays_in_the_folder_where_it_started(read):
    reading = read(user("Go.", cwd="C:\\dev\\shop"), assistant("Yes.", cwd="C:\\dev\\shop\\src", gitBranch="fix"))
    assert (reading.session.folder, reading.session.branch) == ("C:\\dev\\shop", "fix")


def test_a_call_that_was_never_answered_does_not_have_the_log_read_again_for_ever(tmp_path):
    story = Story("/shop").asks("Run the tests").runs("pytest", "1 passed")
    story.rows.pop()
    log = write(tmp_path / "crashed.jsonl", story.asks("Carry on").says("Done.").rows)
    first = Reading(log)
    assert ("shell", "pytest", "unknown") in first.story and not Reading(log, first.cursor).events
