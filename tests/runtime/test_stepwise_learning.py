"""What is learned a little at a time equals what is learned in one go, and each step reads only the latest events."""

import random
import time
from dataclasses import replace
from pathlib import Path

import pytest

import hardwon
from hardwon.capture import places
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.ingest import Ingest
from hardwon.capture.rows import event_id
from hardwon.capture.sanitise import safe_event
from hardwon.core.model import Event, SessionRef, ToolCall
from hardwon.fixes import learn as fixes
from hardwon.journal import learn as diary
from tests.support import stores
from tests.support.logs import Reading

LEARNED = {
    "findings": "session, kind, key, data",
    "changes": "*",
    "grades": "*",
    "memories": "id, kind, status, text, parts, quality, files",
    "evidence": "memory, event, quote",
    "tasks": "id, state, title, depends_on",
}
PROMPTS = (
    "Add refunds to the checkout service",
    "yes",
    "No, that is wrong",
    "Let's use Redis for the session cache instead.",
    "From now on, always use pnpm instead of npm.",
    "Never run `terraform destroy`.",
)
REPLIES = ("Looking at it.", "Refunds work now. I did not run the migrations.")
COMMANDS = ("pytest -q", "ruff check .", "npm run build", "pip install redis", "git push", "ls", "./deploy.sh staging")
ERRORS = ("ModuleNotFoundError: No module named 'redis'", "FAILED tests/test_cart.py::test_total - AssertionError")


def learned(memory):
    assert not (log := memory.config.home / "hook.log").exists(), log.read_text()
    return {name: sorted(memory.store.tuples(f"SELECT {columns} FROM {name}")) for name, columns in LEARNED.items()}


def random_call(chance):
    status, file = (
        chance.choices(["ok", "failed", "unknown", "rejected"], [12, 5, 2, 1])[0],
        f"a{chance.randrange(7)}.py",
    )
    output = chance.choice(ERRORS) if status == "failed" else "done"
    match chance.choices(["shell", "commit", "edit", "todo"], [10, 1, 5, 1])[0]:
        case "shell":
            return ToolCall("Bash", "shell", chance.choice(COMMANDS), output=output, status=status)
        case "commit":
            return ToolCall("Bash", "shell", f'git commit -m "Mend {file}"', output=output, status=status)
        case "edit":
            patch = f"+++ {file}\n@@\n+total = {chance.randrange(99)}\n"
            return ToolCall("Edit", "edit", file, {}, (file,), patch, output, status)
    todos = [{"content": f"Test {name}", "status": chance.choice(["pending", "completed"])} for name in "xy" + file[1]]
    return ToolCall("TodoWrite", "other", "", {"todos": todos}, status="ok")


def random_events(chance, session, count):
    for number in range(count):
        kind = chance.choices(["prompt", "reply", "tool"], [2, 2, 12])[0]
        text = {"prompt": chance.choice(PROMPTS), "reply": chance.choice(REPLIES), "tool": ""}[kind]
        call, subagent = (random_call(chance), chance.choice(["", "", "", "helper"])) if kind == "tool" else (None, "")
        yield Event(session, kind, f"key-{number}", 0, text, call, subagent, chance.choice(["small", "large"]))


