import pytest

from hardwon.core.errors import InvalidInput, NotFound
from tests.support.actors import as_agent
from tests.support.commands import hardwon, hardwon_json, make_repository
from tests.support.stories import Live


def test_a_bare_thumb_means_the_projects_latest_call_that_is_not_ours(memory, project, tmp_path):
    session = Live(project, "one")
    session.runs("ls")
    session.runs("docker compose down -v")
    session.runs("hardwon search volumes")
    Live(make_repository(tmp_path / "other"), "two").runs("make")

    given = hardwon_json("feedback", "up", "--note", "just right", "--tag", "Docker")

    assert (given["context"], given["session"], given["author"]) == ("$ docker compose down -v", "one", "user")
    assert (given["note"], given["tags"], given["memory"]) == ("just right", ["docker"], None)
    assert memory.show(given["event"]).text == "docker compose down -v"
    assert "just right" in hardwon("feedback", "log").stdout


def test_one_occasion_counts_once(memory, project):
    Live(project, "one").runs("make")
    first, again = memory.feedback("up", note="fine"), memory.feedback("UP")
    assert first == again

    lesson = memory.remember("Warm the cache first", kind="lesson")
    for session in ("a", "a", "b"):
        as_agent(memory, session).feedback("up", lesson.id)
    assert sorted(mark.session for mark in memory.feedback_log() if mark.memory) == ["a", "b"]


def test_marks_go_with_what_they_are_about(memory, project):
    Live(project, "one").runs("make")
    lesson = memory.remember("Warm the cache first", kind="lesson")
    call = memory.feedback("up").event
    memory.feedback("up", lesson.id)

    memory.forget(lesson.id)
    assert [mark.event for mark in memory.feedback_log()] == [call]
    memory.forget("one")
    assert memory.feedback_log() == []


def test_bad_feedback_names_its_cause(memory, project):
    with pytest.raises(NotFound, match="No tool call"):
        memory.feedback("down")
    with pytest.raises(InvalidInput, match="up, down"):
        memory.feedback("sideways")
    Live(project, "one").runs("make")
    with pytest.raises(InvalidInput, match="is a session"):
        memory.feedback("up", "one")
