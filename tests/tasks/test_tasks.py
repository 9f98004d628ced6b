import threading

import pytest

import hardwon
from hardwon.core.errors import InvalidInput, NotFound
from hardwon.core.model import SessionRef
from tests.support.actors import as_agent
from tests.support.commands import git, make_repository
from tests.support.stories import everything_on_disk

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"


def titles(tasks):
    return [task.title for task in tasks]


def test_a_task_is_ready_when_nothing_holds_it_up(memory, project):
    schema, old = memory.add_task("Schema"), memory.add_task("Old export")
    fill = memory.add_task("Backfill", depends_on=[schema.id[:6], old.id], blocker="Needs the DBA")
    assert titles(memory.ready_tasks()) == ["Schema", "Old export"]
    memory.update_task(schema.id, state="done")
    assert memory.show(fill.id).waiting_for == (old.id,)
    memory.update_task(old.id, state="Dropped")
    assert memory.ready_tasks() == []
    memory.add_task("Docs")
    memory.update_task(fill.id, blocker="")
    assert titles(memory.ready_tasks()) == ["Backfill", "Docs"]
    memory.add_task("docs", state="active")
    assert titles(memory.ready_tasks()) == ["docs", "Backfill"]
    assert len(memory.tasks(state="all")) == 4
    assert memory.add_task("Schema").id != schema.id


def test_a_cycle_is_refused_by_name_and_nothing_is_changed(memory, project):
    a = memory.add_task("A")
    b = memory.add_task("B", depends_on=[a.id])
    c = memory.add_task("C", depends_on=[b.id])
    with pytest.raises(InvalidInput, match="cycle") as refusal:
        memory.update_task(a.id, depends_on=[c.id], next_action="Lost")
    for first, second in ((a, c), (c, b), (b, a)):
        assert f'{first.id} "{first.title}" → {second.id}' in str(refusal.value)
    with pytest.raises(InvalidInput, match="cycle"):
        memory.update_task(a.id, depends_on=[a.id])
    assert memory.task(a.id) == a


def test_concurrent_writers_cannot_close_a_cycle_between_them(memory, project):
    size = 4
    rings = [[memory.add_task(f"{ring} {n}").id for n in range(size)] for ring in range(5)]
    start, refused = threading.Barrier(size, timeout=60), []

    def link(n):
        with hardwon.open() as own:
            for ring in rings:
                start.wait()
                try:
                    own.update_task(ring[n], depends_on=[ring[n - 1]])
                except InvalidInput:
                    refused.append(rings.index(ring))

    writers = [threading.Thread(target=link, args=(n,)) for n in range(size)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert refused == [0, 1, 2, 3, 4]
    assert len(memory.ready_tasks()) == len(rings)


def test_ids_are_the_same_on_another_machine(tmp_path):
    ids = set()
    for machine in ("one", "two"):
        clone = make_repository(tmp_path / machine, "https://example.com/acme/shop.git")
        with hardwon.open(tmp_path / f"{machine}-home") as memory:
            ids.add((memory.add_task("Ship", project=clone).id, memory.save_thread(question="Why?", project=clone).id))
    assert len(ids) == 1


def test_projects_stay_apart_until_they_turn_out_to_be_one(memory, project, tmp_path):
    other = make_repository(tmp_path / "other", "https://example.com/acme/shop.git")
    theirs = memory.add_task("Theirs", project=other)
    memory.save_thread(question="Why?", project=other)
    memory.add_task("Ours")
    memory.save_thread(question="How?")
    with pytest.raises(InvalidInput, match="another project"):
        memory.add_task("Mixed", depends_on=[theirs.id])
    with pytest.raises(InvalidInput, match="another project"):
        as_agent(memory, SessionRef("codex", "s", str(project))).update_task(theirs.id, state="done")
    assert titles(memory.tasks()) == ["Ours"]
    git(project, "remote", "add", "origin", "https://example.com/acme/shop.git")
    assert (titles(memory.tasks()), len(memory.threads())) == (["Theirs", "Ours"], 2)


@pytest.mark.sqlite
def test_secrets_and_excluded_projects_are_not_stored(project, home):
    with hardwon.open() as memory:
        said = f"Rotate {SECRET}"
        task = memory.add_task(said, next_action=said, blocker=said, notes=said)
        change = hardwon.results.HypothesisChange(text=said, evidence=(said,))
        thread = memory.save_thread(question=said, hypotheses=[change], next_action=said, conclusion=said)
        memory.exclude(project)
        for write in (
            lambda: memory.add_task("Flamingo"),
            lambda: memory.update_task(task.id, notes="Flamingo"),
            lambda: memory.save_thread(question="Flamingo"),
            lambda: memory.save_thread(thread.id, next_action="Flamingo"),
        ):
            with pytest.raises(InvalidInput, match="excluded"):
                write()
    stored = everything_on_disk(home)
    assert b"Rotate" in stored and SECRET.encode() not in stored and b"Flamingo" not in stored


def test_a_forgotten_task_holds_nothing_up_and_only_the_user_brings_it_back(memory, project):
    gone = memory.add_task("Flamingo")
    later = memory.add_task("Later", depends_on=[gone.id])
    assert memory.forget(gone.id).kind == "task"
    assert [(task.id, task.depends_on) for task in memory.ready_tasks()] == [(later.id, ())]
    with pytest.raises(InvalidInput, match="forgotten"):
        as_agent(memory, SessionRef("codex", "s")).add_task("flamingo")
    assert memory.add_task("Flamingo").ready


def test_bad_input_is_named(memory, project):
    task, fact = memory.add_task("A\x00\ud83d\nB'; --"), memory.remember("A fact")
    assert task.title == "A\ufffd B'; --"
    for error, words, attempt in [
        (InvalidInput, "title is empty", lambda: memory.add_task(" ")),
        (InvalidInput, "at most 250", lambda: memory.add_task("word " * 60)),
        (InvalidInput, "no state 'soon'", lambda: memory.add_task("B", state="soon")),
        (InvalidInput, "Nothing was given", lambda: memory.update_task(task.id)),
        (InvalidInput, "not the id of a task", lambda: memory.task(fact.id)),
        (InvalidInput, "is a task", lambda: memory.timeline(task.id)),
        (NotFound, "No task has the id", lambda: memory.add_task("B", depends_on=["t0000"])),
    ]:
        with pytest.raises(error, match=words):
            attempt()
    assert memory.tasks() == [task]
