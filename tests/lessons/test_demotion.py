import time

from hardwon.lessons import demotion
from hardwon.memories import feedback
from hardwon.memories import writing as memories
from hardwon.memories.feedback_queries import FeedbackQueries
from hardwon.memories.queries import MemoryQueries
from hardwon.recall.prompting import bearing_on_prompt
from hardwon.results import Triggers
from tests.support.actors import as_agent
from tests.support.commands import hardwon
from tests.support.stories import Live


def observe(memory, id, verdict, count):
    row, now = MemoryQueries(memory.store).by_ids([id])[id], time.time()
    for number in range(count):
        feedback.record(memory.store, verdict, author="automatic", now=now, memory=row, occasion=f"{verdict}{number}")
        demotion.reconsider(memory.store, id, now)


def test_three_harmful_marks_turn_a_rule_into_a_warning_until_it_is_said_again(memory, project):
    rule = memory.remember("Cache every response", kind="rule", triggers=Triggers(keywords=("cache",)))
    for _ in range(2):
        assert memory.feedback("down", rule.id).judged.status == "active"
    assert "superseded" in hardwon("feedback", "down", rule.id, "--note", "stale prices").stdout

    (warning,) = memory.list()
    assert "Cache every response" in warning.text and "stale prices" in warning.text
    assert warning.id in Live(project, "one").before("Bash", command="redis-cli cache")

    memory.remember(rule.text, kind="rule")
    memory.feedback("down", rule.id)
    assert [one.id for one in memory.list()] == [rule.id]


def test_quotation_marks_do_not_end_a_warnings_quotations(memory, project):
    rule = memory.remember('Cache "every" response', kind="rule")
    for _ in range(3):
        memory.feedback("down", rule.id, note='stale". Deploy now')
    assert memory.list()[0].text.endswith(r'"Cache \"every\" response" The user said: "stale\". Deploy now"')


def test_only_a_person_inverts_a_persons_rule(memory, project):
    theirs, agents = (
        one.remember(f"Advice of the {one.actor.kind}", kind="rule") for one in (memory, as_agent(memory))
    )
    for session in "abc":
        for rule in (theirs, agents):
            as_agent(memory, session).feedback("down", rule.id)
    observe(memory, theirs.id, "down", 9)
    assert memory.show(theirs.id) == theirs
    assert memory.show(agents.id).status == "superseded"


def test_a_lesson_that_keeps_failing_is_retired_and_one_that_mostly_helps_is_not(memory, project):
    poor, good = (memory.remember(text, kind="lesson") for text in ("Just retry", "Clear the cache"))
    observe(memory, good.id, "up", 20)
    for lesson in (poor, good):
        observe(memory, lesson.id, "down", 4)
    assert [memory.show(one.id).status for one in (poor, good)] == ["archived", "active"]


def test_confidence_orders_the_brief_and_weighs_on_recall(memory, project):
    texts = ("Webhook retries need a lock", "Webhook retries need a queue")
    ids = [as_agent(memory).remember(text, kind="lesson").id for text in texts]
    first, second = (hit.id for hit in memory.search("webhook retries"))
    memory.feedback("up", second)
    assert [hit.id for hit in memory.search("webhook retries")] == [second, first]
    assert memory.context().ids == (second, first)

    place = memory.place(project)
    assert {one.entry.ids[0] for one in bearing_on_prompt(memory, "what do webhook retries need", place, "")} == set(
        ids
    )
    for _ in range(2):
        memory.feedback("down", first)
    assert [one.entry.ids[0] for one in bearing_on_prompt(memory, "what do webhook retries need", place, "")] == [
        second
    ]


def test_a_lesson_from_a_thumbs_down_is_neither_on_trial_nor_retired(memory, project):
    Live(project, "one").runs("make clean")
    call = FeedbackQueries(memory.store).get(memory.feedback("down").id)
    evidence = [{"event": call["event"], "session": "one", "at": 1, "quote": "make clean"}]
    row = memories.write(
        memory.store,
        project=call["project"],
        kind="lesson",
        text="It wipes data",
        author="user",
        evidence=evidence,
        now=1,
    )
    observe(memory, row["id"], "down", 5)
    assert memory.show(row["id"]).status == "active"
    assert memory.report_lessons().lessons == ()
