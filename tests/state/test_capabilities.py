from random import Random

from hardwon.state import capabilities
from hardwon.state.capabilities import SessionTally
from tests.support.commands import hardwon, hardwon_json, make_repository
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live, Story
from tests.support.work import Work, asked, failed, ok

GOOD, BAD = SessionTally(9, 10), SessionTally(2, 10)


def drifts(history, now=0):
    return bool(capabilities.drift(history, now, Random(0)))


def test_all_eight_are_observed_and_a_retry_is_no_new_trial(memory, project):
    story = Story(project).asks("Upgrade").runs("rg foo").edits("a.py").runs("npm install left-pad")
    story.runs("npm test", "FAIL a.test.js", True).runs("npm test", "FAIL a.test.js", True).runs("npm test")
    story.runs("npm run build", "error: no entry", True).runs("git commit -m up").into(memory)
    assert {one.name: (one.worked, one.tried) for one in memory.capabilities()} == {
        "editing": (1, 1),
        "testing": (0, 1),
        "building": (0, 1),
        "version control": (1, 1),
        "navigation": (1, 1),
        "dependencies": (1, 1),
        "error recovery": (1, 2),
        "following rules": (1, 1),
    }


def test_a_turn_that_met_a_gate_did_not_follow_the_rules(memory, project):
    memory.remember("Never run `git push --force`.", kind="rule")
    live = Live(project)
    live.asks("Look around"), live.runs("ls"), live.asks("Publish it")
    live.send("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force"}, tool_use_id="t1")
    assert "deny" in str(live.answer)
    live.runs("git push"), live.ends()
    assert [(one.worked, one.tried) for one in memory.capabilities() if one.name == "following rules"] == [(1, 2)]


@ONE_DATABASE
def test_by_project_agent_and_model(memory, project, tmp_path):
    assert "No tool calls" in hardwon("capabilities").stdout
    Work(memory, project).session(asked("Go"), ok("make", model="big"), failed("make", "error: no", model="small"))
    Story(make_repository(tmp_path / "other")).asks("Go").runs("make").into(memory)
    found = hardwon_json("capabilities", "--all-projects", "--by", "model", "--by", "Agent", "--by", "project")
    building = [one for one in found["capabilities"] if one["name"] == "building"]
    assert [(one["project"], one["agent"], one["model"], one["confidence"]) for one in building] == [
        ("other", "claude-code", "", 0.667),
        ("shop", "codex", "big", 0.667),
        ("shop", "codex", "small", 0.333),
    ]
    text = hardwon("capabilities").stdout
    assert "1 of 2 in 1 session" in text and "not observed" in text
    assert "Choose from" in hardwon("capabilities", "--by", "mood", code=1).stderr


def test_many_sessions_give_more_certainty_than_one_long_one():
    (_, none), (_, one), (sure, many) = map(capabilities.belief, ([], [SessionTally(900, 1000)], [GOOD] * 100))
    assert none > 2 * one > 4 * many and abs(sure - 0.9) < 0.01


def test_drift_needs_a_lasting_drop_and_clears():
    assert drifts([GOOD] * 20 + [BAD] * 5)
    assert not drifts([GOOD] * 24 + [SessionTally(0, 500)])
    assert not drifts([GOOD] * 5 + [BAD] * 5)
    assert not drifts([BAD] * 20 + [GOOD] * 5)
    assert not drifts([GOOD] * 20 + [BAD] * 5 + [GOOD] * 2)
    assert not drifts([GOOD] * 20 + [BAD] * 5, now=15 * 86_400)


def test_sessions_that_merely_differ_seldom_raise_it():
    random = Random(3)

    def session():
        rate, tried = random.betavariate(1, 0.5), random.randint(1, 40)
        return SessionTally(round(rate * tried), tried)

    assert sum(drifts([session() for _ in range(30)]) for _ in range(1000)) <= 6
