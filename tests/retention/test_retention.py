import random
import time
from dataclasses import replace

import pytest

import hardwon as package
from hardwon.core.errors import NotFound
from hardwon.outputs.queries import OutputQueries
from hardwon.retention.expiry import DAY, Expiry
from hardwon.retention.queries import RetentionQueries
from hardwon.store import catalogue
from tests.support.commands import hardwon
from tests.support.gates import Agent
from tests.support.stories import Story

LONG = "".join(f"step {number} of the pelican build went by\n" for number in range(2000))

TELEMETRY = ("recalls", "gate_log", "compactions")


def expire(memory, days_later, stop=lambda: False, **settings):
    return Expiry(memory.store, replace(memory.config, **settings), time.time() + days_later * DAY, None, stop).run()


def calls(memory):
    ids = memory.store.column("SELECT id FROM events WHERE kind = 'tool' ORDER BY seq")
    return [memory.show(id) for id in ids]


def noise(seed):
    return "\n".join(random.Random(seed * 10_000 + line).randbytes(50).hex() for line in range(8000))


def test_old_outputs_go_and_the_calls_stay(memory, project):
    story = Story(project, days_ago=400).asks("Build it").runs("tail build.log", LONG)
    log = story.runs("git rev-parse HEAD", "abc123").save()
    memory.import_logs([log])
    kept = memory.compact(LONG, command="make all").id
    assert memory.learn().expired.outputs == 0  # old as it is, it has only just been stored
    assert expire(memory, 179).outputs == expire(memory, 9999, output_days=0).outputs == 0
    assert memory.search("pelican")

    assert expire(memory, 181).outputs == 2
    assert memory.search("pelican") == []
    assert memory.show(kept).expired
    with pytest.raises(NotFound, match="expired"):
        list(memory.output_bytes(kept))
    memory.import_logs([log.rename(log.with_stem("again"))])
    assert [(one.text, one.output, one.expired) for one in calls(memory)] == [
        ("tail build.log", "", True),
        ("git rev-parse HEAD", "abc123", False),
    ]
    assert memory.store.value("SELECT COUNT(*) FROM output_chunks") == 0


def test_what_a_memory_or_a_person_relies_on_stays(memory, project):
    story = Story(project).runs("pytest", f"{LONG}ModuleNotFoundError: No module named 'yaml'", failed=True)
    story.runs("pip install pyyaml", LONG).runs("pytest", "3 passed in 0.1s").runs("make", LONG).into(memory)
    memory.feedback("up", calls(memory)[-1].id)
    named = memory.compact(LONG, command="make all").id
    memory.remember(f"The good build is {named}")
    (project / "build.log").write_text(LONG)
    indexed = memory.index(project / "build.log").id
    memory.learn()
    assert memory.list(kind="fix")
    expire(memory, 999)
    assert not any(one.expired for one in (calls(memory)[0], calls(memory)[-1], *map(memory.show, (named, indexed))))


def test_the_cap_takes_the_oldest_but_not_on_their_first_day(memory, project):
    ids = [memory.compact(noise(number), command=f"dump {number}").id for number in range(4)]
    memory.learn()
    size = memory.store.size()
    assert expire(memory, 0, output_megabytes=1).outputs == 0
    expire(memory, 2, output_megabytes=1)
    assert [memory.show(id).expired for id in ids] == [True, True, False, False]
    assert 0 < memory.report_governance().output_bytes <= 2**20
    assert memory.store.shared or memory.store.size() < size - 2**19


def test_a_run_that_is_cut_short_is_finished_by_the_next(memory, project):
    id = memory.compact(LONG, command="make").id
    memory.learn()
    expire(memory, 181, stop=lambda: bool(OutputQueries(memory.store).by_ids([id])[id]["expired"]))
    assert OutputQueries(memory.store).count_chunks(id)
    expire(memory, 0)
    assert not OutputQueries(memory.store).count_chunks(id)


def use(memory, project, name):
    """Leaves one of each kind of output, and of telemetry."""
    Story(project).runs(f"tail {name}.log", LONG).into(memory)
    memory.compact(LONG + name, command="make all")
    memory.search("pelican")
    (agent := Agent(project, session=name)).types("Clean up")
    assert agent.decision("terraform destroy") == "deny"
    memory.learn()


def test_each_persons_settings_cover_only_their_own(postgres_url, project, home, monkeypatch):
    monkeypatch.setenv("HARDWON_DATABASE_URL", postgres_url)
    people = []
    for name in ("one", "two"):
        monkeypatch.setenv("HARDWON_PERSON", name)
        monkeypatch.setenv("HARDWON_HOME", str(home / name))
        people.append(memory := package.open())
        memory.remember("Never run `terraform destroy`", kind="rule")
        use(memory, project, name)
    with people[0] as me, people[1] as other:
        theirs = (
            [RetentionQueries(other.store).count(table) for table in map(catalogue.table, TELEMETRY)],
            RetentionQueries(other.store).held(),
        )
        assert all(theirs[0])
        assert expire(me, 89).telemetry == 0
        assert expire(me, 181).outputs == 2
        assert me.report_governance().telemetry_rows == 0
        assert (
            [RetentionQueries(other.store).count(table) for table in map(catalogue.table, TELEMETRY)],
            RetentionQueries(other.store).held(),
        ) == theirs
        assert me.forget_matching("pelican").teammates == {"event": 1, "output": 1}
        assert expire(other, 365).outputs == 2
        assert other.check("terraform destroy").decision == "block"


def test_show_says_that_an_output_has_expired(project):
    with package.open() as memory:
        id = memory.compact(LONG, command="make").id
        memory.learn()
        expire(memory, 181)
    assert "output_days" in hardwon("show", id).stdout
    assert "expired" in hardwon("show", id, "--raw", code=1).stderr
