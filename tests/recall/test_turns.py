"""A hit is a turn, with its answer and with what came of it."""

import json
import time

import pytest

from hardwon.capture import reindex
from hardwon.capture.event_queries import EventQueries
from hardwon.capture.session_queries import SessionQueries
from hardwon.index.queries import PassageQueries
from hardwon.recall import ambient, episodes, relevance, turns
from hardwon.recall.prompting import searcher
from hardwon.recall.search import Filters
from hardwon.text import reactions
from hardwon.text.excerpts import gist
from hardwon.text.terms import term_set
from hardwon.upgrade import turns as upgrade
from tests.support.commands import hardwon
from tests.support.marks import ONE_DATABASE
from tests.support.stories import Live, Story

QUESTION = "How can we stop duplicate webhook deliveries from charging a customer twice?"
PROPOSAL = "Take a Redis lock on the delivery id, so that duplicate webhook deliveries cannot charge a customer twice."
AGAIN = "Duplicate webhook deliveries are charging a customer twice again"


def celery(project):
    story = Story(project).asks("Why did we drop Celery?")
    for number in range(3):
        story.says(f"Let me look for Celery in log {number}.").runs(f"git log -{number + 1}")
    return story.says("Its broker lost jobs on every failover, so a table in Postgres took over.")


def test_a_question_brings_its_answer_and_narration_takes_no_slot(memory, project):
    celery(project).into(memory)
    Story(project).asks("Make the footer sticky").says("The footer now stays at the bottom.").into(memory)
    [hit] = memory.search("why did we drop celery")
    assert hit.text.splitlines() == [
        "Asked: Why did we drop Celery?",
        "Answer: Its broker lost jobs on every failover, so a table in Postgres took over.",
    ]


def test_a_finding_between_calls_is_told_within_its_turn(memory, project):
    story = Story(project).asks("Fix the export").says("The culprit is a stale lockfile.").runs("make")
    story.says("All is well now.").into(memory)
    [hit] = memory.search("stale lockfile")
    assert hit.text == "Asked: Fix the export\nOn the way: The culprit is a stale lockfile.\nAnswer: All is well now."


def test_the_part_of_a_long_reply_that_answers_is_in_the_hit(memory, project):
    filler = "\n".join(f"Step {number} went as planned and needs no comment." for number in range(150))
    reply = f"{filler}\n## Why uploads time out\n- The proxy closes idle sockets after 45 seconds.\n{filler}"
    Story(project).asks("Write up the incident").says(reply).into(memory)
    shown = hardwon("search", "why do uploads time out").stdout
    assert "after 45 seconds" in shown and len(shown) < 1500


def test_the_subject_of_a_whole_reply_does_not_choose_its_excerpt():
    reply = "\n".join(
        [*(f"The announcer has part {number}." for number in range(40)), "Urgent goes first in the queue."]
    )
    assert "Urgent" in gist(
        reply, dict.fromkeys(term_set("announcer"), 3.0) | dict.fromkeys(term_set("queue"), 1.0), 90
    )


@pytest.mark.parametrize("text", ["word " * 900, "很長的句子" * 500, "x" * 5000, "One. " * 900, "\n" * 900 + "a"])
def test_an_excerpt_keeps_to_its_bytes(text):
    assert 0 < len(gist(text, dict.fromkeys(term_set("word"), 1.0), 300).encode()) < 340


def test_only_what_was_asked_and_concluded_is_embedded(memory, project):
    celery(project).asks("Thanks. " * 400).into(memory)
    assert PassageQueries(memory.store).coverage("any", None) == (0, 3)
    assert reindex.everything(memory.store) == 0


def test_a_reply_is_narration_only_while_no_prompt_comes_between(memory, project):
    story = Story(project).asks("First").says("One.").asks("Second").says("Two.")
    prompt = story.rows.pop(2)
    story.into(memory)
    assert PassageQueries(memory.store).coverage("any", None) == (0, 2)
    story.rows.append(prompt)
    story.into(memory)
    assert PassageQueries(memory.store).coverage("any", None) == (0, 4)


def test_an_upgrade_indexes_old_sessions_as_new_ones_are(memory, project):
    celery(project).asks("Thanks. " * 400).runs("make", "no rule", failed=True).into(memory)
    memory.store.execute("UPDATE passages SET role = 4 WHERE role = 11")
    memory.store.execute("UPDATE passages SET value = 1 WHERE value = 0 AND role IN (2, 4, 7)")
    after = ""
    while after is not None:
        after = upgrade.step(memory.store, memory.config, after)
    assert reindex.everything(memory.store) == 0


