"""A clock that jumps, and is put back."""

import time
from contextlib import contextmanager
from datetime import datetime

import pytest

from hardwon.gates import lifts
from tests.support.stories import DAY, Live, Story

LONG = "".join(f"step {number} of the pelican build went by\n" for number in range(500))


@pytest.fixture
def clock(monkeypatch):
    @contextmanager
    def ahead(days):
        real = time.time
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: real() + days * DAY)
            yield

    return ahead


def test_a_jump_expires_nothing(memory, project, clock):
    Story(project).asks("Build it").runs("tail build.log", LONG).into(memory)
    output = memory.compact(LONG, command="make all").id
    memory.search("pelican")
    memory.learn()
    for days in (3000, 3000, 3001, 3002):
        with clock(days):
            expired = memory.learn().expired
            assert (expired.outputs, expired.telemetry) == (0, 0)
    memory.learn()
    assert not memory.show(output).expired


def test_time_that_really_passes_expires_outputs_also_after_a_jump(memory, project, clock):
    memory.learn()
    with clock(3000):
        Story(project).asks("Build it").runs("tail build.log", LONG).into(memory)
        memory.learn()
    gone = {}
    for days in (0, *range(60, 200, 6)):  # after a long holiday
        with clock(days):
            memory.sessions()
            gone[days] = memory.expire().outputs
    assert [days for days, count in gone.items() if count] in ([180], [186])


def test_work_done_meanwhile_takes_its_place_once_the_clock_is_back(memory, project, clock):
    Story(project, days_ago=2).asks("Speed up the stock report").into(memory)
    with clock(3000):
        Story(project, days_ago=0.01).asks("Repaint the footer in teal").into(memory)
        fact = memory.remember("The footer is teal")
        memory.store.execute("UPDATE sessions SET live_at = last_at WHERE last_at > :at", at=time.time() - DAY)
    (live := Live(project)).asks("Add coupons to the basket")
    live.ends()
    sessions = memory.sessions()
    assert [one.title.split()[0] for one in sessions] == ["Add", "Repaint", "Speed"]
    assert datetime.fromisoformat(sessions[1].last_at).timestamp() < time.time()
    assert datetime.fromisoformat(memory.show(fact.id).updated_at).timestamp() <= time.time() + 1
    assert memory.search("footer teal repaint")


def test_a_log_from_the_future_pushes_no_real_work_out_of_the_brief(memory, project):
    Story(project, days_ago=90).asks("Add coupons to the basket").says("Done.").into(memory)
    Story(project, days_ago=-3000).asks("Repaint the footer in teal").says("Done.").into(memory)
    brief = Live(project).starts()
    assert "Add coupons" in brief.partition("Repaint the footer")[0]


def test_a_clock_that_is_behind_changes_no_date(memory, project, clock, monkeypatch):
    for days in range(1, 12):
        Story(project, days_ago=days).asks("Add coupons").into(memory)
    before = [one.last_at for one in memory.sessions()]
    monkeypatch.setattr("os.path.getmtime", lambda path: 0)  # as if Hardwon had been installed long ago
    with clock(-10):
        memory.sessions()
    assert [one.last_at for one in memory.sessions()] == before


def test_leave_to_pass_a_gate_does_not_last_until_the_wrong_date(home, clock):
    with clock(3000):
        lifts.grant(home, "m1", time.time() + 600, once=False)
        assert lifts.is_granted(home, "m1", time.time())
    assert not lifts.is_granted(home, "m1", time.time())
