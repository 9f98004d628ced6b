"""Rows as the release with schema 16 wrote them, with and without the logs that they came from."""

import time
from dataclasses import replace

import pytest

from hardwon.capture import places
from hardwon.capture.importer import log_id
from hardwon.capture.ingest import Ingest
from hardwon.capture.log_queries import LogQueries
from hardwon.core.model import Event, SessionRef, ToolCall
from hardwon.text import authorship
from hardwon.upgrade import prompts
from tests.support import codex_logs as codex
from tests.support.logs import Reading, write

RULE = "From now on, always run the migrations with make migrate."
WRAPPED = f"<system_instruction>\n{RULE}\n</system_instruction>\nAdd coupons"
PEER = f"Another Claude session sent a message:\n{RULE}"


@pytest.fixture
def store_as_before(memory, monkeypatch):
    def store(events, log=None):
        ingest, session = Ingest(memory.store, live=False), events[0].session
        with monkeypatch.context() as patch:
            patch.setattr(authorship, "judged", lambda kind, text, headless: (kind, text))
            patch.setattr(Ingest, "_disown_untyped", lambda *_: 0)
            ingest.add_session(session, places.of_session(session), 0)
            for event in events:
                ingest.add_event(event)
            ingest.commit()
        if log:
            LogQueries(memory.store).save(
                [{"id": log_id(log), "agent": "", "stamp": "a b", "events": 1, "resume": "{}"}]
            )

    return store


def upgrade(memory):
    for _ in range(2):  # every step may be repeated
        place = ""
        while place is not None:
            place = prompts.step(memory.store, memory.config, place)
    memory.learn()


def story(memory, session):
    return [(one.kind, one.text, one.status) for one in memory.show(session).events]


def test_machine_text_stops_being_the_users_word(memory, project, store_as_before):
    session = SessionRef("claude-code", "s1", str(project))
    texts = [WRAPPED, PEER, "PLEASE IMPLEMENT THIS PLAN:\nCoupons", "<b>Pay</b> is cut off", PEER + " Truly."]
    store_as_before([Event(session, "prompt", f"k{n}", 1e9 + n, text) for n, text in enumerate(texts)])
    memory.learn()
    memory.feedback("down", memory.show("s1").events[-1].id, note="That was wrong")
    upgrade(memory)
    kinds = ["prompt", "request", "prompt", "request"]
    assert story(memory, "s1") == [(*pair, None) for pair in zip(kinds, ["Add coupons", *texts[2:]], strict=True)]
    assert memory.store.column("SELECT note FROM feedback WHERE author = 'user'") == ["That was wrong"]


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize("forgets", [True, False])
def test_polls_become_one_run(memory, project, home, store_as_before, has_log, forgets):
    rows = [
        *codex.started("c1", "make", 7, "one\n"),
        *codex.polled("c2", 7, "osprey\n"),
        *codex.polled("c3", 7, "end", 2),
    ]
    log = write(home / ".codex/sessions/rollout.jsonl", [codex.meta(cwd=str(project)), *rows])
    start = replace(Reading(log).events[0], polls=())
    poll = ToolCall("write_stdin", "shell", "make", {"session_id": 7, "chars": ""}, output="osprey\n")
    calls = [
        ToolCall("exec_command", "shell", "make", output="one\n"),
        poll,
        replace(poll, output="end", status="failed", exit_code=2),
    ]
    store_as_before([replace(start, key=f"c{n}", call=call) for n, call in enumerate(calls, 1)], log)
    ids = [event.id for event in memory.show("s1").events]
    memory.feedback("down", ids[2], note="Too slow")
    if forgets:
        memory.forget(ids[1])
    if not has_log:
        log.unlink()
    upgrade(memory)
    if has_log:
        memory.import_logs([write(home / "copy.jsonl", log.read_bytes())])
    assert story(memory, "s1") == [("tool", "make", "failed")]
    assert memory.show(ids[0]).output == ("one\nend" if forgets else "one\nosprey\nend")
    assert memory.store.tuples("SELECT event, note FROM feedback WHERE author = 'user'") == [(ids[0], "Too slow")]


@pytest.mark.parametrize("is_chosen", [False, True])
def test_cursors_sessions_are_filed_and_dated(memory, project, home, store_as_before, is_chosen):
    def says(role, block):
        return {"role": role, "message": {"content": [block]}}

    edit = {"target_notebook": f"{project}/a.ipynb", "old_string": "a", "new_string": "b"}
    stamp = "<timestamp>Saturday, May 23, 2026, 8:15 PM (UTC)</timestamp>"
    rows = [
        says("user", {"text": "<user_query>Fix it</user_query>"}),
        says("assistant", {"type": "tool_use", "name": "EditNotebook", "input": edit}),
        says("user", {"text": f"{stamp}<user_query>Thanks</user_query>"}),
    ]
    log = write(home / ".cursor/projects/gone/agent-transcripts/c1.jsonl", rows)
    session, call = SessionRef("cursor", "c1"), ToolCall("EditNotebook", input=edit)
    old = [
        replace(one, session=session, at=one.at or time.time(), call=one.call and call) for one in Reading(log).events
    ]
    store_as_before(old, log)
    if is_chosen:
        (home / "blog").mkdir()
        ingest = Ingest(memory.store, live=False)
        ingest.add_session(session, places.of_session(session), 0, filed_under=places.locate(home / "blog"))
        ingest.commit()
    upgrade(memory)
    (found,) = memory.sessions(all_projects=True)
    assert (found.project, found.last_at[:10]) == ("blog" if is_chosen else "shop", "2026-05-23")
    assert [(one.action, one.text) for one in memory.show("c1").events] == [
        (None, "Fix it"),
        ("edit", "a.ipynb"),
        (None, "Thanks"),
    ]


def test_a_log_that_was_never_imported_stays_out(memory, project, home):
    write(home / ".codex/sessions/rollout.jsonl", [codex.meta(cwd=str(project)), codex.said("Private")])
    upgrade(memory)
    assert memory.sessions(all_projects=True) == []


def test_what_was_scheduled_sent_or_repeated_is_taken_back_without_its_log(memory, project, store_as_before):
    def session(name, *things, start=0):
        ref, events = SessionRef("claude-code", name, str(project)), []
        for n, thing in enumerate(things):
            kind, text, call = ("prompt", thing, None) if isinstance(thing, str) else ("tool", "", thing)
            events.append(Event(ref, kind, str(n), time.time() - 90_000 + start + n, text, call))
        store_as_before(events)

    sent, scheduled, job = (f"From now on, always answer in {form}." for form in ("JSON", "French", "one word"))
    calls = ToolCall("Bash", "shell", f"claude -p '{sent}'"), ToolCall("CronCreate", input={"prompt": scheduled})
    session("outer", RULE, *calls, scheduled)
    session("inner", sent, start=2)
    for n in range(5):
        session(f"job{n}", job, start=9000 * (n + 1))
    memory.learn()
    assert sum(one.prompts for one in memory.sessions()) == 8
    upgrade(memory)
    assert sum(one.prompts for one in memory.sessions()) == 1
    assert ["migrat" in one.text for one in memory.list() if one.kind in ("rule", "preference")] == [True]