def test_search_says_when_nothing_bears_on_the_query(memory, project):
    Story(project).asks("Change the colour of the checkout button").says("The button is green now.").into(memory)
    query = "how did we change the Kafka consumer rebalancing strategy"
    answer = json.loads(hardwon("search", query, "--json").stdout)
    assert answer["hits"] == [] and "checkout button" in answer["nearest"][0]["text"]
    assert hardwon("search", query).stdout.startswith("Nothing found.")
    found = memory.search("checkout button colour")
    assert (len(found), found.nearest) == (1, ())


@ONE_DATABASE
def test_in_a_long_history_an_unknown_name_or_words_strewn_over_a_log_are_no_answer(memory, project, monkeypatch):
    monkeypatch.setattr(relevance, "_SEASONED", 1)
    story = Story(project).asks("Migrate the nightly job archive tables").says("The nightly job archive is migrated.")
    story.runs("make report", "sorting\nbenchmark\nnumbers").into(memory)
    assert memory.search("why did we migrate the nightly job archive tables to disk")
    assert not memory.search("why did we migrate the nightly job archive tables to MongoDB")
    assert memory.search("sorting benchmark numbers")
    assert not memory.search("criterion benchmark for sorting")


@ONE_DATABASE
def test_a_turn_is_not_told_beside_the_memory_that_sums_it_up_and_no_note_line_is_quoted(memory, project):
    said = "let's go with a late fee of 2% of the invoice total once it is 10 days overdue"
    note = f'Hardwon decision: The late fee is 2% of the invoice total once it is 10 days overdue. — "{said}"'
    Story(project).asks(said).says(f"Good, nothing is built yet.\n{note}").into(memory)
    memory.learn()
    session = Live(project)
    assert "The late fee is 2%" in session.starts()
    assert session.asks("Build the late fee for an overdue invoice total") == ""
    assert not any("Hardwon decision" in hit.text for hit in memory.search("late fee"))


def noted(project, days_ago, said, memory, kind="decision"):
    return Story(project, days_ago=days_ago).asks(said).says(f'Done.\nHardwon {kind}: {memory} — "{said}"')


def test_words_that_a_memory_has_replaced_come_with_that_memory(memory, project):
    noted(project, 9, "keep abandoned carts for 30 days", "Abandoned carts are kept for 30 days.").into(memory)
    for days, said in (5, "make that a week"), (3, "legal now wants 48 hours"):
        memory.learn()
        [old] = memory.list(kind="decision")
        noted(project, days, said, f"Retention: {said}.", f"decision (replaces {old.id})").into(memory)
    memory.learn()
    [hit] = memory.search("abandoned carts")
    assert 'kept for 30 days." was replaced by "Retention: legal now wants 48 hours."' in hit.text


@ONE_DATABASE
def test_another_sessions_turn_that_shares_one_word_is_no_last_word(memory, project):
    story = Story(project, days_ago=3).asks("Why is checkout slow for large carts?")
    story.says("The rate table is loaded for every line.").into(memory)
    Story(project).asks("Make carts expire. We should keep abandoned carts for 30 days.").says("Done.").into(memory)
    [slow] = [hit.text for hit in memory.search("when do carts expire?") if "rate table" in hit.text]
    assert "30 days" not in slow


@pytest.mark.parametrize(
    "reaction",
    [
        "No, that lost payments last year. Do not go that way.",
        "Locks of that sort lost payments here last year",
        "Das hat uns letztes Jahr viele Zahlungen gekostet, und die Kunden waren sehr verärgert: lost payments",
    ],
)
def test_a_rejected_approach_never_comes_alone(memory, project, reaction):
    Story(project).asks(QUESTION).says(PROPOSAL).asks(reaction).says("Understood.").into(memory)
    for told in Live(project).asks(AGAIN), memory.search("redis lock")[0].text:
        assert "Redis lock" in told and "lost payments" in told


def test_an_accepted_approach_comes_without_the_next_subject(memory, project):
    story = Story(project).asks(QUESTION).says(PROPOSAL)
    story.asks("Translate the invoice footer, the greeting and every error page to Spanish").into(memory)
    told = Live(project).asks(AGAIN)
    assert "Redis lock" in told and "Spanish" not in told


