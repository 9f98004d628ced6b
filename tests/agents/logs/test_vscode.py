import json

from hardwon.agents.vscode import log
from tests.support.logs import SAMPLES, Reading, sample_rows, write

FILE = "/home/dev/shop/prices.py"


def document():
    return json.loads((SAMPLES / "vscode/session.json").read_bytes())


def test_only_what_was_typed_is_a_prompt_and_calls_have_their_results():
    reading = Reading(SAMPLES / "vscode/session.json")
    assert reading.story == [
        ("prompt", "Fix the tax test — it’s red."),
        ("reply", "I will run the test."),
        ("shell", "pytest -q", "failed"),
        ("read", FILE, "ok"),
        ("edit", FILE, "ok"),
        ("shell", "git push -f", "rejected"),
        ("reply", "Fixed the sign in `prices.py`."),
        ("reply", "Nothing is left."),
        ("prompt", "Use floats."),
        ("request", "/explain with_tax"),
    ]
    test, read, edit, _ = reading.calls
    assert (test.exit_code, test.output) == (1, "1 failed")
    assert read.output == "def with_tax(net):\n    return net - tax"
    assert edit.patch == f"+++ {FILE}\n@@\n-net - tax\n+net + tax\n"
    assert (reading.session.folder, reading.session.title) == ("/home/dev/shop", "Tax test")


def test_the_log_of_changes_reads_as_the_document_does_with_what_was_undone():
    assert Reading(SAMPLES / "vscode/session.jsonl").events == Reading(SAMPLES / "vscode/session.json").events


def test_a_change_to_nothing_is_named_and_the_rest_goes_in(tmp_path):
    rows = sample_rows("vscode/session.jsonl")
    reading = Reading(write(tmp_path / "s.jsonl", [rows[0], {"kind": 1, "k": ["requests", 7, "result"]}, *rows[1:]]))
    assert reading.problems == ["line 2: it changes something that the chat does not have"]
    assert reading.events == Reading(SAMPLES / "vscode/session.jsonl").events


def test_a_request_that_never_ended_is_read_from_the_panel(tmp_path):
    chat = document()
    del chat["requests"][0]["result"]
    reading = Reading(write(tmp_path / "s.json", chat))
    assert reading.by_key.keys() == Reading(SAMPLES / "vscode/session.json").by_key.keys()
    test, read, edit, _ = reading.calls
    assert (test.output, read.files, edit.patch) == ("1 failed\n", (FILE,), f"+++ {FILE}\n@@\n+net + tax\n")


def test_calls_of_older_versions_are_paired_by_order(tmp_path):
    chat = document()
    for number, part in enumerate(chat["requests"][0]["response"]):
        part["toolCallId"] = f"made-up-{number}"
    assert Reading(write(tmp_path / "s.json", chat)).calls == Reading(SAMPLES / "vscode/session.json").calls


def test_the_project_is_the_windows_folder(tmp_path):
    write(tmp_path / "workspace.json", {"folder": "file:///c%3A/My%20Code/shop"})
    assert Reading(write(tmp_path / "chatSessions/s.json", document())).session.folder == "c:/My Code/shop"


def test_a_panel_that_was_only_opened_is_no_session(tmp_path):
    path = tmp_path / ".config/Code/User/workspaceStorage/1a/chatSessions/s.jsonl"
    assert not Reading(write(path, sample_rows("vscode/session.jsonl")[:1])).sessions
    assert log.locations({"HOME": str(tmp_path)}) == []
    write(path, sample_rows("vscode/session.jsonl")[:2])
    assert log.locations({"HOME": str(tmp_path)}) == [path]
