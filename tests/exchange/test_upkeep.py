"""What tidy, retention and forget have done must outlast a merge."""

import time

import pytest

from hardwon.core.errors import NotFound
from hardwon.retention.expiry import DAY, Expiry
from tests.support.laptops import state
from tests.support.stories import everything_on_disk
from tests.support.work import asked, ok

KEPT, COPY = "Prices include tax for all customers.", "Prices include tax for all the customers"
BUILD = "compiling the narwhal module\n" * 30
LOG = b"worker idle\n" * 9000 + b"deadlock in refunds\n"


@pytest.fixture
def twins(a):
    return a.remember(KEPT), a.as_agent("agents-own").remember(COPY, tags=["okapi"])


def test_a_tidy_and_its_undoing_travel_and_no_old_export_reverses_them(a, b, twins):
    kept, _ = twins
    b.take(before := a.export())
    a.memory.tidy(apply=True, **a.here)
    for export in (tidied := a.export(), before):
        b.take(export)
        assert (b.texts(), b.memory.show(kept).tags, len(b.memory.show(kept).evidence)) == ([KEPT], ("okapi",), 2)
    b.memory.undo_tidy(**b.here)
    a.sync(b)
    for side in (a, b):
        side.take(tidied)
        assert side.texts() == sorted([KEPT, COPY])
        assert (side.memory.show(kept).tags, len(side.memory.show(kept).evidence)) == ((), 1)
        assert not side.memory.tidy(**side.here).findings
    assert state(a) == state(b)


def test_a_merged_memory_that_is_forgotten_leaves_nothing_in_the_one_that_was_kept(a, b, laptop, twins):
    a.memory.tidy(apply=True, **a.here)
    b.take(old := a.export())
    a.memory.forget(twins[1])
    b.take(a)
    (fresh := laptop("fresh")).take(a)
    for side in (a, b, fresh):
        side.take(old)
        held = side.export() + everything_on_disk(side.memory.config.home)
        assert (b"the customers" in held, b"okapi" in held, side.texts()) == (False, False, [KEPT])
    assert state(a) == state(b) == state(fresh)


def expire(side):
    for days in (0, 400):  # the first run notes when the events were stored
        done = Expiry(side.memory.store, side.memory.config, time.time() + days * DAY, None, lambda: False).run()
    return done.outputs


def test_expiry_is_each_stores_own_and_is_no_deletion(a, b, laptop):
    def readable(side):
        [call] = [one.id for one in side.memory.show("session-1").events if one.text == "cat build.log"]
        found = {hit.id for hit in side.memory.search("deadlock", **side.here)}
        try:
            whole = [b"".join(side.memory.output_bytes(id)).strip() for id in (call, output)]
        except NotFound:
            assert not found
            return False
        assert (whole, found) == ([BUILD.encode().strip(), LOG.strip()], {output})
        return True

    a.work.session(asked("Look"), ok("cat build.log", BUILD))
    output = a.memory.compact(LOG, command="tail worker.log", **a.here).id
    b.take(whole := a.export())
    assert expire(a) == 2
    b.take(expired := a.export())
    assert readable(b)
    (fresh := laptop("fresh")).take(expired)
    assert not readable(fresh)
    for side in (fresh, a):
        assert side.take(whole).exports[0].outputs == 2
        assert readable(side) and state(side) == state(b)
    assert expire(a) == 2 and not readable(a)


def test_wiped_titles_branches_and_notes_stay_wiped(a, b):
    a.work.session(asked("Hello", title="Fix the okapi feed", branch="okapi-feed"), ok("ls"))
    a.memory.feedback("up", a.remember(KEPT), note="the okapi liked it", **a.here)
    b.take(old := a.export())
    assert old.count(b"okapi") == 3
    a.memory.forget_matching("okapi")
    b.take(a)
    for side in (a, b):
        side.take(old)
        assert b"okapi" not in side.export() + everything_on_disk(side.memory.config.home)
    assert state(a) == state(b)
