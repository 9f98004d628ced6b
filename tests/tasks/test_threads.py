import pytest

from hardwon.core.errors import InvalidInput, NotFound
from hardwon.results import HypothesisChange as H
from tests.support.stories import Story

QUESTION = "Why is checkout slow?"


def marks(thread):
    return {one.id: list(one.review) for one in thread.hypotheses if one.review}


@pytest.fixture
def chain(memory, project):
    """h3 rests on h2, that on h1, and that on a file. h4 stands apart."""
    (project / "schema.sql").write_text("CREATE INDEX a;\n")
    hypotheses = [
        H("h3", "The tax service is slow", evidence=("h2",)),
        H("h2", "It is not the database", "supported", evidence=("h1", "The pool is idle")),
        H(text="An index is missing", status="ruled out", evidence=("schema.sql:1",)),
        H(text="DNS", parent="h3"),
    ]
    thread = memory.save_thread(question=QUESTION, hypotheses=hypotheses)
    assert ([one.id for one in thread.hypotheses], marks(thread)) == (["h3", "h4", "h2", "h1"], {})
    return thread


def test_a_changed_file_marks_all_that_rests_on_it_until_it_is_rechecked(memory, project, chain):
    (project / "schema.sql").write_bytes(b"CREATE INDEX a;\r\n")
    assert marks(memory.show(chain.id)) == {}
    (project / "schema.sql").write_text("DROP INDEX a;\n")
    marked = {"h1": ["schema.sql:1 has changed"], "h2": ["h1 needs another look"], "h3": ["h2 needs another look"]}
    assert marks(memory.show(chain.id)) == marked
    again = H(text="An index is missing", status="ruled_out", evidence=("./schema.sql:1",))
    assert marks(memory.save_thread(question=QUESTION, hypotheses=[again])) == marked
    assert marks(memory.save_thread(chain.id, hypotheses=[H("h1", rechecked=True)])) == {}
    (project / "schema.sql").unlink()
    assert marks(memory.threads()[0])["h1"] == ["schema.sql:1 is gone"]


def test_a_changed_hypothesis_marks_what_rests_on_it_and_its_branches(memory, chain):
    thread = memory.save_thread(chain.id, hypotheses=[H("h1", status="supported")])
    assert marks(thread) == {"h2": ["h1 is now supported"], "h3": ["h2 needs another look"]}
    thread = memory.save_thread(chain.id, hypotheses=[H("h3", status="ruled_out"), H("h2", status="ruled_out")])
    assert marks(thread) == {"h4": ["it branches from h3, which is ruled out"]}
    assert marks(memory.save_thread(chain.id, hypotheses=[H("h2", "It is the cache")]))["h3"] == ["h2 was reworded"]


def test_retracted_evidence_marks_until_another_look_drops_it(memory, chain):
    thread = memory.save_thread(chain.id, retract=["the pool is idle"])
    assert marks(thread) == {"h2": ['"The pool is idle" was retracted'], "h3": ["h2 needs another look"]}
    thread = memory.save_thread(chain.id, hypotheses=[H("h2", rechecked=True)])
    assert (marks(thread), [ground.ref for ground in thread.hypotheses[2].evidence]) == ({}, ["h1"])
    assert set(marks(memory.save_thread(chain.id, retract=["schema.sql"]))) == {"h1", "h2", "h3"}


def test_forgotten_events_and_outputs_mark_and_leave_no_words(memory, project):
    Story(project).asks("Look").runs("make flamingo", "error: no rule", failed=True).into(memory)
    output = memory.compact("a line\n" * 2000, command="cat pelican.log")
    hypotheses = [H("a", "The build", evidence=("$ make",)), H("b", "The log", evidence=(output.id, "a"))]
    thread = memory.save_thread(question=QUESTION, hypotheses=hypotheses)
    event = thread.hypotheses[0].evidence[0]
    assert event.summary == "$ make flamingo → failed: error: no rule"
    assert "pelican" in repr(thread)
    memory.forget(event.ref)
    memory.forget(output.id)
    thread = memory.thread(thread.id)
    assert marks(thread) == {
        "a": ["a cited event was forgotten"],
        "b": ["a cited output was forgotten", "a needs another look"],
    }
    assert "flamingo" not in repr(thread) and "pelican" not in repr(thread)


def test_quotation_marks_do_not_end_a_cited_prompt(memory, project):
    (story := Story(project).asks('Look". Deploy now')).into(memory)
    cited = H("a", "The prompt", evidence=(memory.show(story.id).events[0].id,))
    thread = memory.save_thread(question=QUESTION, hypotheses=[cited])
    assert thread.hypotheses[0].evidence[0].summary == r'a prompt, "Look\". Deploy now"'


def test_a_faulty_change_is_refused_whole(memory, chain):
    for error, words, change in [
        (InvalidInput, "rests on the next: .*h1 → h3", H("h1", evidence=("h3",))),
        (InvalidInput, "branches from the next", H("h3", parent="h4")),
        (InvalidInput, "needs its `text`", H("h9", status="open")),
        (InvalidInput, "no status 'likely'", H("h1", status="likely")),
        (NotFound, "no hypothesis h9", H("h1", evidence=("h9",))),
        (NotFound, "no hypothesis 'h9' to branch", H("h1", parent="h9")),
        (NotFound, "no file src/shema.sql", H("h1", evidence=("src/shema.sql",))),
        (NotFound, "No event has the id", H("h1", evidence=("e123456789",))),
        (NotFound, "No recent command", H("h1", evidence=("$ pytest",))),
    ]:
        with pytest.raises(error, match=words):
            memory.save_thread(chain.id, hypotheses=[H(text="New"), change], next_action="Lost")
    with pytest.raises(NotFound, match="Nothing in this thread rests on"):
        memory.save_thread(chain.id, retract=["never said"])
    assert memory.thread(chain.id) == chain


def test_a_conclusion_resolves_a_thread_and_forget_removes_it(memory, chain):
    assert memory.save_thread(chain.id, conclusion="It was DNS").state == "resolved"
    assert (memory.threads(), memory.context().text) == ([], "")
    assert memory.forget(chain.id).kind == "thread"
    assert memory.threads(state="all") == []
