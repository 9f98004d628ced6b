import random

import pytest

from hardwon.core.model import SessionRef
from hardwon.lessons.effects import estimate
from hardwon.lessons.queries import TrialQueries
from hardwon.lessons.trial import is_withheld
from hardwon.results import Triggers
from tests.support.commands import hardwon
from tests.support.logs import write


def import_sessions(memory, project, sessions):
    rows = [
        {
            "agent": "codex",
            "session": name,
            "folder": str(project),
            "time": 1.7e9 + 100 * n + step,
            "model": "m1",
            **event,
        }
        for n, (name, events) in enumerate(sessions.items())
        for step, event in enumerate(events)
    ]
    memory.import_logs([write(project.parent / "events.jsonl", rows)])


def said(text):
    return {"kind": "prompt", "text": text}


def ran(command, error=""):
    return {"kind": "tool", "command": command, "output": error, "exit_code": int(bool(error))}


def test_sessions_are_graded_by_what_was_observed(memory, project):
    failing = [ran("pytest", f"KeyError: 'price' at line {line}") for line in (3, 9, 27)]
    sessions = {
        "clean": [said("No, really: add refunds"), failing[0], ran("uv run pytest -q"), said("no rush on the docs")],
        "untested": [said("Add refunds"), ran("echo pytest")],
        "rough": [said("Add refunds"), ran("pytest"), said("No, that's wrong"), *failing],
    }
    import_sessions(memory, project, sessions)
    assert memory.report_lessons().graded_sessions == 3
    grades = {row["session"]: row for row in TrialQueries(memory.store).grades(None)}
    found = [grades[SessionRef("codex", name).key] for name in sessions]
    assert [(g["repeated_errors"], g["corrections"], g["tests"]) for g in found] == [
        (0, 0, "passed"),
        (0, 0, ""),
        (2, 1, "failed"),
    ]
    assert [grade["score"] for grade in found] == pytest.approx([1, 0.8, 0.225])


def test_the_interval_is_welchs():
    effect = estimate([0.4, 1.0] * 5, [0.2, 0.8] * 5)  # 18 degrees of freedom: t is 2.101
    assert (effect.low, effect.high) == pytest.approx((0.2 - 2.101 * 0.02**0.5, 0.2 + 2.101 * 0.02**0.5), abs=2e-4)
    assert estimate([1.0] * 9, [0.0] * 99).verdict == "too little data"
    assert estimate([1.0] * 10, [0.99] * 10).verdict == "unclear"


def test_a_planted_effect_is_found_and_a_null_one_is_not():
    source = random.Random(1)

    def verdict(lesson, gain):
        arms = {False: [], True: []}
        for session in range(120):
            withheld = is_withheld(str(session), lesson)
            arms[withheld].append(0.6 + 0.4 * (source.random() < 0.5 + (0 if withheld else gain)))
        return estimate(arms[False], arms[True]).verdict

    assert sum(verdict(f"null{n}", 0) != "unclear" for n in range(200)) <= 18
    assert sum(verdict(f"good{n}", 0.3) == "helps" for n in range(100)) >= 85
    assert sum(verdict(f"bad{n}", -0.3) == "harms" for n in range(100)) >= 85


def test_the_report_gives_the_effect_by_agent_and_model(memory, project):
    lesson = memory.remember("Warm the cache first", kind="lesson")
    import_sessions(memory, project, {f"s{n}": [ran("pytest", "KeyError: 1" * (n % 2))] for n in range(24)})
    for n in range(24):
        key = SessionRef("codex", f"s{n}").key
        memory.spool.put("exposure", session=key, source="brief", at=n, arms={lesson.id: bool(n % 2)})

    (found,) = memory.report_lessons().lessons
    assert (found.effect.verdict, found.effect.difference) == ("helps", 0.4)
    assert found.by_agent == {"codex": found.effect} and found.by_model == {"m1": found.effect}
    assert "model m1: helps: +0.40, 95% interval +0.34 to +0.46" in hardwon("report", "lessons").stdout


def test_triggers_that_fire_on_everything_or_nothing_get_a_better_proposal(memory, project):
    def lesson(text, *keywords):
        return memory.remember(text, kind="lesson", triggers=Triggers(keywords)).id

    broad = lesson("After git rebase, run the formatter", "git")
    silent = lesson("Dump the data before `alembic upgrade`", "running schema changes")
    hopeless, fine = lesson("Mind the gap", "underground"), lesson("Use the small image", "docker")
    assert {check.verdict for check in memory.check_triggers().checks} == {"too little data"}

    rare = [ran("git rebase main"), ran("alembic upgrade head"), ran("docker build .")]
    import_sessions(memory, project, {f"s{n}": [ran("git status"), ran("git diff"), rare[n % 3]] for n in range(9)})
    checks = {check.id: check for check in memory.check_triggers().checks}
    assert [checks[id].verdict for id in (broad, silent, hopeless, fine)] == ["broad", "silent", "silent", "fine"]
    assert (checks[broad].proposal, checks[broad].proposal_matches) == (Triggers(("git rebase",)), 3)
    assert "alembic upgrade" in checks[silent].proposal.keywords and checks[hopeless].proposal is None

    assert "Now: keywords `git rebase`" in hardwon("lessons", "check", "--apply").stdout
    assert [check.id for check in memory.check_triggers().checks if check.verdict != "fine"] == [hopeless]
