import json
import os
import pty
import subprocess

import pytest

import hardwon as package
from hardwon.core import diagnostics
from hardwon.core.errors import InvalidInput
from hardwon.core.model import SessionRef
from hardwon.forgetting.actions import honour_tombstones
from hardwon.outputs.queries import OutputQueries
from hardwon.store import catalogue
from tests.support.actors import as_agent, in_session
from tests.support.commands import BIN, git, hardwon, hardwon_json, make_repository
from tests.support.gates import Agent
from tests.support.stories import Story
from tests.support.traces import holding, tables, wal_kept

MARKER = "zanzibarqx"
LONG = "".join(f"step {number} of the build went by\n" for number in range(3000))


def logged(folder, session, word):
    story = Story(folder, session=session, branch=f"{word}-work").asks(f"From now on, always deploy with {word}ctl.")
    story.runs(f"pytest tests/test_{word}.py", f"ModuleNotFoundError: No module named '{word}'", failed=True)
    story.runs(f"pip install {word}", f"Successfully installed {word}-1.0")
    story.runs(f"pytest tests/test_{word}.py", "3 passed in 0.1s").edits("cart.py", "a", f"{word} = 1")
    story.calls("TodoWrite", {"todos": [{"content": f"Retire the {word} host", "status": "pending"}]})
    story.says(f"The {word} module is installed, and its tests pass.")
    story.rows.append({"type": "custom-title", "customTitle": f"All about {word}", "sessionId": session})
    return story.save()


def plant(memory, project):
    """One session, through its log and its hooks, and a later one that is told of it. Returns the logs' folder."""
    gate = memory.remember("Never run `terraform destroy`", kind="rule")
    log = logged(project, "secret", MARKER)
    memory.import_logs([log, logged(make_repository(project.parent / "other"), "kept", "heron")])
    agent, asker = Agent(project, session="secret"), SessionRef("claude-code", "secret")
    agent.types(f"Why is {MARKER} so slow to deploy?")
    assert agent.decision(f"terraform destroy -target {MARKER}") == "deny"
    agent.before(command := f"printf '{MARKER}\\n' > {MARKER}.txt")
    (project / f"{MARKER}.txt").write_text(f"{MARKER}\n")
    agent.ran(command)
    agent.ran("hardwon run -- make", memory.compact(f"{LONG}{MARKER}\n{LONG}", command="make").text)
    agent.ran(f"rm -rf /srv/{MARKER}")
    in_session(memory, "secret").feedback("down", note=f"That wiped {MARKER}")
    agent.send("Stop", last_assistant_message=f"I have looked at {MARKER}.")
    as_agent(memory, "secret").feedback("up", gate.id, note=f"It saved {MARKER}")
    as_agent(memory, "secret").remember(f"{MARKER} needs cart.py", kind="lesson", tags=[MARKER])
    as_agent(memory, asker).add_task(f"Profile {MARKER}")
    as_agent(memory, asker).save_thread(question=f"Is {MARKER} bound by the disk?")
    memory.checkpoint(session="secret", note=f"Halfway through {MARKER}")
    memory.learn()
    memory.context_file()
    assert MARKER in json.dumps(Agent(project, session="later").send("SessionStart", source="startup"))
    assert memory.search(MARKER)
    diagnostics.report(memory.config.home, "learning", ValueError(f"cannot read {MARKER}"))
    (memory.spool.folder / "1-1-1.events").write_text(json.dumps({"session": "secret", "text": MARKER}))
    memory.learn()
    agent.types(f"One more word on {MARKER}")
    agent.ran(f"echo {MARKER}")  # this one is still in the spool
    return log.parent


WAYS = {
    "session": lambda memory, project: memory.forget_session("secret"),
    "project": lambda memory, project: memory.forget_project(project),
    "pattern": lambda memory, project: memory.forget_matching(MARKER.upper()),
}


@pytest.mark.parametrize(
    "way", [pytest.param("session", marks=pytest.mark.full), pytest.param("project", marks=pytest.mark.full), "pattern"]
)
def test_no_trace_is_left_and_no_import_brings_one_back(memory, project, way):
    (project / "cart.py").write_text("a\n")
    git(project, "add", ".")
    if way != "session":
        (project / "AGENTS.md").write_text(f"# Hosts\n\nThe staging host is {MARKER}.\n")
    logs = plant(memory, project)
    everywhere = {
        *("events", "memories", "evidence", "findings", "changes", "output_chunks", "tasks", "threads"),
        *("checkpoints", "sessions", "gate_log", "gates", "feedback", "recalls", "index"),
        *("spool/", "snapshots/", "briefs/", "hook.log"),
    }
    assert everywhere - holding(memory, MARKER) == set()

    with wal_kept(memory.config.home):
        WAYS[way](memory, project)
        assert holding(memory, MARKER) == set()

    for log in logs.iterdir():
        log.rename(log.with_stem(log.stem + "-copy"))
    memory.import_logs([logs])
    memory.learn()
    assert holding(memory, MARKER) == set()
    assert memory.search("heron", all_projects=True)
    assert honour_tombstones(memory).items == 0


