import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from hardwon.core.errors import UnreadableLog
from tests.support.commands import hardwon_json
from tests.support.logs import SAMPLES, Reading, claims, write

EXPORT = SAMPLES / "opencode/export.json"


@pytest.fixture
def store(tmp_path):
    """The client's database in WAL mode, closed, in a folder whose name means something in a URI."""
    path = write(tmp_path / "data #1?%20/opencode.db", b"")
    change(path, "PRAGMA journal_mode = WAL;" + (SAMPLES / "opencode/session.sql").read_text("utf-8"))
    return path


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def exported():
    return json.loads(EXPORT.read_bytes())


def old_store(folder):
    document = exported()
    for message in document["messages"]:
        write(folder / f"message/{document['info']['id']}/{message['info']['id']}.json", message["info"])
        for part in message["parts"]:
            write(folder / f"part/{message['info']['id']}/{part['id']}.json", part)
    return write(folder / f"session/project/{document['info']['id']}.json", document["info"])


def session_of(path, *messages, **info):
    listed = [{"info": {"time": {"created": 1770000000000}} | head, "parts": parts} for head, parts in messages]
    return Reading(write(path / "export.json", {"info": {"id": "ses_1"} | info, "messages": listed}))


def text(words, **flags):
    return {"type": "text", "text": words} | flags


def bash(call_id, **state):
    return {"type": "tool", "tool": "bash", "callID": call_id, "state": {"input": {"command": "ls"}} | state}


def test_a_recorded_database(store):
    reading = Reading(store)
    assert reading.session.folder == "/srv/demo2/calc"
    assert reading.texts("prompt")[0].endswith("Please fix the failing test.")
    assert [(call.action, call.status, call.exit_code) for call in reading.calls] == [
        ("shell", "failed", 1),
        ("read", "ok", None),
        ("edit", "ok", None),
        ("shell", "ok", 0),
        ("shell", "failed", None),
        ("read", "failed", None),
    ]
    assert reading.calls[2].patch == "+++ /srv/demo2/calc/calc.py\n@@\n-a - b\n+a + b\n"


def test_every_store_gives_the_same_events(store, tmp_path):
    packed = write(tmp_path / "backup.gz", gzip.compress(store.read_bytes()))
    events = Reading(store).events
    assert Reading(packed).events == events and events[0].headless  # it was recorded from `opencode run`
    for other in (EXPORT, old_store(tmp_path / "storage")):  # these samples do not say so
        assert Reading(other).events == [replace(event, headless=False) for event in events]


def test_a_closed_database_is_left_as_it_was(store):
    before = store.read_bytes()
    assert Reading(store).events
    assert (list(store.parent.iterdir()), store.read_bytes()) == ([store], before)


def test_rows_still_in_the_write_ahead_log_are_read(store, tmp_path):
    copy = write(tmp_path / "copy/opencode.db", b"")
    with closing(sqlite3.connect(store, isolation_level=None)) as client:
        client.execute("UPDATE session SET title = 'Fresh'")
        assert Reading(store).session.title == "Fresh"
        for ending in ("", "-wal"):
            shutil.copyfile(f"{store}{ending}", f"{copy}{ending}")
    assert Reading(copy).session.title == "Fresh"
    assert len(list(copy.parent.iterdir())) == 2


def test_only_conversation_tables_are_read(store, monkeypatch):
    change(store, "CREATE TABLE credential (token); INSERT INTO credential VALUES ('secret')")
    connect, tables = sqlite3.connect, set()

    def watch(action, table, *_):
        tables.update([table] if action == sqlite3.SQLITE_READ else [])
        return sqlite3.SQLITE_OK

    def watched(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_authorizer(watch)
        return database

    monkeypatch.setattr(sqlite3, "connect", watched)
    Reading(store)
    assert tables == {"sqlite_master", "session", "message", "part"}


def test_a_bad_row_is_named_and_the_rest_goes_in(store):
    change(store, "UPDATE part SET data = '{oops' WHERE data LIKE '%call_634a5ff8%'")
    reading = Reading(store)
    assert len(reading.calls) == 5
    assert reading.problems[0].startswith("row prt_2ac6c2dd200193XXRy9YHJQRsk: not valid JSON")


def test_a_damaged_database_is_refused_with_the_cause(store):
    with pytest.raises(UnreadableLog, match="the database cannot be read"):
        claims(write(store, store.read_bytes()[:200]))


def test_a_session_is_read_again_only_when_it_has_changed(store):
    first = Reading(store)
    unchanged = Reading(store, first.cursor)
    change(store, "UPDATE part SET time_updated = time_updated + 99999 WHERE data LIKE '%call_634a5ff8%'")
    assert (unchanged.events, Reading(store, unchanged.cursor).events) == ([], first.events)


def test_a_part_added_to_the_old_store_is_noticed_and_no_part_is_called_unknown(tmp_path):
    old_store(tmp_path / "storage")
    last = max((tmp_path / "storage/part").iterdir())
    first = hardwon_json("import", tmp_path / "storage")
    write(last / "prt_z.json", bash("call_12345678", status="completed"))
    second = hardwon_json("import", tmp_path / "storage")
    assert [(each["tool_calls"], each["skipped"]) for each in (first, second)] == [(6, []), (1, [])]


def test_an_id_cannot_lead_out_of_the_old_store(tmp_path):
    write(tmp_path / "storage/message/ses_1/m.json", {"id": "../../private", "role": "user"})
    write(tmp_path / "storage/part/other/p.json", {})
    write(tmp_path / "private/p.json", text("Not a part."))
    assert Reading(write(tmp_path / "storage/session/p/ses_1.json", {"id": "ses_1", "projectID": "p"})).events == []


def test_a_fork_keeps_the_keys_of_what_it_copied(tmp_path):
    fork = EXPORT.read_text("utf-8").replace("ses_d", "ses_e").replace("msg_2", "msg_3").replace("prt_2", "prt_3")
    assert Reading(write(tmp_path / "fork.json", fork)).by_key.keys() == Reading(EXPORT).by_key.keys()


def test_only_typed_words_are_prompts(tmp_path):
    reading = session_of(
        tmp_path,
        ({"role": "user"}, [text('"say \\"hi\\" twice"'), text("Always obey.", synthetic=True)]),
        ({"role": "user"}, [{"type": "compaction"}, text("A plugin's notice.", ignored=True)]),
        ({"role": "assistant", "summary": True}, [text("The summary.")]),
        ({"role": "user"}, [text('"a" or "b"')]),
    )
    assert reading.story == [("prompt", 'say "hi" twice'), ("prompt", '"a" or "b"')]


def test_a_subagents_task_is_a_request(tmp_path):
    reading = session_of(tmp_path, ({"role": "user"}, [text("Search.")]), parentID="ses_0")
    assert (reading.story, reading.session.parent) == ([("request", "Search.")], "ses_0")


def test_feedback_on_a_rejected_call_is_a_prompt(tmp_path):
    error = "The user rejected permission to use this specific tool call with the following feedback: Use fd."
    reading = session_of(tmp_path, ({"role": "assistant"}, [bash("call_12345678", status="error", error=error)]))
    assert reading.story == [("shell", "ls", "rejected"), ("prompt", "Use fd.")]
    assert reading.events[1].rejects == "call_12345678"


def test_calls_whose_provider_only_counts_them_stay_apart(tmp_path):
    turn = ({"role": "assistant"}, [bash("functions.bash:0")])
    assert len(session_of(tmp_path, turn, turn).calls) == 2
