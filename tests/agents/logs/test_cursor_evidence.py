"""What a Cursor transcript gives away, though it names no folder and few times."""

from datetime import UTC, datetime

import pytest

from tests.support.commands import hook
from tests.support.logs import Reading, write

SHOP = "/Users/ana/code/shop"
GATE = "CHECK: the edits of this turn are unverified.\n" + "Always run the whole suite before you stop. " * 6
MAY_23 = "<timestamp>Saturday, May 23, 2026, 8:15 PM (UTC+2)</timestamp>\n"


def user(text, context=""):
    return {
        "role": "user",
        "message": {"content": [{"type": "text", "text": f"{context}<user_query>{text}</user_query>"}]},
    }


def uses(name, **arguments):
    return {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": arguments}]}}


def edits(path):
    return uses("StrReplace", path=path, old_string="a", new_string="b")


@pytest.mark.parametrize(
    ("rows", "folder"),
    [
        ([edits(f"{SHOP}/app/a.py"), edits("/tmp/b.txt"), uses("Shell", command=f"cd {SHOP} && make")], SHOP),
        ([edits(f"{SHOP}/src/a/b.py"), edits("/Users/ana/.cursor/plans/p.md")], SHOP),
        ([uses("Shell", command="ls", working_directory="/srv/shop")], "/srv/shop"),
        (
            [
                uses("Read", path=f"{SHOP}/a/b.py"),
                uses("Read", path="/Users/ana/.cursor/projects/Users-ana-code-shop/t"),
            ],
            SHOP,
        ),
        ([*[edits(f"{SHOP}/{n}.py") for n in "abc"], edits("/Users/ana/code/blog/a.md")], SHOP),
        ([user("Hi", "<user_info>\nWorkspace Path: /srv/my shop\n</user_info>\n")], "/srv/my shop"),
        ([edits(r"C:\Users\ana\shop\src\a.cs")], r"C:\Users\ana\shop"),
        ([edits("/Users/ana/.zshrc"), uses("Shell", command="cd /tmp && ls")], ""),
    ],
)
def test_a_copy_is_filed_where_the_work_was_done(tmp_path, rows, folder):
    assert Reading(write(tmp_path / "c1.jsonl", [user("Go"), *rows])).session.folder == folder


def test_a_notebook_edit_is_an_edit(tmp_path):
    edit = uses("EditNotebook", target_notebook=f"{SHOP}/a.ipynb", cell_idx=0, old_string="x = 1", new_string="x = 2")
    (call,) = Reading(write(tmp_path / "c1.jsonl", [user("Go"), edit])).calls
    assert (call.action, call.files) == ("edit", (f"{SHOP}/a.ipynb",))
    assert "-x = 1\n+x = 2" in call.patch


@pytest.mark.parametrize(
    ("later", "hour", "minute"),
    [
        (user("And the tests", MAY_23), 18, 15),
        (user("Briefly inform the user about the task result.", MAY_23), 18, 15),
        (user("More", "<timestamp>Saturday, May 23, 2026, 20:15 (UTC)</timestamp>"), 20, 15),
        (user("More", "<user_info>\nToday's date: Saturday May 23, 2026\n</user_info>"), 12, 0),
    ],
)
def test_any_time_in_it_comes_before_the_files(memory, tmp_path, later, hour, minute):
    memory.import_logs([write(tmp_path / "c1.jsonl", [user("Fix it"), edits(f"{SHOP}/a.py"), later])])
    session, expected = memory.show("c1"), datetime(2026, 5, 23, hour, minute, tzinfo=UTC)
    assert {datetime.fromisoformat(event.at) for event in session.events} == {expected}
    assert session.events[0].text == "Fix it"


def kinds(memory):
    return [event.kind for event in memory.show("c1").events]


def test_a_form_that_keeps_coming_back_is_a_hooks(memory, tmp_path):
    rows = [user("Fix it"), *(user(f"{GATE}\n- {name}.py") for name in "abc")]
    memory.import_logs([write(tmp_path / "c1.jsonl", rows[:3])])
    assert kinds(memory) == ["prompt"] * 3
    memory.import_logs([write(tmp_path / "c1.jsonl", rows)])
    assert kinds(memory) == ["prompt", "request", "request", "request"]


def test_a_form_that_opens_the_session_is_the_persons(memory, tmp_path):
    memory.import_logs([write(tmp_path / "c1.jsonl", [user(f"{GATE}\n- {name}.py") for name in "abc"])])
    assert kinds(memory) == ["prompt"] * 3


@pytest.mark.parametrize("is_announced", [True, False])
def test_the_stop_hook_says_which_turn_a_hook_began(memory, project, tmp_path, is_announced):
    log = write(tmp_path / "c1.jsonl", [user("Fix it"), user("Always run the linter.")])
    common = {"conversation_id": "c1", "workspace_roots": [str(project)], "transcript_path": str(log)}
    for text in ["Fix it", "Always run the linter."][: 1 + is_announced]:
        hook("cursor", common | {"hook_event_name": "beforeSubmitPrompt", "prompt": text})
    hook("cursor", common | {"hook_event_name": "stop", "loop_count": 1})
    memory.learn()
    assert {event.text: event.kind for event in memory.show("c1").events} == {
        "Fix it": "prompt",
        "Always run the linter.": "request",
    }
    assert len(kinds(memory)) == 2
