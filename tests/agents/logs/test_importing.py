"""The readers behind the real command."""

import shutil
import sqlite3
from contextlib import closing

from hardwon.agents.pi import log as pi
from tests.support.commands import hardwon_json
from tests.support.logs import SAMPLES, TEXT_SAMPLES, write

COUNTS = ("sessions", "prompts", "tool_calls", "failed_tool_calls")


def counts(found):
    return [found[name] for name in COUNTS]


def test_every_format_goes_in_once_and_can_be_searched(database, tmp_path):
    paths = [write(tmp_path / name, (SAMPLES / name).read_bytes()) for name in TEXT_SAMPLES]
    first = hardwon_json("import", *paths)
    assert (counts(first), first["skipped"]) == ([22, 22, 94, 32], [])
    for path in paths:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert counts(hardwon_json("import", *paths)) == [0, 0, 0, 0]
    for session in ("run-1", "transcript", "gptme"):  # one at a time, because their prompts repeat one another
        assert "café" in hardwon_json("search", "cafe tests", "--session", session)["hits"][0]["text"]


def test_a_database_in_use_is_followed_and_its_own_files_are_not_called_unknown(tmp_path):
    path = write(tmp_path / "data/opencode.db", b"")
    with closing(sqlite3.connect(path, isolation_level=None)) as client:
        client.executescript("PRAGMA journal_mode = WAL;" + (SAMPLES / "opencode/session.sql").read_text("utf-8"))
        first = hardwon_json("import", path.parent)
        client.execute("INSERT INTO message SELECT 'm', id, 1798189200000, 0, '{\"role\": \"user\"}' FROM session")
        client.execute(
            'INSERT INTO part SELECT \'p\', \'m\', id, 0, 0, \'{"type": "text", "text": "More."}\' FROM session'
        )
        second = hardwon_json("import", path.parent)
    assert (counts(first), counts(second), first["skipped"]) == ([1, 1, 6, 3], [0, 1, 0, 0], [])


def test_generic_events_beside_a_file_with_gptmes_name_are_imported(tmp_path):
    write(tmp_path / "feed/conversation.jsonl", (SAMPLES / "pi/session.jsonl").read_bytes())
    shutil.copy(SAMPLES / "generic/events.jsonl", tmp_path / "feed")
    assert hardwon_json("import", tmp_path / "feed")["sessions"] == 2


def test_a_file_past_a_limit_is_refused_by_that_limit(tmp_path):
    deep = write(tmp_path / "deep.json", "[" * 100_000)
    assert hardwon_json("import", deep, SAMPLES / "pi")["skipped"] == [
        {"path": str(deep), "reason": "nested more than 254 deep"}
    ]


def test_a_fault_in_one_reader_costs_only_its_file(memory, monkeypatch):
    monkeypatch.setattr(pi, "read", lambda log: {}["oops"])
    found = memory.import_logs([SAMPLES / "pi", SAMPLES / "generic"])
    assert found.sessions == 1
    assert [skipped.reason for skipped in found.skipped] == [
        "Hardwon's reader failed on it; please report this (KeyError('oops'))"
    ]