def arrivals(chance, events):
    """Steps of (how, events). Hooks miss some events and mistake others, which the log brings later and redates."""
    start, unlogged = time.time() - 1000, []
    for number, event in enumerate(events):
        event = replace(event, at=start + number // 2 * 200 / len(events))  # in pairs, since times can be equal
        unlogged.append(event)
        if chance.random() < 0.8:
            is_mistaken = event.call and chance.random() < 0.2
            call = replace(event.call, status=chance.choice(["ok", "unknown"])) if is_mistaken else event.call
            yield "hook", [replace(event, at=event.at + chance.choice([0, 0.5, 4]), call=call)]
        if chance.random() < 0.08:
            chance.shuffle(unlogged)
            yield "log", unlogged[1:]
            unlogged = unlogged[:1]  # which may be left behind for long
        if chance.random() < 2 / len(events):
            yield "forget", [chance.choice([one for one in events[: number + 1] if one.call] or [event])]
    yield "log", unlogged


def deliver(memory, session, how, events, *, ended=False):
    if how == "forget":
        for id in EventQueries(memory.store).by_ids([event_id(session, one.kind, one.key) for one in events]):
            memory.forget(id)
        return
    ingest = Ingest(memory.store, live=how == "hook")
    ingest.add_session(session, places.locate(session.folder), time.time(), ended=ended)
    for event in events:
        ingest.add_event(event)
    ingest.commit()


def assert_same_as_in_one_go(memory, other, session, steps, chance, share):
    for one in (memory, other):
        deliver(one, session, "hook", [])
    for how, events in steps:
        for one in (memory, other):
            deliver(one, session, how, events)
        if chance.random() < share:
            memory.study()
    memory.study(), other.study()
    assert memory.store.value("SELECT COUNT(*) FROM tallies") and learned(memory) == learned(other)
    for one in (memory, other):
        deliver(one, session, "hook", [], ended=True)
        one.study()
    assert learned(memory) == learned(other)
    return learned(memory)


@pytest.fixture
def other(tmp_path, sqlite_template, memory, monkeypatch):
    """A second store, which learns only at the end."""
    stores.copy_sqlite(sqlite_template, tmp_path / "other")
    monkeypatch.delenv("HARDWON_DATABASE_URL", raising=False)
    with hardwon.open(tmp_path / "other") as opened:
        yield opened


@pytest.fixture
def session(project):
    return SessionRef("claude-code", "long", str(project))


@pytest.mark.parametrize(
    ("database", "seed"),
    [("postgres", 0), *(("sqlite", seed) for seed in range(1, 3))]
    + [pytest.param("sqlite", seed, marks=pytest.mark.full) for seed in range(3, 12)],
    indirect=["database"],
)
def test_any_session_is_learned_as_in_one_go(memory, other, session, seed):
    chance = random.Random(seed)
    steps = list(arrivals(chance, list(random_events(chance, session, 120))))
    found = assert_same_as_in_one_go(memory, other, session, steps, chance, 0.3)
    assert {"diary", "progress"} <= {row[1] for row in found["findings"]}
    assert found["changes"] and found["grades"] and found["evidence"]


@pytest.mark.full
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("history", ["claude-code/git-sync", "claude-code/context-evaluator", "codex/git-sync"])
def test_a_real_session_is_learned_as_in_one_go(memory, other, session, real_logs, history):
    read = Reading(max((real_logs / history).rglob("*.jsonl"), key=lambda file: Path.stat(file).st_size))
    events, chance = [safe_event(event, session) for event in read.events[:600]], random.Random(history)
    session = replace(session, agent=read.format)
    events = [replace(event, session=session) for event in events if event]
    found = assert_same_as_in_one_go(memory, other, session, list(arrivals(chance, events)), chance, 0.15)
    assert len(events) > 100 and found["memories"] and found["findings"]


@pytest.fixture
def grow(memory, session, monkeypatch):
    """Adds a call to a session of 200, learns, and returns how many events were read."""
    start, read, add = time.time() - 1000, [], diary.Tally.add

    def counted(tally, run, row, events):
        read.extend(events)
        add(tally, run, row, events)

    def one_more(number, command="ls", **fields):
        read.clear()
        call = ToolCall("Bash", "shell", command, **{"status": "ok"} | fields)
        deliver(memory, session, "hook", [Event(session, "tool", f"new-{number}", start + number, call=call)])
        memory.study()
        return len(read)

    monkeypatch.setattr(diary.Tally, "add", counted)
    events = enumerate(random_events(random.Random(0), session, 200))
    deliver(memory, session, "hook", [replace(one, at=start + n, text=one.text and "Carry on") for n, one in events])
    memory.study()
    return one_more


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_only_what_follows_a_change_is_read(memory, grow):
    assert [grow(number) for number in range(200, 210)] == [1] * 10
    assert 5 < grow(204.5) < 30
    assert memory.store.value("SELECT COUNT(*) FROM tallies") < 10
    memory.store.execute("UPDATE sessions SET revision = revision + 1")  # a change that does not say where it is
    assert grow(210) == 212


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_tallies_go_with_what_is_forgotten_and_are_made_again_if_damaged(memory, grow):
    grow(200, "./pelican.sh", status="failed", output="Error: the pelican has flown")
    memory.forget(memory.store.value("SELECT id FROM events WHERE text = './pelican.sh'"))
    assert not memory.store.value("SELECT COUNT(*) FROM tallies")
    assert grow(201) == 201
    memory.store.execute("UPDATE tallies SET data = :data", data=b"garbled")
    assert (grow(202), grow(203)) == (202, 1)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_what_a_killed_reading_found_is_drawn_by_the_next(memory, grow, monkeypatch):
    def killed(run):
        raise KeyboardInterrupt

    grow(200, "python report.py", status="failed", output="ModuleNotFoundError: No module named 'yaml'")
    grow(201, "pip install yaml")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fixes, "from_project", killed)
        grow(202, "python report.py")
    assert grow(203) == 1
    assert memory.store.value("SELECT 1 FROM memories WHERE kind = 'fix' AND text LIKE '%pip install yaml%'")