def test_rows_that_come_back_from_another_store_are_known_by_their_tombstones(memory, project):
    memory.import_logs([logged(project, "secret", MARKER), logged(project, "kept", "heron")])
    memory.learn()
    db = memory.store
    order = ("sessions", "events", "memories", "evidence", "tasks", "findings")
    old = {table: db.rows(f"SELECT * FROM {table}") for table in order}
    memory.forget_matching(MARKER)
    with db.transaction():
        for table, rows in old.items():
            db.insert(table, rows, "ON CONFLICT DO NOTHING")
        db.execute_many("UPDATE sessions SET title = :title, branch = :branch WHERE id = :id", old["sessions"])
        db.execute_many("UPDATE memories SET text = :text WHERE id = :id", old["memories"])
    assert set(order) <= holding(memory, MARKER)
    honour_tombstones(memory)
    memory.learn()
    assert holding(memory, MARKER) == set()
    assert any("heron" in one.text for one in memory.list(kind="fix"))


def test_every_table_is_known(memory):
    assert set(tables(memory.store)) == {table.name for table in catalogue.tables()}


def test_a_pattern_is_text_unless_it_is_said_to_be_a_regular_expression(memory, project):
    kept = memory.remember("Ticket ACME-12 is about 100% of a_b")
    memory.remember('The Zürich "vault"\nkey is in a.b*')
    for pattern in ("ACME-\\d+", "1_0", "a%b"):
        assert memory.forget_matching(pattern).counts == {}
    assert memory.forget_matching('ZÜRICH "vault" key').counts["memory"] == 1
    assert [one.id for one in memory.list()] == [kept.id]
    assert memory.forget_matching("acme-\\d+", regex=True).items == 1
    for pattern in ("", " *", "x?", "(open"):
        with pytest.raises(InvalidInput):
            memory.forget_matching(pattern, regex=True)


def test_a_match_is_found_behind_json_escapes_and_across_an_outputs_chunks(memory, project):
    Story(project).runs("make", 'said "Zoë\tBrandt"').into(memory)
    assert memory.forget_matching('"zoë brandt"').counts["event"] == 1
    id = memory.compact(LONG * 8, command="make").id
    memory.learn()
    first, second = (chunk.decode() for chunk in OutputQueries(memory.store).chunks(id, 0, 2))
    assert memory.forget_matching(first[-20:] + second[:20]).counts["output"] == 1


def test_a_forgotten_project_is_gone_by_name_and_can_be_learned_afresh(memory, tmp_path):
    folder = make_repository(tmp_path / MARKER)
    memory.import_logs([log := logged(folder, "one", "heron")])
    memory.context_file(project=folder)
    memory.learn()
    fixes = [one.id for one in memory.list(kind="fix", project=folder)]
    assert "name of a project" in memory.forget_matching(MARKER, preview=True).remains[-1]
    memory.forget_project(folder)
    memory.import_logs([log.rename(log.with_stem("again"))])
    assert holding(memory, MARKER) == set()
    memory.import_logs([logged(folder, "two", "heron")])
    assert [one.id for one in memory.list(kind="fix", project=folder)] == fixes != []


def test_a_forgotten_session_that_goes_on_is_not_logged(project):
    with package.open() as memory:
        memory.remember("Never run `terraform destroy`", kind="rule")
        (agent := Agent(project)).types("hello there")
        memory.forget("one")
        agent.types(f"What of {MARKER}?")
        agent.before(f"terraform destroy -target {MARKER}")
        memory.learn()
        assert holding(memory, MARKER) == set()


def test_it_shows_what_would_go_and_asks(project):
    id = hardwon_json("remember", f"The host is {MARKER}")["id"]
    refused = hardwon("forget", "--pattern", MARKER, code=1)
    assert f"{id}  The host is {MARKER}" in refused.stderr
    assert "--yes" in refused.stderr
    assert hardwon_json("forget", "--project", project, "--dry-run")["counts"] == {"project": 1, "memory": 1}
    hardwon("forget", code=2)
    for answer, left in ((b"\n", 1), (b"y\n", 0)):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        subprocess.run([BIN / "hardwon", "forget", "--pattern", MARKER], stdin=theirs, capture_output=True, timeout=60)
        os.close(ours), os.close(theirs)
        with package.open() as memory:
            assert len(memory.list()) == left


def test_an_agent_may_only_preview(project):
    agent = Agent(project)
    for line in ("forget --pattern x -y", "forget --project . --yes", "forget --session=one", "tidy --apply"):
        assert agent.decision(f"hardwon {line}") == "deny"
    assert agent.decision("hardwon forget --pattern x --dry-run; hardwon tidy") == ""


def test_teammates_sessions_stay_unless_everyones_are_meant(postgres_url, project, home, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url)
    people = {}
    for name in ("one", "two"):
        monkeypatch.setenv("HARDWON_PERSON", name)
        people[name] = memory = package.open(home / name)
        memory.import_logs([logged(project, f"{name}-session", MARKER)])
        memory.remember(f"Person {name} likes {MARKER}")
        memory.remember(f"In private, {name} likes {MARKER}", is_global=True)
        memory.learn()
    with people["one"] as me, people["two"] as other:
        calls = other.stats().tool_calls
        with pytest.raises(InvalidInput, match="--everyone"):
            me.forget("two-session")
        gone = me.forget_matching(MARKER)
        assert gone.teammates["event"] >= gone.counts["event"] > 0
        assert me.forget_project(project).teammates["session"] == 1
        assert [one.session for one in other.sessions()] == ["two-session"]
        assert other.stats().tool_calls == calls / 2
        assert {f"Person two likes {MARKER}", f"In private, two likes {MARKER}"} <= {one.text for one in other.list()}
        me.forget_project(project, everyone=True)
        assert [(one.text, len(one.evidence)) for one in other.list()] == [(f"In private, two likes {MARKER}", 1)]
