import pytest

from hardwon.core.errors import InvalidInput, NotFound
from tests.support.commands import hardwon, hardwon_json
from tests.support.stories import Story


def failing(story, times):
    for n in range(times):
        story.runs("pytest", f"E   KeyError: '{'abcdef'[n]}'", failed=True)
    return story


def test_six_failures_read_differently_from_one_and_recovery_shows(memory, project):
    story = failing(Story(project).asks("Fix it").runs("ls"), 6).runs("pytest", "3 passed")
    for _ in range(4):
        story.edits("README.md")
    story.into(memory)

    start, one, *_, six, mended, _, _, _, later = memory.packets()

    assert (start.state, start.stance, start.frustration) == ("steady", "exploring", 0)
    assert (one.state, one.stance, one.frustration) == ("setback", "repairing", 0.22)
    assert (six.state, six.frustration) == ("struggling", 0.6)
    assert six.urgency > 2 * one.urgency and six.energy < one.energy
    assert mended.state == "recovering" and mended.frustration < one.frustration and mended.stance == "verifying"
    assert (later.state, later.stance) == ("steady", "changing")


def test_load_follows_the_spread_of_files_and_energy_the_hours_at_work(memory, project):
    narrow, wide, long, paused = (Story(project).asks("Go") for _ in range(4))
    for n in range(170):
        narrow.edits("a.py"), wide.edits(f"{n}.py"), long.edits("a.py"), paused.edits("a.py")
        long.at += 200
        paused.at += 40_000 * (n == 50)
    last = [memory.packets(session=story.into(memory).id, limit=1)[0] for story in (narrow, wide, long, paused)]
    assert [packet.state for packet in last] == ["steady", "overloaded", "tiring", "steady"]


def test_a_search_that_finds_nothing_is_no_failure(memory, project):
    Story(project).asks("Look").runs("grep -r missing .", failed=True).into(memory)
    assert [(packet.state, packet.frustration) for packet in memory.packets()] == [("steady", 0)]


def test_the_command_filters_and_explains_bad_input(memory, project):
    assert "No tool call" in hardwon("packets").stdout
    old = failing(Story(project, days_ago=3).asks("Fix it"), 4).into(memory)
    Story(project).asks("Look").runs("ls \x07").into(memory)
    found = hardwon_json("packets", "--state", "Struggling")["packets"]
    assert [(one["session"], one["state"]) for one in found] == [(old.id, "struggling")] * 2
    text = hardwon("packets", "-n", 2).stdout
    assert text.index("failed: pytest") < text.index("exploring") and "\x07" not in text
    with pytest.raises(InvalidInput, match="Choose from: looping"):
        memory.packets(state="cross")
    with pytest.raises(NotFound):
        memory.packets(session="nobody")
