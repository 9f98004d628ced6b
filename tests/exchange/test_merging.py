import random

import pytest

from hardwon.results import Triggers
from tests.support.diverging import CURE, act, answers
from tests.support.laptops import state
from tests.support.stories import Live, Story, everything_on_disk
from tests.support.work import asked, failed, ok, said

PUSH = "git push -f origin main"


def only(laptop, words, **filters):
    [id] = [one.id for one in laptop.memory.list(**laptop.here, **filters) if words in one.text]
    return id


def test_what_was_forgotten_goes_from_the_other_store_and_no_old_export_brings_it_back(a, b):
    a.work.session(asked("Always use zebra for builds."), said("Done."))
    a.work.session(asked("Run it"), failed("make", "error: okapi is missing"), ok("apt install okapi"), ok("make"))
    a.work.session(asked("Hello"), said("The quagga is here."))
    ids = [a.remember("The tapir is private."), a.memory.add_task("Feed the ibex", **a.here).id, "session-1"]
    ids.append(a.memory.compact("narwhal\n" * 9000, command="cat log", **a.here).id)
    ids.append(a.memory.checkpoint(session="session-3", note="axolotl", **a.here).id)
    b.take(old := a.export())
    for id in ids:
        a.memory.forget(id)
    for word in ("okapi", "quagga"):
        a.memory.forget_matching(word)
    assert b.take(a).exports[0].deleted >= 8
    for one in (a, b):
        new = one.take(old)
        assert (new.sessions, new.prompts, new.tool_calls, new.exports[0].memories) == (0, 0, 0, 0)
        held = one.export() + everything_on_disk(one.memory.config.home)
        assert [word for word in b"zebra okapi quagga tapir ibex narwhal axolotl".split() if word in held] == []
    assert state(a) == state(b)


def test_a_forgotten_project_stays_forgotten_and_its_later_work_travels(a, b):
    a.work.session(*CURE)
    b.take(old := a.export())
    a.memory.forget_project(a.folder)
    b.take(a)
    b.take(old)
    assert b"stripe" not in b.export() and b"acme" not in b.export()
    a.work.session(asked("Start again"))
    assert b.take(a).sessions == 1


def test_remembering_again_outlasts_the_tombstone_and_forgetting_outlasts_a_blind_edit(a, b):
    id = a.remember("Tax is rounded per line.")
    b.take(first := a.export())
    a.memory.forget(id)
    forgotten = a.export()
    b.remember("Tax is rounded per line.", tags=["later"])
    a.sync(b)
    assert a.texts() == b.texts() == []
    b.remember("Tax is rounded per line.")
    a.take(b)
    for export in (forgotten, first):
        a.take(export)
        assert a.texts() == ["Tax is rounded per line."]


def test_the_later_ruling_wins_and_learning_never_outranks_one(a, b):
    a.work.session(asked("Always use pnpm here. We decided to keep invoices in PostgreSQL."))
    b.take(a)
    a.memory.accept(only(a, "invoices"))
    b.memory.reject(only(b, "invoices"))
    a.memory.archive(only(a, "pnpm"))
    Story(b.folder, days_ago=-1).asks("Always use pnpm here.").into(b.memory)
    a.sync(b)
    assert a.texts() == b.texts() == []
    assert len(a.texts(status="archived")) == 2


def test_switches_triggers_and_tasks_follow_their_latest_change(a, b):
    rule, task = a.remember("Never force-push to main.", kind="rule"), a.memory.add_task("Ship", **a.here).id
    b.take(old := a.export())
    a.memory.gate_off(rule)
    b.remember("Never force-push to main.", kind="rule", triggers=Triggers(("push",)))
    b.memory.update_task(task, state="active")
    a.memory.update_task(task, state="done")
    a.memory.set_triggers(rule, Triggers())
    a.sync(b)
    b.take(old)
    assert (b.decision(PUSH), b.memory.task(task).state, b.memory.show(rule).triggers) == ("allow", "done", None)
    b.memory.gate_on(rule)
    a.take(b)
    assert a.decision(PUSH) == "block"


def test_tasks_that_came_to_wait_for_each_other_keep_the_later_order(a, b):
    one, two = (a.memory.add_task(title, **a.here).id for title in ("One", "Two"))
    b.take(a)
    a.memory.update_task(one, depends_on=[two])
    b.memory.update_task(two, depends_on=[one])
    a.sync(b)
    assert [[task.title for task in side.memory.ready_tasks(**side.here)] for side in (a, b)] == [["One"], ["One"]]


def test_a_statement_learned_on_both_becomes_one_and_keeps_its_ruling(a, b):
    a.work.session(asked("Never run `terraform destroy` here."), number=1)
    b.work.session(asked("Never run `terraform destroy` here."), number=2)
    b.memory.gate_off(only(b, "terraform"))
    assert a.decision("terraform destroy") == "warn"
    a.sync(b)
    for side in (a, b):
        assert len(side.memory.show(only(side, "terraform")).evidence) == 2
        assert side.decision("terraform destroy") == "allow"


