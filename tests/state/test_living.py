from hardwon.capture.session_queries import SessionQueries
from tests.support.commands import hardwon, hardwon_json, make_repository
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live, Story


def stuck(project, times, **options):
    story = Story(project, **options).asks("Fix the total")
    for n in range(times):
        story.runs("pytest", f"E   assert {n} == 42", failed=True).edits("cart.py")
    return story


def won(project, **options):
    return stuck(project, 2, **options).runs("pytest", "1 passed")


def test_nothing_is_added_when_there_is_nothing_to_act_on(memory, project):
    assert "nothing to act on" in hardwon("state").stdout
    won(project).into(memory)
    stuck(project, 1, days_ago=0.5).into(memory)
    assert memory.state().text == ""


@ONE_DATABASE
def test_a_check_that_is_stuck_across_sessions_is_shown_until_it_passes(memory, project):
    stuck(project, 2, days_ago=2).into(memory)
    stuck(project, 2).into(memory)
    state = hardwon_json("state", "--debug")
    assert "failed 4 times in 2 sessions" in state["text"] and "E assert 1 == 42" in state["text"]
    assert [stage["name"] for stage in state["stages"]] == ["scan", "update", "consolidate", "brief"]
    assert "test on main: 4 failures" in hardwon("state", "--debug").stdout
    live = Live(project)
    assert (told := live.starts()).count("assert 1 == 42") == 2 and "failed 4 times" not in told  # once a session
    live.runs("pytest", "1 passed")
    assert memory.state().text == ""


def test_another_branch_another_project_and_last_month_are_not_told(memory, project, tmp_path):
    stuck(project, 3, branch="spike").into(memory)
    stuck(project, 3, days_ago=30).into(memory)
    stuck(other := make_repository(tmp_path / "other"), 3).into(memory)
    assert memory.state().text == "" and memory.state(project=other).text


def test_a_forgotten_failure_no_longer_counts(memory, project):
    stuck(project, 3).into(memory)
    (concern,) = memory.state().concerns
    memory.forget(concern.event)
    assert memory.state().text == ""


@ONE_DATABASE
def test_a_drift_is_shown_on_request_and_clears(memory, project):
    def sessions(days, broken):
        stories = [Story(project, days_ago=day).asks("Commit") for day in days]
        memory.import_logs(
            [one.runs("git commit -m x", "fatal: gpg failed" * broken, broken).save() for one in stories]
        )

    sessions(range(10, 30), False)
    sessions(range(5, 10), True)
    (concern,) = (one for one in memory.state().concerns if one.kind == "drift in version control")
    assert "went well 0% of the time, against 100% before" in concern.text and "gpg failed" in concern.text
    assert "went well" not in Live(project).starts()
    sessions([4, 3], False)
    assert memory.state().text == ""


def test_learning_looks_first_at_struggles_that_were_won(memory, project, tmp_path):
    stuck(other := make_repository(tmp_path / "other"), 3, days_ago=6).into(memory)
    first, hard = Story(project, days_ago=5).asks("Look").runs("ls").into(memory), won(project, days_ago=3).into(memory)
    lost = stuck(project, 3).into(memory)

    def waiting():
        return [row["native_id"] for row in SessionQueries(memory.store).unlearned(2e9, 10)]

    before = waiting()
    memory.study(stop=lambda: True)
    assert set(before) - set(waiting()) == {first.id}  # its project goes first, and from its oldest session
    assert [one.session.session for one in memory.onboard_sample()] == [hard.id, lost.id, first.id]
    assert memory.state(project=other).text