def test_the_last_word_is_told_after_some_back_and_forth(memory, project):
    story = (
        Story(project).asks(QUESTION).says(PROPOSAL).asks("what happens on a failover?").says("The lock may be lost.")
    )
    story.asks("Then use a unique key on webhook deliveries instead").says("A duplicate now hits the unique key.")
    story.asks("commit").says("Committed.").into(memory)
    assert (
        "last word, which overrides that: Then use a unique key"
        in memory.search("redis lock on webhook deliveries")[0].text
    )
    assert "unique key" in Live(project).asks(AGAIN)


def test_the_last_word_may_be_in_a_later_session(memory, project):
    Story(project, days_ago=9).asks(QUESTION).says(PROPOSAL).into(memory)
    Story(project).asks("Get rid of the Redis lock on deliveries").says("A unique key does it now.").into(memory)
    [proposal] = [hit.text for hit in memory.search("redis lock") if PROPOSAL in hit.text]
    assert "overrides that (20" in proposal and "A unique key" in proposal


@pytest.mark.parametrize(("put_back", "is_gone"), [("charge(order)", True), ("with lock(id):\n  bill(order)", False)])
def test_a_turn_whose_edits_were_taken_out_says_so(memory, project, put_back, is_gone):
    locked = "with lock(id):\n  charge(order)"
    Story(project, days_ago=3).asks(QUESTION).edits("pay.py", "charge(order)", locked).says(PROPOSAL).into(memory)
    Story(project).asks("tidy up").edits("pay.py", locked, put_back).says("Done.").into(memory)
    memory.learn()
    assert ("reverted or replaced" in memory.search("duplicate webhook deliveries")[0].text) == is_gone


def test_routine_and_answers_to_the_agent_bring_no_past_turn(memory, project):
    chore = "run the tests and the linter, then rebase the branch on main"
    Story(project).asks(chore).says("All green.").asks(QUESTION).says(PROPOSAL).into(memory)
    assert Live(project).asks(chore) == Live(project).asks(f"yes, {AGAIN}") == ""


@pytest.mark.parametrize(
    ("prompt", "objects"),
    [
        ("ok but that is overkill", True),
        ("I don\u2019t want a cache here", True),
        ("不要用快取", True),
        ("Redis ではなく Postgres にして", True),
        ("no problem, go on", False),
        ("but how did the old one work?", False),
        ("I don't know, you choose", False),
        ("是不是可以合併了", False),
    ],
)
def test_objections(prompt, objects):
    assert reactions.objects(prompt) == objects


def test_a_subject_that_the_session_has_in_hand_brings_no_past_turn(memory, project):
    Story(project).asks(QUESTION).says(PROPOSAL).into(memory)
    session = Live(project)
    session.asks("What does hooks.py do?")
    session.says("It takes webhook deliveries, drops a duplicate, and avoids charging a customer twice.")
    assert session.asks(AGAIN) == "" and "Redis lock" in Live(project).asks(AGAIN)


def test_a_conclusion_that_a_later_turn_corrected_comes_with_the_correction(memory, project):
    story = Story(project).asks(QUESTION).says(PROPOSAL).asks("commit").says("Committed.")
    story.asks("Is that safe on a failover?").says("Duplicate webhook deliveries get past a lock. Use a unique key.")
    story.asks("Don't ask me for approval so often").says("Understood.").into(memory)
    [hit] = [one.text for one in memory.search("redis lock for duplicate webhook deliveries") if PROPOSAL in one.text]
    assert "unique key" in hit and "approval" not in hit and "overrides" not in hit


def test_a_later_turn_that_was_found_twice_is_told_once(memory, project):
    Story(project, days_ago=5).asks(QUESTION).says(PROPOSAL).into(memory)
    ruling = "No, don't use a Redis lock for duplicate webhook deliveries. Use a unique key instead."
    Story(project).asks(ruling).says("Duplicate webhook deliveries now meet a unique key.").into(memory)
    sessions = SessionQueries(memory.store).recent(None, 2)
    later, (asked, _) = (EventQueries(memory.store).of_session(row["id"]) for row in sessions)
    [course] = turns.courses(memory.store, [asked], dict.fromkeys(term_set(AGAIN), 1.0), later)
    assert course.sequel.typed == ruling and not course.remarks


@pytest.mark.parametrize(("room", "told"), [(-200, 0), (0, 0), (1400, 2)])
def test_no_turn_is_told_once_memories_and_commits_have_used_the_room(room, told, memory, project):
    Story(project).asks(QUESTION).says(PROPOSAL).into(memory)
    celery(project).into(memory)
    search = searcher(memory)
    findings = search.find("Celery, and webhook deliveries", Filters(None, ambient.KINDS), 10, time.time())
    assert len(episodes.entries(search, findings.found, findings, set(), room)) == told
