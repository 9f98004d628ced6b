import json
import tracemalloc
import zipfile

import pytest

from hardwon.agents import logfile, streams
from hardwon.agents.chatgpt import log as chatgpt
from hardwon.core.errors import UnreadableLog
from tests.support.logs import SAMPLES, Reading, claims, write

EXPORT = SAMPLES / "chatgpt/conversations.json"


def conversation(name="c-floats", **fields):
    return json.loads(EXPORT.read_bytes())[0] | {"conversation_id": name} | fields


def archive(path, members):
    with zipfile.ZipFile(path / "export.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return path / "export.zip"


def test_every_branch_is_read_in_order_without_what_was_hidden():
    reading = Reading(EXPORT)
    assert reading.story == [
        ("prompt", "Why is 0.1 + 0.2 odd?"),
        ("other", "print(0.1 + 0.2)", "ok"),
        ("reply", "Binary fractions."),
        ("prompt", "Why is 0.1 + 0.2 odd in a café bill?"),
        ("reply", "Count in cents."),
    ]
    assert (reading.session.title, reading.session.folder, reading.calls[0].output) == (
        "Floats",
        "",
        "0.30000000000000004",
    )


@pytest.mark.parametrize("parent", ["gone", "answer", "first"])
def test_a_parent_that_dangles_or_loops_loses_nothing(tmp_path, parent):
    broken = conversation()
    broken["mapping"]["first"]["parent"] = parent
    assert sorted(Reading(write(tmp_path / "one.json", broken)).story) == sorted(Reading(EXPORT).story)


def test_a_conversation_marked_do_not_remember_is_left_out_and_counted(tmp_path):
    reading = Reading(
        write(tmp_path / "c.json", json.dumps([conversation("a", is_do_not_remember=True), conversation("b")]))
    )
    assert list(reading.sessions) == ["b"]
    assert reading.problems == ["conversations left out because they are marked do-not-remember: 1"]


def test_every_shard_of_a_zip_is_read_past_a_bad_one(tmp_path):
    members = {
        "export/conversations-000.json": json.dumps([conversation("a")]).encode("utf-8-sig"),
        "export/conversations-001.json": json.dumps([conversation("b"), conversation("lost")])[:-99],
        "export/conversations-002.json": [None, conversation("c")],
        "export/shared_conversations.json": [conversation("other")],
    }
    reading = Reading(archive(tmp_path, members))
    assert list(reading.sessions) == ["a", "b", "c"]
    assert reading.problems == [
        "export/conversations-001.json: item 2: cut short",
        "an item is not a conversation: it has no `mapping`",
    ]


def test_another_zip_is_not_claimed_and_half_a_download_is_named(tmp_path):
    path = archive(tmp_path, {"notes.json": []})
    assert claims(path) == []
    with pytest.raises(UnreadableLog, match="damaged or incomplete ZIP"):
        claims(write(path, path.read_bytes()[:50]))


def test_the_limits_hold_inside_a_zip(tmp_path, monkeypatch):
    deep = json.loads("[" * 300 + "]" * 300)
    path = archive(tmp_path, {"conversations.json": [conversation(extra=deep), conversation(title="x" * 2**21)]})
    monkeypatch.setattr(logfile, "MAX_LINE_BYTES", 2**20)
    assert Reading(path).problems == [
        "item 1: nested more than 254 deep",
        "conversations.json: item 2: longer than 1 MB",
    ]
    monkeypatch.setattr(streams, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(UnreadableLog, match="unpacks to more than 1 MB"):
        Reading(path)


def test_a_large_export_is_never_held_whole(tmp_path):
    path = write(tmp_path / "c.json", json.dumps([conversation(str(n), extra="x" * 2**17) for n in range(300)]))
    tracemalloc.start()
    try:
        log = logfile.LogFile(path)
        assert chatgpt.recognises(log) and sum(1 for _ in chatgpt.read(log)) == 300 * 6
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 4
