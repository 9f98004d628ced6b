import pytest

import hardwon
from hardwon.results import Triggers
from tests.support.stories import Live

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"
FAILS = ("npm test", REFUSED)


def marks_after(memory, project, calls):
    memory.remember("Start the database first", kind="lesson", triggers=Triggers(keywords=("ECONNREFUSED", "psql")))
    memory.remember("Shown in the brief, and beside the point", kind="lesson")
    session = Live(project, "one")
    session.starts()
    for command, *error in calls:
        session.runs(command, error="".join(error))
    session.ends()
    return memory.feedback_log()


def test_a_failure_that_clears_after_the_lesson_is_credited_once(memory, project):
    (mark,) = marks_after(memory, project, [FAILS, ("docker compose up -d && npm test 2>&1 | tail",)])
    assert (mark.verdict, mark.author, memory.show(mark.memory).text) == ("up", "automatic", "Start the database first")

    resumed = Live(project, "one")
    resumed.runs("ls")
    resumed.ends()
    assert memory.feedback_log() == [mark]


@pytest.mark.parametrize(
    ("calls", "verdicts"),
    [
        ([FAILS, FAILS, FAILS], ["down"]),
        ([FAILS, ("git commit -m wip",), ("echo npm test",)], []),  # never tried again
        ([FAILS, FAILS, FAILS, ("npm test", "TypeError: x is undefined")], []),  # that error did go
        ([("psql -l",), ("psql -l",)], []),  # shown, with no result to see
        ([("psql -l",), *[("make", "fatal: no rule")] * 3], []),  # a bad session, for other reasons
    ],
)
def test_only_what_can_be_seen_counts(project, calls, verdicts):
    with hardwon.open() as memory:
        assert [mark.verdict for mark in marks_after(memory, project, calls)] == verdicts
