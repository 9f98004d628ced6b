"""Hooks, with the server stopped or frozen."""

import pytest

from hardwon.core.home import Home
from tests.support.commands import hardwon, hardwon_json, hook
from tests.support.stories import Live

FORCE_PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push -f origin main"}}


@pytest.fixture
def team(cluster, project, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", cluster.url)
    hardwon("remember", "Never force-push to main", "--kind", "rule")
    hardwon("remember", "Invoices are rounded to whole cents", "--kind", "decision")
    return cluster


def work(project, session):
    live = Live(project, session)
    brief = live.starts()
    live.asks("Round the invoices")
    live.runs("make test")
    answer = hook(
        "claude-code", {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(project), **FORCE_PUSH}
    )
    live.send("Stop")
    return brief, answer["hookSpecificOutput"]["permissionDecision"]


def test_with_the_server_down_gates_hold_the_brief_is_served_and_events_arrive_once(team, project):
    team.stop()
    brief, decision = work(project, "offline")
    assert ("whole cents" in brief, decision) == (True, "deny")
    assert "server is running" in hardwon("stats", code=1).stderr

    team.start()

    for _ in range(2):
        stats = hardwon_json("stats")
        assert (stats["sessions"], stats["prompts"], stats["tool_calls"]) == (1, 1, 1)


@pytest.mark.parametrize("worker", ["off", pytest.param("on", marks=pytest.mark.full)])
def test_only_the_first_hook_waits_for_a_server_that_does_not_answer(team, project, home, monkeypatch, worker):
    monkeypatch.setenv("HARDWON_WORKER", worker)
    monkeypatch.delenv("HARDWON_DATABASE_WAIT_MS")
    if worker == "on":
        started = hardwon_json("worker", "start")["pid"]
    try:
        with team.frozen():
            brief, decision = work(project, "frozen")
            assert ("whole cents" in brief, decision) == (True, "deny")
            assert Home(home / "hardwon").log.read_text().count("too slow") == 1
        assert worker == "off" or hardwon_json("worker", "status")["pid"] == started
        assert hardwon_json("stats")["prompts"] == 1
        assert Home(home / "hardwon").store_outage.age() is None
    finally:
        hardwon("worker", "stop")


def test_the_last_brief_is_given_once_and_holds_nothing_forgotten(team, project):
    assert "whole cents" in Live(project, "earlier").starts()
    [rounding] = hardwon_json("list", "--kind", "decision")["memories"]
    hardwon("forget", rounding["id"])
    team.stop()

    live = Live(project, "later")
    brief = live.starts()

    assert ("force-push" in brief, "whole cents" in brief, live.asks("hello")) == (True, False, "")
