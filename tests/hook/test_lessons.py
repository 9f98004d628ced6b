from collections import Counter

from hardwon.core.model import SessionRef
from hardwon.lessons import snapshot as lessons
from hardwon.lessons import trial
from hardwon.lessons.queries import TrialQueries
from hardwon.results import Triggers
from tests.support.actors import as_agent
from tests.support.commands import hardwon_json, make_repository
from tests.support.stories import Live


def lesson(text, *options):
    return hardwon_json("remember", text, "--kind", "lesson", *options)["id"]


def test_lessons_fire_on_prompts_calls_files_and_errors_once_and_only_here(database, project, tmp_path):
    on_prompt = lesson("Tag before you publish", "--keyword", "release")
    on_call = lesson("Back up first", "--pattern", r"alembic\s+(up|down)grade")
    on_file = lesson("Applied scripts are frozen", "--glob", "db/*.sql")
    on_error = lesson("Start the container", "--keyword", "ECONNREFUSED")
    session = Live(project, "one")

    assert session.starts() == ""
    assert on_prompt in session.asks("Cut a release")
    assert on_call in session.before("Bash", command="alembic upgrade head")
    assert on_file in session.before("Edit", file_path=str(project / "db/1.sql"), old_string="a", new_string="b")
    output = {"tool_name": "Bash", "tool_response": {"stdout": "Error: ECONNREFUSED\n1 failed"}}
    assert session.send("PostToolUse", tool_input={"command": "cat old.log"}, **output) == ""
    assert on_error in session.send("PostToolUse", tool_input={"command": "npm test | tail"}, **output)
    assert session.runs("alembic downgrade -1", error="ECONNREFUSED") == ""
    assert Live(make_repository(tmp_path / "other"), "two").before("Bash", command="alembic upgrade head") == ""


def test_triggers_follow_a_correction_and_end_with_the_lesson(memory, project):
    old = memory.remember("Back up first", kind="lesson", triggers=Triggers(keywords=("alembic",)))
    new = memory.correct(old.id, "Dump the database first")
    told = Live(project, "one").before("Bash", command="alembic upgrade head")
    assert new.id in told and old.id not in told
    memory.archive(new.id)
    assert Live(project, "two").before("Bash", command="alembic upgrade head") == ""


def test_an_agent_cannot_retarget_the_users_lesson(memory, project):
    own = memory.remember("Back up first", kind="lesson", triggers=Triggers(keywords=("alembic",)))
    again = as_agent(memory).remember(own.text, kind="lesson", triggers=Triggers(keywords=("never",)))
    assert again.triggers == own.triggers


def test_a_long_lesson_is_told_by_its_opening(project):
    id = lesson("Mind the cache. " * 400, "--keyword", "cache")
    assert f"`hardwon show {id}` has all" in Live(project, "one").before("Bash", command="rm -r cache")


def test_sampling_favours_the_proven_explores_the_new_and_holds_within_a_session():
    rivals = [lessons.Lesson(id, "", "", a, b, {}) for id, a, b in [("good", 12, 2), ("new", 2, 1), ("poor", 2, 9)]]
    orders = [lessons.sampled(rivals, lessons.session_source(str(number))) for number in range(400)]
    wins = Counter(order[0].id for order in orders)
    assert wins["good"] > wins["new"] > 40 and wins["poor"] < 4
    assert orders == [lessons.sampled(rivals[::-1], lessons.session_source(str(number))) for number in range(400)]


def session_where(ids, withheld):
    keys = ((f"s{n}", SessionRef("claude-code", f"s{n}").key) for n in range(5000))
    return next(name for name, key in keys if all(trial.is_withheld(key, id) == withheld for id in ids))


def test_the_trial_withholds_on_every_path_and_logs_both_arms(memory, project):
    rule = memory.remember("Keep prices in whole cents", kind="rule")
    briefed = memory.remember("The staging database needs the office VPN", kind="lesson")
    triggered = memory.remember("Back up first", kind="lesson", triggers=Triggers(keywords=("alembic",)))
    tied = memory.remember("Totals are cached", kind="lesson", files=["cart.py"], triggers=Triggers(keywords=("zz",)))
    recalled = memory.remember("Refund webhooks arrive twice", kind="lesson", triggers=Triggers(keywords=("zz",)))
    never_due = memory.remember("Mind the gap", kind="lesson", triggers=Triggers(keywords=("zz",)))
    due = {briefed.id: "brief", triggered.id: "lesson", tied.id: "file", recalled.id: "prompt"}

    def play(name):
        session = Live(project, name)
        told = session.starts() + session.asks("Why do refund webhooks arrive twice?")
        told += session.asks("Does the staging database need the office VPN?")
        told += session.before("Bash", command="alembic upgrade head")
        told += session.before("Edit", file_path=str(project / "cart.py"), old_string="a", new_string="b")
        session.runs("pytest")
        session.ends()
        return {id for id in (*due, rule.id) if id in told}

    shown, withheld = session_where(due, False), session_where(due, True)
    assert hardwon_json("lessons", "trial", "on") == {"trial": True}
    assert (play(shown), play(withheld)) == ({*due, rule.id}, {rule.id})

    report = {one["id"]: one["effect"] for one in hardwon_json("report", "lessons")["lessons"]}
    assert {id: (one["shown"], one["withheld"]) for id, one in report.items()} == {
        **dict.fromkeys(due, (1, 1)),
        never_due.id: (0, 0),
    }
    assert {one["verdict"] for one in report.values()} == {"too little data"}
    assert {(row["memory"], row["source"]) for row in TrialQueries(memory.store).outcomes(None)} == set(due.items())

    hardwon_json("lessons", "trial", "off")
    assert briefed.id in Live(project, withheld).starts()
