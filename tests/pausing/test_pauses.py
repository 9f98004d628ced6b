import json
import os
import time

import pytest

import hardwon as package
from hardwon.core import pauses
from tests.support import mcp
from tests.support.commands import hardwon, hardwon_json, hook
from tests.support.gates import Agent
from tests.support.stories import Story, everything_on_disk

FORCE = "git push --force origin main"


def story_at(project, at, **options):
    story = Story(project, **options)
    story.at = at
    return story


def test_a_pause_switches_off_hooks_gates_and_tools_until_resume(project, home):
    hardwon("gate", "add", FORCE)
    agent = Agent(project)
    assert hardwon_json("pause")["paused"]
    assert agent.send("SessionStart", source="startup") == {"systemMessage": pauses.NOTICE}
    assert (agent.decision(FORCE), agent.types("the zanzibar plan"), agent.ran("echo zanzibar")) == ("", {}, {})
    assert hook("cursor", {"hook_event_name": "beforeShellExecution", "command": FORCE}) == {}
    with mcp.connect(project) as server:
        assert "paused" in server.call("remember", text="zanzibar is the plan", fails=True)
    assert hardwon("run", "--", "echo", "zanzibar").stdout == "zanzibar\n"
    assert "paused" in hardwon("gate", "check", FORCE).stderr
    assert "hardwon resume" in hardwon().stdout
    assert "Paused since" in hardwon("doctor").stdout
    assert b"zanzibar" not in everything_on_disk(home)

    assert not hardwon_json("resume")["paused"]
    assert agent.decision(FORCE) == "deny"
    assert "Paused" not in hardwon().stdout


def test_the_worker_stops_and_stays_away(project, monkeypatch):
    monkeypatch.setenv("HARDWON_WORKER", "on")
    with package.open() as memory:
        try:
            assert memory.start_worker().running
            memory.pause()
            Agent(project).send("SessionStart", source="startup")
            assert not memory.worker_status().running
            assert not (memory.config.home / "run" / "worker.starting").exists()
            with pytest.raises(package.HardwonError, match="hardwon resume"):
                memory.start_worker()
        finally:
            memory.stop_worker()


def test_work_done_in_a_pause_is_never_imported(memory, project):
    home, now = memory.config.home, time.time()
    pauses.begin(home, now - 600)
    across = story_at(project, now - 900).asks("before the break")
    across.at = now - 500
    across.asks("secret one").runs("echo secret")
    within = story_at(project, now - 500).asks("secret two")
    within.rows.append({"type": "custom-title", "customTitle": "secret title", "sessionId": within.id})
    paths = [across.save(), within.save()]
    assert memory.import_logs(paths).prompts == 1
    pauses.end(home, now - 300, [])
    across.at = now - 100
    across.asks("after the break").save()

    again = memory.import_logs(paths, project=project)  # which reads both files from their start
    assert [one.reason for one in again.skipped] == ["Hardwon was paused for all or part of it"] * 2
    assert [event.text for event in memory.show(across.id).events] == ["before the break", "after the break"]
    assert [one.session for one in memory.sessions(all_projects=True)] == [across.id]


def test_a_log_without_times_that_grew_in_a_pause_stays_out(memory, home):
    def transcript(name, text):
        path = home / ".cursor/projects/shop/agent-transcripts" / name / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            print(json.dumps({"role": "user", "message": {"content": [{"type": "text", "text": text}]}}), file=file)
        return path

    memory.pause()
    os.utime(transcript("one", "secret"), (time.time(),) * 2)
    memory.resume()
    for name in ("one", "two"):
        os.utime(transcript(name, "in the open"), (time.time() + 5,) * 2)
    memory.import_logs()
    assert [one.session for one in memory.sessions(all_projects=True)] == ["two"]


def test_a_brief_file_is_empty_during_a_pause(memory, project):
    memory.remember("Prices are whole cents", kind="decision")
    hardwon("context", "--file")
    [file] = (memory.config.home / "briefs").glob("shop*.md")
    memory.pause()
    memory.learn()
    assert file.read_text() == ""
    memory.resume()
    assert "whole cents" in file.read_text()


def test_an_agent_cannot_pause_even_where_there_is_no_gate(project):
    agent = Agent(project)
    ways = [
        "hardwon pause",
        "hardwon --project . --json pause",
        "python -m hardwon pause",
        f"hardwon run -- hardwon pause && {FORCE}",
        "sh -c 'env A=1 hardwon pause'",
    ]
    assert [way for way in ways if agent.decision(way) != "deny"] == []
    assert agent.decision("hardwon resume; hardwon status") == ""
