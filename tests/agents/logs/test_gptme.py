import shutil

import pytest

from hardwon.agents.gptme import tools
from hardwon.agents.gptme.events import classify
from tests.support.commands import hardwon_json
from tests.support.logs import SAMPLES, Reading, sample_rows, write

SAMPLE = "gptme/conversation.jsonl"


@pytest.fixture
def chat(tmp_path):
    return shutil.copytree(SAMPLES / "gptme", tmp_path / "logs/brave-otter")


def test_calls_in_all_three_notations_get_their_results(chat):
    reading = Reading(chat / "conversation.jsonl")
    assert reading.story == [
        ("prompt", "Fix add() in calc.py and keep the café tests."),
        ("reply", "Running the tests."),
        ("shell", 'echo checking; echo "1 failed" >&2; (exit 3)', "failed"),
        ("edit", "calc.py", "ok"),
        ("edit", "NOTES.md", "ok"),
        ("shell", "test 1 -lt 2 && echo fine", "ok"),
        ("edit", "calc.py", "failed"),
        ("shell", "true", "ok"),
        ("reply", "Fixed. Use it like this:\n\n```python\nadd(1, 2)\n```"),
    ]
    shell = [(call.output, call.exit_code) for call in reading.calls if call.action == "shell"]
    assert shell == [("checking\n\n1 failed", 3), ("fine", 0), ("", 0)]
    assert reading.calls[2].patch.endswith("+add(1, 2)\n+```\n+\n+Done.\n")
    assert (reading.session.id, reading.session.folder, reading.session.title) == (
        "brave-otter",
        "/srv/demo/shop",
        "Fix add",
    )


@pytest.mark.parametrize(
    ("result", "output", "status"),
    [
        ("Ran command:\n```bash\na\n\nb\n```\n\n```stdout\none\ntwo\n```\n\nReturn code: 2\n", "one\ntwo", "failed"),
        ("Ran allowlisted command: `cat x`\n\n```stdout\nx\nReturn code: 2\n```\n\n", "x\nReturn code: 2", "ok"),
        ("Declined by user", "Declined by user", "rejected"),
    ],
)
def test_a_shell_result_is_unframed(result, output, status):
    call = tools.answered(tools.requested("shell", "", "a"), result)
    assert (call.output, call.status) == (output, status)


def test_a_notice_between_a_call_and_its_result_is_not_the_result(tmp_path):
    rows = sample_rows(SAMPLE)
    rows.insert(3, rows[3] | {"content": "Token usage: 10%"})
    assert Reading(write(tmp_path / "a.jsonl", rows)).calls == Reading(SAMPLES / SAMPLE).calls


def test_only_typed_words_are_kept():
    pasted = "Why?\n\n```python\nx\n```"
    assert classify(pasted) == ("prompt", pasted)
    assert classify("<system>No tool call detected.</system>") is None


def test_a_file_that_is_rewritten_keeps_the_keys_of_what_is_left(chat):
    first = Reading(chat / "conversation.jsonl")
    second = Reading(write(chat / "conversation.jsonl", sample_rows(SAMPLE)[4:]), first.cursor)
    assert second.events == first.events[3:]


def test_branches_join_their_conversation_and_side_files_are_not_called_unknown(chat):
    rows = sample_rows(SAMPLE)
    write(chat / "branches/undo-0.jsonl", [*rows, rows[1] | {"content": "Try again."}])
    write(chat / "events.jsonl", [{"type": "message_append"}])
    write(chat / "views/compacted.jsonl", [rows[1] | {"content": "A summary."}])
    found = hardwon_json("import", chat.parent)
    assert [found[name] for name in ("sessions", "prompts", "tool_calls", "skipped")] == [1, 2, 6, []]
