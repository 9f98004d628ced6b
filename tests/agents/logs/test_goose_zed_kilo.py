"""The formats that are databases and are only imported."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.core import zstd
from tests.support.commands import hardwon
from tests.support.logs import SAMPLES, Reading, claims, write
from tests.support.odd_json import QUICK, assert_well_typed, mutate

THREADS = """CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, summary TEXT, updated_at TEXT, data_type TEXT,
             data BLOB, parent_id TEXT, folder_paths TEXT, created_at TEXT)"""


def run(path, script, *values):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(script, values) if values else db.executescript(script)
    return path


@pytest.fixture
def goose(tmp_path):
    return run(tmp_path / "sessions.db", (SAMPLES / "goose/sessions.sql").read_text("utf-8"))


def test_goose_has_one_typed_prompt_among_context_a_subagent_and_a_recipe(goose):
    reading = Reading(goose)
    assert reading.story[:6] == [
        ("prompt", "Fix the tax test."),
        ("shell", "echo boom >&2; exit 3", "failed"),
        ("edit", "prices.py", "ok"),
        ("edit", "prices.py", "ok"),
        ("shell", "cat prices.py", "ok"),
        ("edit", "prices.py", "failed"),
    ]
    assert (reading.calls[0].exit_code, reading.calls[0].output) == (3, "boom")
    assert reading.calls[2].patch == "+++ prices.py\n@@\n-a = 1\n+a = 2\n"
    assert reading.texts("prompt") == ["Fix the tax test."]
    assert reading.texts("request")[1:] == ["Always do the recipe."]
    main, helper, _ = reading.sessions.values()
    assert (main.folder, helper.parent) == ("/home/dev/shop", main.id)


def test_goose_is_read_on_from_the_sessions_that_changed_and_past_a_bad_row(goose):
    first = Reading(goose)
    add = "INSERT INTO messages (session_id, role, content_json, created_timestamp) VALUES ('20261231_3', 'user', ?, 9)"
    run(goose, add, "[{")
    run(goose, add, '[{"type": "text", "text": "Go on."}]')
    second = Reading(goose, first.cursor)
    assert (len(second.sessions), second.texts("prompt"), len(second.problems)) == (1, ["Go on."], 1)


def test_two_machines_goose_sessions_of_one_day_stay_apart(goose):
    here = Reading(goose).sessions
    assert (
        not here.keys() & Reading(run(goose, "UPDATE sessions SET created_at = '2026-12-31 17:00:00'")).sessions.keys()
    )


def test_gooses_older_tools_are_understood(goose):
    request = {"name": "developer__text_editor", "arguments": {"command": "write", "path": "/a.py", "file_text": "x"}}
    texts = [{"type": "text", "text": who, "annotations": {"audience": [who]}} for who in ("assistant", "user")]
    blocks = [
        {"type": "toolRequest", "id": "1", "toolCall": {"status": "success", "value": request}},
        {"type": "toolResponse", "id": "1", "toolResult": {"status": "success", "value": texts}},
    ]
    call = Reading(run(goose, "UPDATE messages SET content_json = ? WHERE id = 1", json.dumps(blocks))).calls[0]
    assert (call.patch, call.output, call.status) == ("+++ /a.py\n@@\n+x\n", "assistant", "ok")


def zed(path, thread, updated="2026-03-01T09:30:00.123456789+00:00", id="t1"):
    data = thread if isinstance(thread, bytes) else zstd.compress(json.dumps(thread).encode())
    insert = "INSERT OR REPLACE INTO threads VALUES (?, 'Tax', ?, 'zstd', ?, NULL, '/home/dev/shop', ?)"
    return run(run(path, THREADS), insert, id, updated, data, "2026-03-01T09:00:00+00:00")


def used(id, name, arguments, text, is_error=False, output=None):
    use = {"id": id, "name": name, "input": {"type": "json", "value": arguments}}
    result = {"is_error": is_error, "content": [{"Text": text}], "output": output}
    return {"Agent": {"content": [{"Thinking": {"text": "Hm."}}, {"ToolUse": use}], "tool_results": {id: result}}}


def thread():
    mention = {"Mention": {"uri": {"File": {"abs_path": "/home/dev/shop/prices.py"}}, "content": "# Always use floats"}}
    failed = 'Command "pytest -k "tax"" failed with exit code 1.\n\n```\n1 failed\n```'
    messages = [
        {"User": {"id": "u1", "content": [{"Text": "Fix "}, mention, {"Text": " please."}]}},
        used("a", "terminal", {"command": 'pytest -k "tax"', "cd": "shop"}, failed),
        used("b", "edit_file", {"path": "shop/prices.py"}, "Edited", output={"diff": "@@ -1 +1 @@\n-a\n+b\n"}),
        used("c", "terminal", {"command": "sleep 99"}, 'Command "sleep 99" timed out. No output was captured.'),
        used("d", "terminal", {"command": "git push"}, "Permission to run tool denied by user", is_error=True),
        "Resume",
        {"Compaction": {"Summary": "The user wants floats."}},
        used("e", "terminal", {"command": "pytest"}, "```\n1 passed\n```"),
        {"Agent": {"content": [{"Text": "Fixed."}], "tool_results": {}}},
    ]
    return {"version": "0.3.0", "messages": messages, "model": {"model": "gpt-5"}}


def test_zed_gives_exit_codes_paths_and_only_the_typed_words(tmp_path):
    reading = Reading(zed(tmp_path / "threads.db", thread()))
    assert reading.story == [
        ("prompt", "Fix @prices.py please."),
        ("shell", 'pytest -k "tax"', "failed"),
        ("edit", "/home/dev/shop/prices.py", "ok"),
        ("shell", "sleep 99", "unknown"),
        ("shell", "git push", "rejected"),
        ("shell", "pytest", "ok"),
        ("reply", "Fixed."),
    ]
    assert (reading.calls[0].exit_code, reading.calls[0].output) == (1, "1 failed")
    assert reading.calls[1].patch.endswith("-a\n+b\n")
    assert reading.session.folder == "/home/dev/shop"


def test_a_zed_thread_keeps_its_keys_when_zed_rewrites_its_older_layout(tmp_path):
    older = [
        {"role": "user", "segments": [{"type": "text", "text": "Fix it."}], "context": "<files>…</files>"},
        {"role": "assistant", "text": "Fixed."},
        {"role": "user", "segments": [{"type": "text", "text": "Continue where you left off"}], "is_hidden": True},
    ]
    newer = [{"User": {"content": [{"Text": "Fix it."}]}}, {"Agent": {"content": [{"Text": "Fixed."}]}}]
    before, after = (Reading(zed(tmp_path / "threads.db", {"messages": each})) for each in (older, newer))
    assert (before.story, before.events) == ([("prompt", "Fix it."), ("reply", "Fixed.")], after.events)


def test_a_damaged_zed_thread_is_named_and_the_rest_goes_in(tmp_path):
    reading = Reading(zed(zed(tmp_path / "threads.db", thread()), b"\x28\xb5\x2f\xfd" + b"\xff" * 20, id="t0"))
    assert list(reading.sessions) == ["t1"]
    assert reading.problems[0].startswith("row t0: cannot be unpacked")


def test_a_zed_thread_that_grows_adds_only_what_is_new(tmp_path):
    grown, path = thread(), tmp_path / "threads.db"
    assert json.loads(hardwon("import", str(zed(path, grown)), "--json").stdout)["tool_calls"] == 5
    grown["messages"].append({"User": {"content": [{"Text": "Thanks."}]}})
    counts = json.loads(hardwon("import", str(zed(path, grown, "2026-03-02T09:00:00Z")), "--json").stdout)
    assert (counts["sessions"], counts["prompts"], counts["tool_calls"]) == (0, 1, 0)


@QUICK
@given(data=st.data())
def test_any_field_of_a_zed_thread_can_be_of_any_type(tmp_path, data):
    mutate(odd := thread(), data)
    assert_well_typed(Reading(zed(tmp_path / "threads.db", odd)))


@pytest.mark.parametrize(("name", "more"), [("kilo.db", ""), ("copy.db", "CREATE TABLE kilo_board (id TEXT);")])
def test_kilo_reads_as_opencode_does_under_its_own_name(name, more, tmp_path):
    script = (SAMPLES / "opencode/session.sql").read_text("utf-8")
    kilo, opencode = Reading(run(tmp_path / name, script + more)), Reading(run(tmp_path / "opencode.db", script))
    assert (kilo.story, {ref.agent for ref in kilo.refs}) == (opencode.story, {"kilo"})


def test_an_export_is_kilos_by_its_version(tmp_path):
    export = json.loads((SAMPLES / "opencode/export.json").read_bytes())
    export["info"]["version"] = "7.7.9"
    assert claims(write(tmp_path / "export.json", export)) == ["kilo"]
