"""What is undone comes back as it was, and a change to what has gone is refused."""

import pytest

from hardwon.core.errors import InvalidInput
from hardwon.gates.queries import GateQueries
from tests.support import prompts
from tests.support.actors import as_agent
from tests.support.commands import git, hardwon, hardwon_json
from tests.support.stories import Live, Story

PUSH, RULE = "git push -f origin main", "Never force-push to main"


def standing(memory):
    memory.learn()
    found = {one.id: one for status in (None, "superseded", "archived") for one in memory.list(status=status)}
    return found, memory.gates(), memory.context().text


def test_every_kind_of_memory_is_restored_as_it_was(memory, project):
    prompts.say(memory, project, 1, "From now on, use npm.", "From now on, never run `git clean`.")
    prompts.say(memory, project, 2, "From now on, use pnpm instead of npm.", *[prompts.ran("pytest -x tests")] * 2)
    prompts.say(memory, project, 3, "Test it", prompts.ran("pytest -x tests"))
    as_agent(memory).remember("The shop sells tea")
    as_agent(memory).remember("Tabs are wide", is_global=True)
    memory.gate_off(memory.remember(RULE).id)
    before, current = standing(memory), memory.list()
    assert memory.list(status="superseded") and "procedure" in {one.kind for one in current}
    assert {one.status for one in current} == {"active", "candidate"}
    for one in current:
        for retire in (memory.reject, memory.archive):
            retire(one.id)
            memory.learn()
            assert memory.restore(one.id).author == one.author
            assert standing(memory) == before, one.text


def test_restoring_old_words_undoes_the_edits_since(memory, project):
    old = memory.add_gate("terraform apply", rule="Leave the servers alone")
    last = memory.correct(memory.correct(old.id, RULE).id, "Be careful")
    assert "Blocks `terraform apply`" in hardwon("restore", old.id).stdout
    assert [one.id for one in memory.list()] == [old.id] and memory.show(last.id).superseded_by == old.id
    assert [memory.check(one).decision for one in ("terraform apply", PUSH)] == ["block", "allow"]


def test_a_restored_memory_outlasts_an_export_of_its_rejection(memory, project, tmp_path):
    id = memory.remember("The shop sells tea").id
    memory.reject(id)
    memory.export(tmp_path / "old.jsonl")
    memory.restore(id)
    memory.import_export(tmp_path / "old.jsonl")
    assert memory.show(id).status == "active"


def test_no_change_is_made_to_words_that_were_replaced(memory, project):
    old = memory.remember(RULE).id
    new = memory.correct(old, "Never force-push to main or master").id
    changes = (memory.archive, memory.reject, memory.gate_off, memory.gate_on, memory.confirm_gate)
    for change in (*changes, lambda id: memory.correct(id, "Push freely"), lambda id: memory.accept(id, text="Push")):
        with pytest.raises(InvalidInput, match=f"replaced by {new}"):
            change(old)
    assert [one.id for one in memory.list()] == [new] and memory.check(PUSH).decision == "block"


def test_a_gate_that_cannot_be_armed_says_why(memory, project):
    id = memory.archive(memory.remember(RULE).id).id
    for change in (memory.gate_on, memory.confirm_gate, memory.lift_gate):
        with pytest.raises(InvalidInput, match="Its memory is archived"):
            change(id)
    assert memory.gate_log(id) == []


def test_a_gate_that_is_off_stays_off_through_any_edits(memory, project):
    id = memory.correct(memory.remember(RULE).id, f"{RULE} or master").id
    memory.gate_off(id)
    for text in (RULE, RULE.lower(), "Be careful", RULE):
        id = memory.correct(id, text).id
        assert (memory.show(id).text, memory.check(PUSH).decision) == (text, "allow")
    assert memory.gate_on(id).state == "block"


def test_a_gate_that_came_firm_without_its_log_comes_back_firm(memory, project):
    prompts.say(memory, project, 1, f"From now on, {RULE.lower()}.")
    [gate] = memory.gates()
    with memory.store.transaction():
        GateQueries(memory.store).set_switch(gate.id, "firm")
    memory.gate_off(gate.id)
    assert (gate.state, memory.gate_on(gate.id).state) == ("warn", "block")


def test_an_exclusion_by_another_process_is_kept(memory, project):
    hardwon("exclude", "/srv/clinic")
    assert memory.exclude("/srv/bank") == ("/srv/clinic", "/srv/bank")


def test_a_muted_turn_or_commit_is_found_but_not_told(memory, project):
    asked = "Why do the refund webhooks time out under load?"
    Story(project, days_ago=3).asks(asked).says("The refund webhooks time out under load: the pool is small.").into(
        memory
    )
    (project / "pool.py").write_text("SIZE = 4\n")
    git(project, "add", ".")
    git(
        project, "commit", "-m", "Cap the refund webhooks pool\n\nUnder load they time out, because the bank throttles."
    )

    def told():
        live = Live(project)
        text = live.starts() + live.asks(asked)
        live.ends()
        return text, live.id

    text, session = told()
    assert "pool is small" in text and "bank throttles" in text
    memory.forget_session(session)
    ids = [next(hit.id for hit in memory.search(asked) if hit.id[0] == letter) for letter in "er"]
    for id in ids:
        assert hardwon_json("mute", id)["is_muted"]
    text, session = told()
    assert "pool is small" not in text + memory.context(asked).text and "bank throttles" not in text
    assert any("pool is small" in hit.text for hit in memory.search(asked))
    memory.forget_session(session)
    memory.mute(ids[1], undo=True)
    assert "bank throttles" in told()[0]