@pytest.mark.sqlite
@pytest.mark.parametrize("hook_has_read_the_log", [False, True])
def test_a_hooks_report_and_the_logs_are_one_event(a, b, laptop, monkeypatch, hook_has_read_the_log):
    monkeypatch.setenv("HARDWON_HOME", str(a.memory.config.home))
    monkeypatch.setenv("HARDWON_PERSON", "dev@example.com")
    live = Live(a.folder)
    live.asks("Always use pnpm here.")
    log = Story(a.folder, days_ago=0, session=live.id).asks("Always use pnpm here.").save()
    b.memory.import_logs([log])
    if hook_has_read_the_log:
        a.memory.import_logs([log])
    from_a, from_b = a.export(), b.export()
    assert (a.take(from_b).prompts, b.take(from_a).prompts) == (0, 0)
    found = [side.memory.list(project=a.folder) for side in (a, b)]
    assert [len(some) for some in found] == [1, 1]
    assert found[0][0].evidence == found[1][0].evidence and len(found[0][0].evidence) == 1


def test_a_repository_without_a_remote_is_joined_once_and_what_was_ruled_under_either_id_holds(laptop):
    a, b = laptop("a", remote=False), laptop("b", remote=False)
    for number, side in enumerate((a, b), 1):
        side.work.session(*CURE, asked("Always use yarn here."), number=number)
        side.remember("Prices are whole cents.")
        side.remember("The tapir is private.")
    a.memory.archive(only(a, "stripe", kind="fix"))
    a.memory.forget(only(a, "tapir"))
    b.memory.forget(only(b, "yarn"))
    b.take(a, **b.here)
    a.take(b)
    b.take(a)
    for number, side in enumerate((a, b), 3):
        side.work.session(*CURE, asked("Always use yarn here."), number=number)
        side.remember("Prices are whole cents.")
    a.sync(b)
    for side in (a, b):
        assert side.memory.stats(all_projects=True).projects == 1
        assert [text for text in side.texts() if "pytest" not in text] == ["Prices are whole cents."]
        assert side.texts(kind="fix") == []
        assert len(side.memory.journal(**side.here)) == 4


def test_a_session_that_was_filed_elsewhere_moves_there_too(a, b, laptop):
    other = laptop("other", remote=False).folder
    log = a.work.write(asked("Always use pnpm here."))
    a.memory.import_logs([log])
    b.take(old := a.export())
    a.memory.import_logs([log], project=other)
    b.take(a)
    b.take(old)
    assert (b.texts(), b.memory.search("pnpm", **b.here)) == ([], [])
    assert [one.text for one in b.memory.list(project=other)] == ["Always use pnpm here"]


def test_another_persons_export_only_adds_until_it_is_trusted(a, laptop):
    them = laptop("them", person="them@example.com")
    mine, fact = a.remember("Never force-push to main.", kind="rule"), a.remember("Prices are whole cents.")
    them.take(a, trust=True)
    them.memory.gate_off(mine)
    them.memory.forget(fact)
    them.remember("Never run `make deploy`.", kind="rule")
    them.remember("I like tabs.", is_global=True)
    them.work.session(asked("Never run `terraform destroy` here."))
    [merged] = a.take(them).exports
    assert (merged.trusted, merged.person, merged.gates_held, merged.deleted) == (False, "them@example.com", 2, 0)
    commands = (PUSH, "make deploy", "terraform destroy")
    assert [a.decision(command) for command in commands] == ["block", "allow", "allow"]
    assert "Prices are whole cents." in a.texts() and "I like tabs." not in a.texts()
    assert "another person's export" in a.memory.gates(**a.here)[-1].reason
    them.take(a, trust=True)
    assert them.decision("make deploy") == "block"
    a.take(them, trust=True)
    assert [a.decision(command) for command in commands] == ["allow", "block", "warn"]
    assert "Prices are whole cents." not in a.texts()


def diverged(a, b, seed):
    """Returns the exports that were made on the way."""
    rng, numbers, exports = random.Random(seed), iter(range(1, 1000)), []
    for _ in range(3):
        for _ in range(9):
            act(rng.choice([a, b]), rng, numbers)
        exports += [a.export(), b.export()]
        if len(exports) < 6:
            rng.choice([a, b]).take(rng.choice(exports[-2:]))
    return rng, exports


SEEDS = [pytest.param(seed, marks=[pytest.mark.full] * (seed >= 1)) for seed in range(12)]


@pytest.mark.parametrize("seed", SEEDS)
def test_stores_converge_in_any_order_and_old_exports_change_nothing(a, b, laptop, seed):
    rng, exports = diverged(a, b, seed)
    from_a, from_b = exports[-2:]
    a.take(from_b)
    b.take(from_a)
    assert answers(a) == answers(b)
    fresh = laptop("fresh")
    for export in rng.sample(exports, len(exports)):
        fresh.take(export)
    assert answers(fresh) == answers(a)
    a.sync(b)
    assert (settled := state(a)) == state(b)
    for export in rng.sample(exports, 3):
        a.take(export)
    assert state(a) == settled
